import { ROLLOUT } from '../../model/argo/rollout.ts';
import { eventsOf } from '../../model/events.ts';
import { healthOf } from '../../model/health/health.ts';
import { DAEMON_SET, DEPLOYMENT, JOB, POD, REPLICA_SET, STATEFUL_SET } from '../../model/kinds.ts';
import type { Model } from '../../model/model.ts';
import { podsOf } from '../../model/ownership.ts';
import { conditionOf, isTrue, type Resource } from '../../model/resource.ts';
import { currentReplicaSetOf, isCurrentRevision } from '../../model/revisions.ts';
import { after, conduit, type Fault, GRACE_MS, pending, RECENT_MS } from '../fault.ts';
import type { Memory } from '../memory.ts';
import { APPLY_PATTERNS } from '../messages/apply.ts';
import { interpret } from '../messages/pattern.ts';
import { named, quote, titled } from '../text.ts';
import { isGone, keptFault } from './kept.ts';
import { isTooYoungToTell } from './pod/readiness.ts';
import { faultFrom } from './reported.ts';
import { strayPodsOf } from './strays.ts';

/** A Deployment, StatefulSet, DaemonSet, Rollout or lone ReplicaSet that is not rolled out. */
export function workloadFaults(model: Model, workload: Resource, memory: Memory): Fault[] {
  const { context, namespace = '' } = workload;
  // Its pods will want their events, which can be on their way before the pods are in.
  if (model.coverage({ context, namespace, group: POD.group, kind: POD.kind }) === 'loading')
    model.needEvents(context, namespace);
  const refused = creationFaults(model, workload);
  if (refused.length > 0) return refused;
  const stalled = stallFault(model, workload, memory);
  const remains = memory.of(workload);
  // Until its replacement is ready, a failing pod that was deleted has not been mended.
  const isReplaced =
    remains &&
    isGone(model, remains.pod) &&
    ((ROLLOUT.is(workload) && workload.status.abort) ||
      (isCurrentRevision(model, remains.pod) &&
        !model.isOlderThan(workload.context, remains.endedAt, RECENT_MS.replacedPod)));
  if (isReplaced) return [keptFault(model, workload, remains, stalled)];
  const strays = strayPodsOf(model, workload);
  return [...(stalled ? [stalled] : []), ...(strays.length > 0 ? [conduit(workload.key, { waitsOn: strays })] : [])];
}

function lacksPods(maker: Resource): boolean {
  if (DAEMON_SET.is(maker))
    return (maker.status.currentNumberScheduled ?? 0) < (maker.status.desiredNumberScheduled ?? 0);
  if (JOB.is(maker)) return !maker.status.active && !maker.spec.suspend;
  if (!STATEFUL_SET.is(maker) && !REPLICA_SET.is(maker)) return false;
  const { replicas = 0, readyReplicas = 0 } = maker.status;
  // A StatefulSet makes its next pod only when the others are ready.
  const isWaiting = STATEFUL_SET.is(maker) && maker.spec.podManagementPolicy !== 'Parallel' && readyReplicas < replicas;
  return replicas < (maker.spec.replicas ?? 1) && !isWaiting;
}

/** Pods that the API server refuses leave nothing red to click. Only a ReplicaSet has a condition for that. */
export function creationFaults(model: Model, workload: Resource): Fault[] {
  const maker = currentReplicaSetOf(model, workload) ?? workload;
  const holder = [workload, maker].find((one) => isTrue(one, 'ReplicaFailure'));
  const condition = holder && conditionOf(holder, 'ReplicaFailure');
  let [message, since] = [condition?.message, condition?.lastTransitionTime];
  if (!message) {
    if (!lacksPods(maker)) return [];
    const events = eventsOf(model, maker);
    if (!events) return [pending(`${workload.key}#create`)];
    const refusal = events.findLast(({ reason }) => reason === 'FailedCreate');
    const isOver = events.some(
      ({ reason, message, lastTime }) =>
        reason === 'SuccessfulCreate' && !/Claim/.test(message) && refusal && lastTime > refusal.lastTime,
    );
    if (!refusal || isOver) return [];
    [message, since] = [refusal.message, events.find(({ reason }) => reason === 'FailedCreate')?.firstTime];
  }
  return [refusalFault(model, workload, 'Pods', message, since)];
}

export const refusalFault = (
  model: Model,
  workload: Resource,
  what: 'Pods' | 'Jobs',
  message: string,
  since?: string,
): Fault =>
  faultFrom(model, {
    id: `${workload.key}#create`,
    from: workload,
    message,
    meaning: interpret(APPLY_PATTERNS, message, workload),
    headline: `${what} cannot be created`,
    nextStep: 'Correct what the message names in the pod template.',
    since,
  });

function stallFault(model: Model, workload: Resource, memory: Memory): Fault | undefined {
  const { state, summary, message } = healthOf(model, workload);
  const unavailable = DEPLOYMENT.is(workload) && conditionOf(workload, 'Available');
  const isDown = unavailable && unavailable.status === 'False' && state !== 'suspended';
  if (state !== 'failing' && !isDown) return undefined;
  const since =
    memory.specChangedAt(workload) ?? ((unavailable && unavailable.lastTransitionTime) || workload.creationTimestamp);
  const level = state === 'failing' ? 'error' : after(model, workload, since, GRACE_MS.verySlow, 'warning');
  if (level === 'early') return undefined;
  if (DEPLOYMENT.is(workload) && podsOf(model, workload).some((pod) => isTooYoungToTell(model, pod))) {
    return pending(workload.key);
  }
  const evidence = quote(workload, message ?? (isDown ? unavailable.message : summary));
  return {
    id: `${workload.key}#rollout`,
    level,
    isSymptom: true,
    aside: { evidence },
    describe: () => ({
      title: ROLLOUT.is(workload)
        ? titled(`Rollout ${workload.name} ${workload.status.abort ? 'was aborted' : 'is degraded'}`, message)
        : `${named(workload)} ${state === 'failing' ? 'missed its rollout deadline' : 'is unavailable'}`,
      cause: workload,
      evidence,
      nextSteps: [
        message?.startsWith('InvalidSpec')
          ? 'Correct the field that the message names.'
          : ROLLOUT.is(workload)
            ? 'Check its AnalysisRuns and its spec, then push a fix or retry the rollout.'
            : 'No pod that can be seen gives a reason. Open its events.',
      ],
    }),
  };
}
