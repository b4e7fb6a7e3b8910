import { isNodeDown } from '../../../model/health/node.ts';
import { isPodReady } from '../../../model/health/pod.ts';
import { type ContainerStatus, JOB, NODE_SHELL_LABEL, type Pod, STATEFUL_SET } from '../../../model/kinds.ts';
import type { Model } from '../../../model/model.ts';
import { nodeOf } from '../../../model/ownership.ts';
import { containerStatusesOf, isContainerFailing, isFinished } from '../../../model/pod-status.ts';
import { conditionOf, isTrue, refOf } from '../../../model/resource.ts';
import { isCurrentRevision } from '../../../model/revisions.ts';
import type { Fault } from '../../fault.ts';
import { deletionFaults } from '../deletion.ts';
import { isForgotten, jobStanding } from '../job.ts';
import { isNetworkAgent } from '../node.ts';
import { PodCase } from './case.ts';
import { configFault } from './config.ts';
import { crashFault } from './crash.ts';
import { endedPodFault, wasEndedByKubelet } from './ended.ts';
import { IMAGE_REASONS, imageFault } from './image.ts';
import { unreadyFault } from './readiness.ts';
import { schedulingFault } from './scheduling.ts';
import { stuckStartingFault } from './starting.ts';

export function isPodSuspect(pod: Pod): boolean {
  // Whoever opened a node shell is told how it went.
  if (NODE_SHELL_LABEL in pod.labels) return false;
  if (pod.deletionTimestamp) return true;
  if (pod.status.phase === 'Succeeded') return false;
  return (
    !isPodReady(pod) || containerStatusesOf(pod).some(({ state, lastState }) => lastState?.terminated ?? state?.waiting)
  );
}

export function podFaults(model: Model, pod: Pod): Fault[] {
  const node = isFinished(pod) ? undefined : nodeOf(model, pod);
  // Its status is frozen, and the node's fault takes it in. But a node is also down for want of its network agent.
  if (node && isNodeDown(node) && !(isNetworkAgent(pod) && conditionOf(node, 'Ready')?.status === 'False')) return [];
  if (pod.deletionTimestamp) return deletionFaults(model, pod);

  if (isOver(model, pod)) return [];

  const faults = liveFaults(new PodCase(model, pod));
  if (STATEFUL_SET.is(pod.owner)) return faults.map((fault) => withForcedRollback(model, pod, fault));
  if (!isFinished(pod)) return faults;
  // A Job is made to survive a failed pod. Once it gives up, its own symptom raises the level.
  const endedAt = conditionOf(pod, 'Ready')?.lastTransitionTime ?? pod.creationTimestamp;
  const level = JOB.is(pod.owner) || isForgotten(model, pod, endedAt) ? 'warning' : 'error';
  const rank = Date.parse(pod.creationTimestamp ?? '') || 0;
  return faults.map((fault) => ({ ...fault, rank, level }));
}

/** A failed attempt of a Job or a workflow that has succeeded since. */
function isOver(model: Model, pod: Pod): boolean {
  const owner = pod.owner && (JOB.is(pod.owner) || isFinished(pod)) ? model.get(pod.owner) : undefined;
  if (JOB.is(owner)) return jobStanding(model, owner) === 'over';
  return !!owner && (/^(Succeeded|Completed)$/.test(owner.status.phase ?? '') || isTrue(owner, 'Succeeded'));
}

function liveFaults(subject: PodCase): Fault[] {
  const { pod } = subject;
  if (wasEndedByKubelet(pod)) return endedPodFault(subject);
  if (!pod.spec.nodeName && !isFinished(pod) && containerStatusesOf(pod).length === 0) return schedulingFault(subject);
  const faults = containerStatusesOf(pod).flatMap((status) => containerFault(subject, status) ?? []);
  if (isPodReady(pod) || faults.some((fault) => !fault.isHarmless)) return faults;
  if (isFinished(pod)) return endedPodFault(subject);
  const hasStarted = pod.status.phase === 'Running' && !containerStatusesOf(pod).some(({ state }) => state?.waiting);
  return [...faults, ...(hasStarted ? unreadyFault(subject) : stuckStartingFault(subject))];
}

function containerFault(subject: PodCase, status: ContainerStatus): Fault | undefined {
  const reason = status.state?.waiting?.reason ?? '';
  if (IMAGE_REASONS.test(reason)) return imageFault(subject, status);
  const cannotBeCreated =
    reason && !/^(CrashLoopBackOff|RunContainerError)$/.test(reason) && isContainerFailing(status);
  return cannotBeCreated ? configFault(subject, status) : crashFault(subject, status);
}

/** A StatefulSet waits for its broken pod to be ready before it replaces it, so a fix or a revert never arrives. */
function withForcedRollback(model: Model, pod: Pod, fault: Fault): Fault {
  return {
    ...fault,
    describe() {
      const description = fault.describe();
      if (!description || isTrue(pod, 'Ready') || isCurrentRevision(model, pod)) return description;
      const step = `Delete pod ${pod.name}: it runs an old revision, and a StatefulSet does not replace a pod that is not ready.`;
      return {
        ...description,
        nextSteps: [step, ...description.nextSteps],
        remedies: [{ title: `Delete pod ${pod.name}`, command: 'deletePod', target: refOf(pod) }],
      };
    },
  };
}
