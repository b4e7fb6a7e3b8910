import { ROLLOUT } from './argo/rollout.ts';
import { DAEMON_SET, DEPLOYMENT, type Pod, REPLICA_SET, STATEFUL_SET } from './kinds.ts';
import type { Model } from './model.ts';
import { ownedBy } from './ownership.ts';
import { byName, type Ref, type Resource } from './resource.ts';

const revisionNumber = (resource: Resource | undefined): number =>
  Number(
    resource?.annotations['deployment.kubernetes.io/revision'] ??
      resource?.annotations['rollout.argoproj.io/revision'] ??
      0,
  );

/** Newest revision first. A rollback gives an old ReplicaSet the highest number, so age would mislead. */
export function replicaSetsOf(model: Model, workload: Ref) {
  const sets = DEPLOYMENT.is(workload) || ROLLOUT.is(workload) ? ownedBy(model, workload) : [];
  return sets
    .map((ref) => model.get(ref))
    .filter(REPLICA_SET.is)
    .sort((a, b) => revisionNumber(b) - revisionNumber(a) || byName(a, b));
}

export const currentReplicaSetOf = (model: Model, workload: Ref) => replicaSetsOf(model, workload)[0];

/** False only for a pod that its workload is known to be replacing with a newer revision. */
export function isCurrentRevision(model: Model, pod: Pod): boolean {
  const owner = pod.owner && model.get(pod.owner);
  if (STATEFUL_SET.is(owner)) return matches(pod.labels['controller-revision-hash'], owner.status.updateRevision);
  if (DAEMON_SET.is(owner)) {
    return matches(
      pod.labels['pod-template-generation'],
      owner.annotations['deprecated.daemonset.template.generation'],
    );
  }
  const workload = owner?.owner && model.get(owner.owner);
  if (ROLLOUT.is(workload)) return matches(pod.labels['rollouts-pod-template-hash'], workload.status.currentPodHash);
  if (DEPLOYMENT.is(workload)) return revisionNumber(owner) >= revisionNumber(currentReplicaSetOf(model, workload));
  return true;
}

const matches = (actual: string | undefined, wanted: string | undefined): boolean =>
  !actual || !wanted || actual === wanted;
