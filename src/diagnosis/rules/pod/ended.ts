// Pods that the kubelet evicted, refused or timed out.
import { pressuresOf } from '../../../model/health/node.ts';
import { workloadHealth } from '../../../model/health/workloads.ts';
import { JOB, type Pod, POD } from '../../../model/kinds.ts';
import { nodeOf, ownedBy } from '../../../model/ownership.ts';
import { containerStatusesOf, isFinished } from '../../../model/pod-status.ts';
import { conditionOf, type Ref } from '../../../model/resource.ts';
import { type Fault, GRACE_MS, RECENT_MS } from '../../fault.ts';
import { quote, titled } from '../../text.ts';
import { creationFaults } from '../workload.ts';
import type { PodCase } from './case.ts';

const LOOP_PODS = 3;
/** Each ended pod reads all the others. So many of them show that they are being replaced. */
const MAX_SIBLINGS = 50;

export const wasEndedByKubelet = ({ status, spec }: Pod): boolean =>
  status.phase === 'Failed' && (!!status.reason || spec.restartPolicy === 'Always');

export function endedPodFault(subject: PodCase): Fault[] {
  const { model, pod } = subject;
  const { reason = 'Failed', message } = pod.status;
  const isOverLimit = /exceeds the (total )?limit|exceeded its local ephemeral storage limit/.test(message ?? '');
  const lacked = /low on resource: \[?([\w-]+)/.exec(message ?? '')?.[1];
  const lackedRoom = /^OutOf(.+)/.exec(reason)?.[1];
  const node = nodeOf(model, pod);
  const isNodesFault = reason === 'Evicted' && !isOverLimit && !!node && pressuresOf(node).length > 0;
  const fault: Fault = {
    id: subject.id('ended'),
    level: 'error',
    isSymptom: isNodesFault,
    waitsOn: isNodesFault ? [node] : [],
    describe: () => ({
      title: isOverLimit
        ? 'Pod evicted for using more local storage than its limit'
        : lacked
          ? `Pod evicted: ${subject.node} ran low on ${lacked}`
          : lackedRoom
            ? `Pod refused: ${subject.node} has too little ${lackedRoom} left`
            : titled(reason === 'Evicted' ? 'Pod evicted' : `Pod ended (${reason})`, message),
      cause: subject.workload,
      evidence: quote(pod, message ?? reason),
      nextSteps: [
        isOverLimit
          ? "Raise the ephemeral-storage limit or the emptyDir's sizeLimit, or write less to local disk."
          : lacked
            ? `Request the ${lacked} that the pod uses, or give the node more.`
            : `Check the message against the pod's spec and ${subject.node}.`,
      ],
    }),
  };
  if (!pod.owner || JOB.is(pod.owner)) return [fault];

  // Its workload replaces it, so it matters only if that does not happen, or the replacements go the same way.
  const endedAt = (conditionOf(pod, 'DisruptionTarget') ?? conditionOf(pod, 'Ready'))?.lastTransitionTime;
  if (isUnreplaced(subject, pod.owner)) return [fault];
  if (subject.isOlderThan(endedAt ?? pod.status.startTime ?? pod.creationTimestamp, RECENT_MS.eviction)) return [];
  const recurs = isOverLimit || /^(OutOf|UnexpectedAdmission|SysctlForbidden|AppArmor|TopologyAffinity)/.test(reason);
  return recurs ? [{ ...fault, quorum: LOOP_PODS, isHarmless: true }] : [];
}

/** Its owner is short of pods, gives no other reason for that, and has none that still runs or starts. */
function isUnreplaced(subject: PodCase, ownerRef: Ref): boolean {
  const { model, pod, workload } = subject;
  const [owner, top] = [model.get(ownerRef), model.get(workload)];
  if (!owner || !top || model.coverage({ ...POD, context: pod.context }) === 'loading') return false;
  if (![owner, top].every((one) => (workloadHealth(one)?.state ?? 'healthy') !== 'healthy')) return false;
  // A replacement takes a moment to be made and seen.
  const changes = [...(pod.status.conditions ?? []), conditionOf(top, 'Available')].map(
    (one) => one?.lastTransitionTime,
  );
  const endings = containerStatusesOf(pod).map(({ state }) => state?.terminated?.finishedAt);
  if (![...changes, ...endings].every((time) => subject.isOlderThan(time, GRACE_MS.podStart))) return false;
  const siblings = ownedBy(model, owner);
  if (siblings.length > MAX_SIBLINGS || creationFaults(model, top).length > 0) return false;
  return siblings.map((ref) => model.get(ref)).every((one) => !POD.is(one) || isFinished(one));
}
