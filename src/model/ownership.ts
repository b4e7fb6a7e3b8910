// Who applied, owns or selects what. Chains can be cyclic, so every walk keeps a visited set.
import { adapterFor, isDeployer, marksOf, type Member, placeOf } from './gitops.ts';
import { within } from './indexes.ts';
import { ROLLOUT } from './argo/rollout.ts';
import { isWorkloadKind, NODE, type Pod, POD, REPLICA_SET, SERVICE } from './kinds.ts';
import type { Model } from './model.ts';
import { addressOf, isKind, keyOf, type Ref, type Resource, uniqueRefs } from './resource.ts';

export type MemberRef = Ref & Member;

/** The context that holds a deployer's members, or undefined for another cluster that isn't linked and connected. */
export function memberContextOf(model: Model, deployer: Resource): string | undefined {
  const place = placeOf(deployer);
  const context = place === deployer.context ? place : model.links.get(place);
  return context === deployer.context || (context && model.suppliers.has(context)) ? context : undefined;
}

function claimants(model: Model, context: string, id: string): Ref[] {
  const found = model.findRefs('claim', within(context, id));
  for (const [place, linked] of model.links)
    if (linked === context) found.push(...model.findRefs('claim', within(place, id)));
  return found;
}

/** The deployers that applied this very object: by their own lists, else by its labels. */
export function managersOf(model: Model, ref: Ref): Ref[] {
  let managers = claimants(model, ref.context, addressOf(ref));
  const resource = managers.length === 0 && model.placed(ref);
  if (resource) managers = uniqueRefs(marksOf(resource).flatMap((mark) => claimants(model, ref.context, mark)));
  // Flux's bootstrap Kustomization lists itself.
  return managers.filter((manager) => keyOf(manager) !== keyOf(ref));
}

export function membersOf(model: Model, deployer: Resource): MemberRef[] {
  const adapter = adapterFor(deployer);
  const context = memberContextOf(model, deployer);
  if (!adapter || context === undefined) return [];
  const listed = adapter.members(deployer).map((member) => ({ ...member, context }));
  const marked = adapter
    .answersTo(deployer)
    .flatMap((mark) => model.findRefs('mark', within(context, mark)))
    .filter((ref) => claimants(model, context, addressOf(ref)).length === 0);
  return uniqueRefs<MemberRef>([...listed, ...marked]).filter((member) => keyOf(member) !== deployer.key);
}

/** The objects that name this one as owner, but for leftovers of an earlier object of its name. */
export function ownedBy(model: Model, ref: Ref): Ref[] {
  const uid = model.placed(ref)?.uid;
  const owned = model.findRefs('owner', keyOf(ref));
  return uid ? owned.filter((child) => [uid, ''].includes(model.placed(child)?.owner?.uid ?? '')) : owned;
}

/** An object's owner, its owner's owner, and so on. Owners that can't be read end the chain. */
export function ownersOf(model: Model, ref: Ref): Ref[] {
  const chain = new Map<string, Ref>();
  for (let owner = model.placed(ref)?.owner; owner && !chain.has(owner.key); owner = model.placed(owner)?.owner) {
    chain.set(owner.key, owner);
  }
  return [...chain.values()];
}

/** The workload that people think of a pod as belonging to: its nearest owner but for a ReplicaSet. */
export function workloadOf(model: Model, pod: Ref): Ref | undefined {
  const owners = ownersOf(model, pod);
  return owners.find((owner) => !REPLICA_SET.is(owner)) ?? owners[0];
}

/** One step up: the owner and the deployers. */
export function parentsOf(model: Model, ref: Ref): Ref[] {
  const owner = model.placed(ref)?.owner;
  return uniqueRefs([...(owner ? [owner] : []), ...managersOf(model, ref)]);
}

/** One step down: members and owned objects. */
export function childrenOf(model: Model, ref: Ref): MemberRef[] {
  const deployer = isDeployer(ref) && model.get(ref);
  return deployer ? uniqueRefs([...membersOf(model, deployer), ...ownedBy(model, ref)]) : ownedBy(model, ref);
}

/** Everything that `step` leads to from `start`, nearest first, without `start`. */
export function reach(start: Ref, step: (ref: Ref) => Ref[]): Ref[] {
  const found = new Map([[keyOf(start), start]]);
  for (const ref of found.values())
    for (const next of step(ref)) if (!found.has(keyOf(next))) found.set(keyOf(next), next);
  return [...found.values()].slice(1);
}

export const ancestorsOf = (model: Model, ref: Ref): Ref[] => reach(ref, (child) => parentsOf(model, child));

export const descendantsOf = (model: Model, ref: Ref): Ref[] =>
  reach(ref, (parent) => (isKind(parent, POD) ? [] : childrenOf(model, parent)));

/** The nearest deployer above an object. */
export const deployerOf = (model: Model, ref: Ref): Ref | undefined => ancestorsOf(model, ref).find(isDeployer);

/** All pods of a workload of any kind or a deployer (by ownership), a Service (by selector) or a node. Or the pod itself. */
export function podsOf(model: Model, ref: Ref): Pod[] {
  let candidates: Ref[];
  if (isKind(ref, POD)) candidates = [ref];
  else if (isKind(ref, NODE)) candidates = model.findRefs('node', within(ref.context, ref.name));
  else if (isKind(ref, SERVICE)) candidates = selectedBy(model, ref);
  else candidates = descendantsOf(model, ref).filter((child) => isKind(child, POD));
  return candidates.map((pod) => model.get(pod)).filter(POD.is);
}

function selectedBy(model: Model, ref: Ref): Ref[] {
  const service = model.get(ref);
  const selector = Object.entries((SERVICE.is(service) && service.spec.selector) || {});
  if (selector.length === 0) return [];
  return model.findRefs('podNamespace', within(ref.context, ref.namespace ?? '')).filter((pod) => {
    const labels = model.placed(pod)?.labels;
    return selector.every(([name, value]) => labels?.[name] === value);
  });
}

/** A built-in workload, or an object of any other kind that has pods or workloads beneath it. */
export const isWorkload = (model: Model, ref: Ref): boolean =>
  isWorkloadKind(ref) ||
  isKind(ref, ROLLOUT) ||
  (!isDeployer(ref) && descendantsOf(model, ref).some((child) => isKind(child, POD) || isWorkloadKind(child)));

/** The topmost owner of each pod and workload in a context, or the thing itself where it has none. */
export const topWorkloadsOf = (model: Model, context: string): Ref[] =>
  uniqueRefs(model.findRefs('role', within(context, 'workload')).map((ref) => ownersOf(model, ref).at(-1) ?? ref));

export function nodeOf(model: Model, pod: Pod) {
  const node = pod.spec.nodeName
    ? model.get({ group: '', kind: 'Node', context: pod.context, name: pod.spec.nodeName })
    : undefined;
  return NODE.is(node) ? node : undefined;
}
