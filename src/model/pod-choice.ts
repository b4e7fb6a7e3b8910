import { healthOf } from './health/health.ts';
import { CRON_JOB, DEPLOYMENT, JOB, NODE, type Pod, POD, REPLICA_SET } from './kinds.ts';
import type { Model } from './model.ts';
import { nodeOf, ownedBy } from './ownership.ts';
import { isFinished, podColumns } from './pod-status.ts';
import { byName, compareText, describe, isTrue, type Ref, refOf } from './resource.ts';
import { isCurrentRevision } from './revisions.ts';

/** Serve: forwards and commands. Enter: shells. Investigate: YAML, events and logs. */
export type Intent = 'serve' | 'enter' | 'investigate';

export interface RankedPod {
  pod: Pod;
  eligible: boolean;
  /** Pods of one tier are as good as each other for the intent. Lower is better. */
  tier: number;
  /** Why it was chosen or passed over, as a clause: `ready`, `terminating`, `node node-1 is not ready`. */
  reason: string;
}

const MAX_LISTED_PODS = 20;

/** Ranks all pods of a target, best first. Equivalent replicas are in name order, so the choice is steady. */
export function rankPods(model: Model, pods: Pod[], intent: Intent): RankedPod[] {
  return pods
    .map((pod) => judge(model, pod, intent))
    .sort((a, b) => {
      const rank = a.order.map((value, index) => value - (b.order[index] ?? 0)).find(Boolean);
      const areOver = isFinished(a.pod) && isFinished(b.pod);
      return (
        rank ||
        (areOver && compareText(b.pod.creationTimestamp ?? '', a.pod.creationTimestamp ?? '')) ||
        byName(a.pod, b.pod)
      );
    })
    .map(({ pod, eligible, reason, order: [state = 0, age = 0] }) => ({
      pod,
      eligible,
      reason,
      tier: state * 2 + age,
    }));
}

/** The best pod, or an error that lists each pod and why it was passed over. */
export function choosePod(model: Model, target: Ref, pods: Pod[], intent: Intent): RankedPod {
  const ranked = rankPods(model, pods, intent);
  if (ranked[0]?.eligible) return ranked[0];
  throw new Error(whyNoPod(model, target, ranked));
}

/** The pod in use for as long as no other is better, and then the best. */
export function steadyChoice(model: Model, pods: Pod[], intent: Intent, inUse?: Pod): RankedPod | undefined {
  const ranked = rankPods(model, pods, intent).filter(({ eligible }) => eligible);
  return ranked.find(({ pod, tier }) => pod.key === inUse?.key && tier === ranked[0]?.tier) ?? ranked[0];
}

export function whyNoPod(model: Model, target: Ref, ranked: RankedPod[]): string {
  const subject = `${describe(target)} in ${target.context}`;
  if (ranked.length === 0) {
    const unseen = [POD, ...(DEPLOYMENT.is(target) ? [REPLICA_SET] : [])]
      .map(({ group, kind }) => ({ kind, coverage: model.coverage({ ...refOf(target), group, kind }) }))
      .find(({ coverage }) => coverage !== 'loaded');
    if (!unseen) return `${subject} has no pods.`;
    const plural = `${unseen.kind.toLowerCase()}s`;
    const why =
      unseen.coverage === 'forbidden'
        ? `you may not list ${plural} there`
        : unseen.coverage === 'loading'
          ? 'they are still loading'
          : `${plural} are not watched there`;
    return `The pods of ${subject} can't be seen: ${why}.`;
  }
  const listed = ranked.slice(0, MAX_LISTED_PODS).map(({ pod, reason }) => `${pod.name}: ${reason}`);
  if (ranked.length > listed.length) listed.push(`and ${ranked.length - listed.length} more`);
  return `${subject} has no usable pod. ${listed.join('; ')}.`;
}

/** A pod on a dead node still reads Running with ready containers; only these tell. */
function whyDying(model: Model, pod: Pod): string | undefined {
  return [pod.deletionTimestamp && 'terminating', whyNodeIsLost(model, pod)].filter(Boolean).join(', ') || undefined;
}

function whyNodeIsLost(model: Model, pod: Pod): string | undefined {
  const name = pod.spec.nodeName;
  const node = nodeOf(model, pod);
  if (node) return node.status.conditions && !isTrue(node, 'Ready') ? `node ${name} is not ready` : undefined;
  // Its pods outlive a deleted node by a minute or so.
  return name && model.isMissing({ context: pod.context, group: NODE.group, kind: NODE.kind, name })
    ? `node ${name} is gone`
    : undefined;
}

/** An evicted pod of a workload that keeps pods running, or one of a CronJob that has run again since. */
function isReplaced(model: Model, pod: Pod): boolean {
  if (!isFinished(pod)) return false;
  const job = JOB.is(pod.owner) ? model.placed(pod.owner) : undefined;
  if (!job?.owner || !CRON_JOB.is(job.owner)) return pod.spec.restartPolicy === 'Always';
  return ownedBy(model, job.owner).some(
    (run) => (model.placed(run)?.creationTimestamp ?? '') > (job.creationTimestamp ?? ''),
  );
}

function judge(model: Model, pod: Pod, intent: Intent): Omit<RankedPod, 'tier'> & { order: number[] } {
  const { status, restarts } = podColumns(pod);
  const dying = whyDying(model, pod);
  const isServing = !dying && !isFinished(pod) && isTrue(pod, 'Ready');
  const age = isCurrentRevision(model, pod) ? 0 : 1;
  const unready = isFinished(pod)
    ? `ended, ${status}`
    : status === 'Running'
      ? 'running but not ready'
      : `not ready, ${status}`;
  const reason = dying ?? (isServing ? 'ready' : unready);

  if (intent === 'investigate') {
    const { state } = healthOf(model, pod);
    const isSuspect = state === 'failing' || (state === 'progressing' && !isFinished(pod));
    const tier = dying || isReplaced(model, pod) ? 3 : isSuspect ? 0 : isServing ? 1 : 2;
    const isHarmless = Number(state !== 'failing');
    return { pod, eligible: true, reason, order: [tier, age, isHarmless, isSuspect ? -restarts : restarts] };
  }

  const runs = [...(pod.status.containerStatuses ?? []), ...(pod.status.initContainerStatuses ?? [])].some(
    ({ state }) => state?.running,
  );
  const canEnter = intent === 'enter' && !dying && !isFinished(pod) && runs;
  return { pod, eligible: isServing || canEnter, reason, order: [isServing ? 0 : canEnter ? 1 : 2, age, restarts] };
}
