// A dump can leave out the ReplicaSets or the owner references, and RBAC can hide ReplicaSets. Names still say whose a pod is.
import { ROLLOUT } from '../../model/argo/rollout.ts';
import { within } from '../../model/indexes.ts';
import { DAEMON_SET, DEPLOYMENT, REPLICA_SET, STATEFUL_SET } from '../../model/kinds.ts';
import type { Model } from '../../model/model.ts';
import { ownedBy } from '../../model/ownership.ts';
import type { Labels, Ref, Resource } from '../../model/resource.ts';

const templateLabelsOf = (workload: Resource | undefined): Labels | undefined =>
  DEPLOYMENT.is(workload) || STATEFUL_SET.is(workload) || DAEMON_SET.is(workload)
    ? workload.spec.template?.metadata?.labels
    : undefined;

const stemOf = (name: string): string => name.replace(/-[^-]+$/, '');

/** The workload that a pod is named after, if no owner reference leads from that workload to anything. */
export function adopterOf(model: Model, pod: Resource): Resource | undefined {
  const { context, namespace, owner, labels } = pod;
  if (owner && (!REPLICA_SET.is(owner) || model.placed(owner))) return undefined;
  const names = owner ? [stemOf(owner.name)] : [stemOf(pod.name), stemOf(stemOf(pod.name))];
  const kinds = owner ? [DEPLOYMENT, ROLLOUT] : [DEPLOYMENT, STATEFUL_SET, DAEMON_SET];
  const hasLabelsOf = (workload: Ref) => {
    const wanted = Object.entries(templateLabelsOf(model.get(workload)) ?? {});
    return wanted.length > 0 && wanted.every(([name, value]) => labels[name] === value);
  };
  return names
    .flatMap((name) =>
      kinds.flatMap(({ group, kind }) => model.placed({ context, group, kind, namespace, name }) ?? []),
    )
    .find((workload) => ownedBy(model, workload).length === 0 && (owner ?? hasLabelsOf(workload)));
}

export function strayPodsOf(model: Model, workload: Resource): Ref[] {
  const { context, namespace = '', name, key } = workload;
  if (ownedBy(model, workload).length > 0) return [];
  if (model.coverage({ ...REPLICA_SET, context, namespace }) === 'loading') return [];
  return model.findRefs('podNamespace', within(context, namespace)).filter((ref) => {
    const pod = ref.name.startsWith(`${name}-`) && model.placed(ref);
    return pod && adopterOf(model, pod)?.key === key;
  });
}
