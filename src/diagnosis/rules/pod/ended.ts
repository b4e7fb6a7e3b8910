// Pods that the kubelet evicted, refused or timed out.
import { pressuresOf } from '../../../model/health/node.ts';
import { JOB, type Pod } from '../../../model/kinds.ts';
import { nodeOf } from '../../../model/ownership.ts';
import { conditionOf } from '../../../model/resource.ts';
import { type Fault, RECENT_MS } from '../../fault.ts';
import { quote, titled } from '../../text.ts';
import type { PodCase } from './case.ts';

const LOOP_PODS = 3;

export const wasEndedByKubelet = ({ status, spec }: Pod): boolean =>
  status.phase === 'Failed' && (!!status.reason || spec.restartPolicy === 'Always');

export function endedPodFault(subject: PodCase): Fault[] {
  const { model, pod } = subject;
  const { reason = 'Failed', message } = pod.status;
  const isOverLimit = /exceeds the (total )?limit|exceeded its local ephemeral storage limit/.test(message ?? '');
  const lacked = /low on resource: \[?([\w-]+)/.exec(message ?? '')?.[1];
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
          ? `Pod evicted: node ${pod.spec.nodeName} ran low on ${lacked}`
          : titled(reason === 'Evicted' ? 'Pod evicted' : `Pod ended (${reason})`, message),
      cause: subject.workload,
      evidence: quote(pod, message ?? reason),
      nextSteps: [
        isOverLimit
          ? "Raise the ephemeral-storage limit or the emptyDir's sizeLimit, or write less to local disk."
          : lacked
            ? `Request the ${lacked} that the pod uses, or give the node more.`
            : `Check the message against the pod's spec and node ${pod.spec.nodeName}.`,
      ],
    }),
  };
  if (!pod.owner || JOB.is(pod.owner)) return [fault];

  // Its workload replaces it, so it matters only if the replacements go the same way.
  const endedAt = (conditionOf(pod, 'DisruptionTarget') ?? conditionOf(pod, 'Ready'))?.lastTransitionTime;
  if (subject.isOlderThan(endedAt ?? pod.status.startTime ?? pod.creationTimestamp, RECENT_MS.eviction)) return [];
  const recurs = isOverLimit || /^(OutOf|UnexpectedAdmission|SysctlForbidden|AppArmor|TopologyAffinity)/.test(reason);
  return recurs ? [{ ...fault, quorum: LOOP_PODS, isHarmless: true }] : [];
}
