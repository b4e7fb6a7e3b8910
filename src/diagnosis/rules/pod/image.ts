import { type ContainerStatus, POD, REPLICA_SET } from '../../../model/kinds.ts';
import { ownedBy } from '../../../model/ownership.ts';
import { compareText, isTrue } from '../../../model/resource.ts';
import { replicaSetsOf } from '../../../model/revisions.ts';
import { type Fault, GRACE_MS, pending } from '../../fault.ts';
import { interpret } from '../../messages/pattern.ts';
import { pullPatterns, shortImage } from '../../messages/pull.ts';
import { quote } from '../../text.ts';
import { faultFrom } from '../reported.ts';
import { containerIn, type PodCase } from './case.ts';

export const IMAGE_REASONS =
  /^(ErrImage\w+|ImagePullBackOff|InvalidImageName|ImageInspectError|RegistryUnavailable|SignatureValidationFailed)$/;

/** Before Kubernetes 1.32 the back-off message has no reason in it, and only one of the events does. */
const isBare = (message: string): boolean => /^(Back-off pulling image "[^"]*"|Error: \w+)?$/.test(message);

export function imageFault(subject: PodCase, { name, state }: ContainerStatus): Fault {
  const { model, pod } = subject;
  const image = subject.container(name)?.image ?? '';
  const id = `${pod.context}|${pod.namespace}/${image}#pull`;
  let message = state?.waiting?.message ?? '';
  if (isBare(message)) {
    const events = subject.events(name);
    if (!events) return pending(id);
    const detail = events.findLast((event) => event.message.startsWith(`Failed to pull image "${image}"`));
    message = detail?.message ?? (message || (state?.waiting?.reason ?? ''));
  }
  const meaning = interpret(pullPatterns(image, pod), message, pod);
  return faultFrom(model, {
    id,
    from: pod,
    cause: subject.workload,
    message,
    meaning:
      meaning ??
      (isBare(message) || message === state?.waiting?.reason
        ? {
            title: `Cannot pull image ${shortImage(image)}`,
            nextSteps: [
              `Check that ${image} exists and that the node may pull it. The next attempt will give the reason.`,
            ],
          }
        : undefined),
    headline: `Cannot pull image ${shortImage(image)}`,
    nextStep: `Check that ${image} exists and that the node may pull it.`,
    since: subject.scheduledAt,
    // The kubelet throttles itself when many pods start at once.
    graceMs: /pull QPS exceeded|context canceled/.test(message) ? GRACE_MS.settling : 0,
    amend({ evidence, nextSteps }) {
      const noSecret = subject.events()?.findLast(({ reason }) => reason === 'FailedToRetrieveImagePullSecret');
      const lastGoodImage = lastGoodImageOf(subject, name, image);
      return {
        evidence: [...evidence, ...quote(pod, noSecret?.message)],
        nextSteps: [
          ...(noSecret ? [`Create the pull Secret that the pod names: it is not in namespace ${pod.namespace}.`] : []),
          ...nextSteps,
          ...(lastGoodImage ? [`The previous revision ran ${lastGoodImage}.`] : []),
        ],
        field: { type: 'image', container: name, image, lastGoodImage },
      };
    },
  });
}

const MAX_SIBLINGS = 50;

/** Another image for the same container: from a revision or a pod that is still ready, else from the last revision. */
function lastGoodImageOf({ model, workload }: PodCase, container: string, image: string): string | undefined {
  const sets = replicaSetsOf(model, workload);
  const pods = ownedBy(model, workload)
    .filter((ref) => !REPLICA_SET.is(ref))
    .sort((a, b) => compareText(a.name, b.name))
    .slice(0, MAX_SIBLINGS)
    .map((ref) => model.get(ref))
    .filter(POD.is);
  const specs = [
    ...sets.filter(({ status }) => status.readyReplicas).map(({ spec }) => spec.template?.spec),
    ...pods.filter((pod) => isTrue(pod, 'Ready')).map(({ spec }) => spec),
    ...sets.slice(1, 2).map(({ spec }) => spec.template?.spec),
  ];
  return specs.map((spec) => containerIn(spec, container)?.image).find((other) => other && other !== image);
}
