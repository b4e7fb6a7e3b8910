import { healthOf } from '../../model/health/health.ts';
import { DAEMON_SET, DEPLOYMENT, JOB, type Pod, STATEFUL_SET } from '../../model/kinds.ts';
import type { Model } from '../../model/model.ts';
import { nodeOf, podsOf, workloadOf } from '../../model/ownership.ts';
import { isFinished } from '../../model/pod-status.ts';
import { describe, isKind, isTrue, type Kind, type Ref, type Resource } from '../../model/resource.ts';
import { isCurrentRevision } from '../../model/revisions.ts';
import { follow, followAll, quote } from './follow.ts';
import { Failure, type Parts, type Plan, type Run } from './run.ts';
import { applierOf, isDeclared, nextApplyOf, undoingOf } from './undoing.ts';

/** The one that kubectl sets, so that the two don't pile up. */
const RESTARTED_AT = 'kubectl.kubernetes.io/restartedAt';
const RESTARTED_AT_PATH = ['spec', 'template', 'metadata', 'annotations', RESTARTED_AT];

export const isRestartable = (kind: Kind): boolean =>
  [DEPLOYMENT, STATEFUL_SET, DAEMON_SET].some((restartable) => isKind(kind, restartable));

export async function planRestart(run: Run, ref: Ref): Promise<Plan> {
  const { model } = run.parts;
  const seen = await run.read(ref);
  const mayBeUndone = seen.resource.owner || isDeclared(seen.raw, RESTARTED_AT_PATH);
  const notes = [rolloutOf(seen.resource), mayBeUndone && undoingOf(model, seen, RESTARTED_AT_PATH)];
  return {
    confirmation: { action: 'Restart', notes },
    async carryOut(run) {
      const oldPods = new Set(podsOf(model, ref).map(({ uid }) => uid));
      const annotations = { [RESTARTED_AT]: new Date().toISOString() };
      const written = await run.patch(seen, () => ({ spec: { template: { metadata: { annotations } } } }));
      return await follow(run, written.resource, ({ resource }) => {
        const { state, summary, message } = healthOf(model, resource);
        if (state === 'healthy') return { done: summary };
        if (state === 'failing') throw new Failure(quote(summary, message), resource);
        // The workload itself would take ten minutes to give up, or never do.
        const pod = failingNewPodOf(run.parts, written.resource, oldPods);
        if (pod) throw new Failure(`Its new pod ${pod.name} is ${healthOf(model, pod).summary}`, pod);
        return { awaiting: summary };
      });
    },
  };
}

/** How the pods will be replaced. Throws if they won't be. */
function rolloutOf(workload: Resource): string {
  if (DEPLOYMENT.is(workload)) {
    if (workload.spec.paused) throw new Error('Its rollout is paused, so no pod would be replaced. Unset spec.paused.');
    if (workload.spec.strategy?.type === 'Recreate')
      return 'Its strategy is Recreate: all its pods stop before any new one starts.';
  } else if (STATEFUL_SET.is(workload) || DAEMON_SET.is(workload)) {
    if (workload.spec.updateStrategy?.type === 'OnDelete')
      throw new Error('Its update strategy is OnDelete, so no pod would be replaced. Delete its pods one by one.');
    const partition = STATEFUL_SET.is(workload) && workload.spec.updateStrategy?.rollingUpdate?.partition;
    if (partition) return `It is partitioned: only its pods from ordinal ${partition} up are replaced.`;
  }
  return 'Its pods are replaced by a rolling update.';
}

function failingNewPodOf({ cluster, model, diagnosis }: Parts, written: Resource, old: Set<string>): Pod | undefined {
  const observed = Number(model.get(written)?.status.observedGeneration ?? 0);
  if (cluster.status().state !== 'live' || observed < (written.generation ?? 0)) return undefined;
  if (diagnosis.severityOf(written) !== 'error') return undefined;
  return podsOf(model, written).find(
    (pod) =>
      !old.has(pod.uid) &&
      !pod.deletionTimestamp &&
      !isTrue(pod, 'Ready') &&
      isCurrentRevision(model, pod) &&
      diagnosis.severityOf(pod) === 'error',
  );
}

export async function planPodDeletion(run: Run, ref: Ref): Promise<Plan> {
  const { model } = run.parts;
  const { resource: pod } = await run.read<Pod>(ref);
  if (pod.annotations['kubernetes.io/config.mirror'])
    throw new Error(`It only mirrors a static pod, which would run on. Its manifest is on node ${pod.spec.nodeName}.`);
  return {
    confirmation: { action: 'Delete', notes: [successionOf(model, pod), obstacleOf(model, pod)] },
    async carryOut(run) {
      await run.delete(pod);
      return await followAll(run, ref, false, ([seen]) =>
        seen?.resource.uid === pod.uid ? { awaiting: obstacleOf(model, seen.resource) ?? 'Terminating' } : { done: '' },
      );
    },
  };
}

function successionOf(model: Model, pod: Pod): string {
  const owner = workloadOf(model, pod) ?? pod.owner;
  if (owner && isKind(owner, JOB))
    return isFinished(pod) ? 'Its logs go with it.' : `${describe(owner)} counts that as a failure, and may try again.`;
  if (owner && isFinished(pod)) return 'Its logs go with it.';
  if (owner) return `${describe(owner)} ${isRestartable(owner) ? 'will' : 'may'} replace it.`;
  const applier = applierOf(model, pod);
  return applier
    ? `${describe(applier)} will create it again ${nextApplyOf(model, applier)}.`
    : 'Nothing owns it, so nothing will replace it.';
}

function obstacleOf(model: Model, pod: Pod): string | undefined {
  const node = nodeOf(model, pod);
  if (node && !isTrue(node, 'Ready') && !isFinished(pod))
    return `Its node ${node.name} is not ready, so it stays Terminating until that returns or is removed.`;
  return pod.finalizers?.length ? `It stays until these finalizers let go: ${pod.finalizers.join(', ')}.` : undefined;
}
