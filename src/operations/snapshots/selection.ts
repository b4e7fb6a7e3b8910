// Which objects it takes to diagnose one application.
import type { Diagnosis } from '../../diagnosis/diagnosis.ts';
import { adapterFor, isDeployer } from '../../model/gitops.ts';
import { CLAIM, NAMESPACE, NODE, POD, SERVICE } from '../../model/kinds.ts';
import type { Model } from '../../model/model.ts';
import { ancestorsOf, descendantsOf, ownersOf, podsOf, reach } from '../../model/ownership.ts';
import { isKind, type Kind, type Ref, uniqueRefs } from '../../model/resource.ts';

/** The target, all beneath and above it, what those use, and the causes of its failures. Some may not exist. */
export function selectionFor({ model, diagnosis }: { model: Model; diagnosis: Diagnosis }, target: Ref): Ref[] {
  const withAllBeneath = (ref: Ref) => [ref, ...descendantsOf(model, ref)];
  const own = withAllBeneath(target);
  const findings = [...new Set(own.flatMap((ref) => diagnosis.concerning(ref)))];
  const involved = findings.flatMap(({ cause, chain, affects, evidence }) => [
    ...chain,
    ...evidence.map(({ from }) => from),
    // A node's failure is not a reason to take along every application that ran on it.
    ...(isKind(cause, NODE) ? [] : affects.filter(isDeployer)),
    ...withAllBeneath(ownersOf(model, cause).findLast((owner) => !isDeployer(owner)) ?? cause),
  ]);
  const selected = own.filter((ref) => isKind(ref, SERVICE)).flatMap((service) => podsOf(model, service));
  const core = uniqueRefs([...own, ...involved, ...selected]);
  const all = uniqueRefs([...core, ...core.flatMap((ref) => ancestorsOf(model, ref))]);
  const used = reach(target, (ref) => (ref === target ? [...all, ...usedBy(model, ref)] : usedBy(model, ref)));
  return [target, ...used].filter(({ context }) => context === target.context);
}

function usedBy(model: Model, ref: Ref): Ref[] {
  const { context } = ref;
  const named = ({ group, kind }: Kind, name: string | undefined, namespace?: string): Ref[] =>
    name ? [{ context, group, kind, namespace, name }] : [];
  const resource = model.get(ref);
  const adapter = adapterFor(ref);
  const used = named(NAMESPACE, ref.namespace);
  if (resource && adapter) used.push(...adapter.sources(resource), ...adapter.dependencies(resource));
  if (!POD.is(resource)) return used;
  const { nodeName, volumes = [] } = resource.spec;
  const claims = volumes.flatMap((volume) => named(CLAIM, volume.persistentVolumeClaim?.claimName, ref.namespace));
  // Why no node takes a pod is a matter of all of them.
  return [...used, ...claims, ...(nodeName ? named(NODE, nodeName) : model.ofKind(context, NODE))];
}
