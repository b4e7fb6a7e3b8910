import { ROLLOUT } from './argo/rollout.ts';
import { trimCustom } from './custom.ts';
import { eventFields } from './events.ts';
import { adapterFor } from './gitops.ts';
import { BUILT_IN_KINDS, EVENT, type Pod, POD, UNTROUBLED_POD } from './kinds.ts';
import { literalsOf } from './literals.ts';
import { isTroubled } from './pod-status.ts';
import { groupOf, isKind, keyOf, type Kind, kindId, type Labels, type RawObject, type Resource } from './resource.ts';
import { pick } from './shape.ts';

const SHAPES = new Map([...BUILT_IN_KINDS, ROLLOUT].map((kind) => [kindId(kind), kind]));

const KEPT_ANNOTATIONS =
  /^(deployment\.kubernetes\.io\/revision|deprecated\.daemonset\.template\.generation|kubectl\.kubernetes\.io\/default-container|kubernetes\.io\/config\.mirror|helm\.sh\/hook|meta\.helm\.sh\/.*|syncsleuth.*|.*(fluxcd|argoproj)\.(controlplane\.)?io\/.*)$/;

const NONE: Labels = Object.freeze({});

/** Cuts an object down to what the model reads. `isClusterScoped` places its owner, whose reference doesn't say. */
export function trim(
  raw: RawObject,
  context: string,
  isClusterScoped: (kind: Kind) => boolean = () => false,
): Resource {
  const { metadata, apiVersion, kind } = raw;
  const ref = { context, group: groupOf(apiVersion), kind, namespace: metadata.namespace, name: metadata.name };
  const { spec, status } = bodyOf(raw, ref);
  const resource: Resource = {
    context,
    group: ref.group,
    kind,
    namespace: ref.namespace,
    name: ref.name,
    key: keyOf(ref),
    apiVersion,
    uid: metadata.uid ?? '',
    generation: metadata.generation,
    creationTimestamp: metadata.creationTimestamp,
    deletionTimestamp: metadata.deletionTimestamp,
    finalizers: metadata.finalizers,
    labels: metadata.labels ?? NONE,
    annotations: keptAnnotations(metadata.annotations),
    owner: ownerOf(raw, context, isClusterScoped),
    literals: undefined,
    spec: spec ?? NONE,
    status: status ?? NONE,
  };
  // Nothing quotes a healthy pod or a ReplicaSet, and they are most of a cluster.
  if (POD.is(resource) ? isTroubled(resource) : kind !== 'ReplicaSet') resource.literals = literalsOf(raw);
  return resource;
}

function bodyOf(raw: RawObject, kind: Kind): { spec?: object; status?: object } {
  if (isKind(kind, EVENT)) return { spec: eventFields(raw) };
  const adapter = adapterFor(kind);
  if (adapter) return adapter.trim(raw);
  const shapes = SHAPES.get(kindId(kind));
  if (!shapes) return trimCustom(raw);
  if (shapes === POD) return trimPod(raw);
  return { spec: pick(raw.spec, shapes.spec) as object, status: pick(raw.status, shapes.status) as object };
}

const ONLY_READY = [{ type: 'Ready', status: 'True' }];

function trimPod(raw: RawObject): Pick<Pod, 'spec' | 'status'> {
  const whole = (raw.status ?? NONE) as Pod['status'];
  const shapes = isTroubled({ status: whole }) ? POD : UNTROUBLED_POD;
  const spec = (pick(raw.spec, shapes.spec) ?? {}) as Pod['spec'];
  const status = pick(whole, shapes.status) as Pod['status'];
  if (shapes === UNTROUBLED_POD) status.conditions = ONLY_READY;
  const claims = spec.volumes?.filter((volume) => volume.persistentVolumeClaim ?? volume.ephemeral);
  if (claims) spec.volumes = claims.length > 0 ? claims : undefined;
  return { spec, status };
}

function keptAnnotations(annotations: Labels | undefined): Labels {
  let kept: Record<string, string> | undefined;
  for (const name in annotations) if (KEPT_ANNOTATIONS.test(name)) (kept ??= {})[name] = annotations[name] ?? '';
  return kept ?? NONE;
}

function ownerOf(
  { metadata }: RawObject,
  context: string,
  isClusterScoped: (kind: Kind) => boolean,
): Resource['owner'] {
  const owner = metadata.ownerReferences?.find((reference) => reference.controller) ?? metadata.ownerReferences?.[0];
  // A static pod names its node as owner, which makes the node no workload.
  if (!owner || (owner.kind === 'Node' && owner.apiVersion === 'v1')) return undefined;
  const { kind, name, uid } = owner;
  const group = groupOf(owner.apiVersion);
  const namespace = isClusterScoped({ group, kind }) ? undefined : metadata.namespace;
  return { context, group, kind, namespace, name, uid, key: keyOf({ context, group, kind, namespace, name }) };
}
