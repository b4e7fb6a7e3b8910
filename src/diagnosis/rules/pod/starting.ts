// A pod that has a node and no failing container, but does not get as far as running.
import type { KubeEvent } from '../../../model/events.ts';
import { isWorkloadKind, NODE, POD } from '../../../model/kinds.ts';
import { childrenOf, managersOf, nodeOf } from '../../../model/ownership.ts';
import { containerStatusesOf, podColumns } from '../../../model/pod-status.ts';
import { isTrue, keyOf, type Ref, refOf } from '../../../model/resource.ts';
import { after, type Fault, GRACE_MS, pending } from '../../fault.ts';
import { interpret } from '../../messages/pattern.ts';
import { VOLUME_PATTERNS } from '../../messages/setup.ts';
import { lasting, quote, titled } from '../../text.ts';
import { networkAgentsOn } from '../node.ts';
import { faultFrom } from '../reported.ts';
import type { PodCase } from './case.ts';

const VOLUME_REASONS = /^(FailedMount|FailedAttachVolume|FailedMapVolume)$/;
const SANDBOX_REASONS = /^(FailedCreatePodSandBox|NetworkNotReady|FailedCreatePodContainer)$/;
/** These repeat while the event that says why fires once. */
const isVague = ({ message }: KubeEvent): boolean =>
  /timed out waiting for the condition|context deadline exceeded$/.test(message);

const sinceOf = ({ scheduledAt = '' }: PodCase, { firstTime }: KubeEvent): string =>
  firstTime < scheduledAt ? firstTime : scheduledAt;

export function stuckStartingFault(subject: PodCase): Fault[] {
  const { pod } = subject;
  const init = pod.status.initContainerStatuses?.find(
    ({ name, state, started }) => state?.running && !(started && subject.container(name)?.restartPolicy === 'Always'),
  );
  if (init) return slowInitFault(subject, init.name, init.state?.running?.startedAt ?? subject.scheduledAt);
  if (!subject.isOlderThan(subject.scheduledAt, GRACE_MS.podStart)) return [];
  const events = subject.events();
  if (!events) return [pending(subject.id('start'))];

  // Volumes come first, then the sandbox, then images: a step that has begun shows that those before it have passed.
  const hasSandbox =
    isTrue(pod, 'PodReadyToStartContainers') || containerStatusesOf(pod).some(({ state }) => state?.running);
  const open = hasSandbox ? [] : events.slice(events.findLastIndex(({ reason }) => /^Pull(ing|ed)$/.test(reason)) + 1);
  const sandbox = open.findLast(({ reason }) => SANDBOX_REASONS.test(reason));
  const volumes = open.filter(({ reason }) => VOLUME_REASONS.test(reason));
  const volume = volumes.findLast((event) => !isVague(event)) ?? volumes.at(-1);
  if (sandbox && !(volume && volume.lastTime > sandbox.lastTime)) return [sandboxFault(subject, sandbox)];
  return volume ? [volumeFault(subject, volume)] : slowStartFault(subject, events);
}

function volumeFault(subject: PodCase, event: KubeEvent): Fault {
  const { model, pod } = subject;
  const { message } = event;
  const volume = /for volume "([^"]+)"/.exec(message)?.[1];
  const isContested = message.includes('Multi-Attach error');
  const rival = /used by pod\(s\) ([\w.-]+)/.exec(message)?.[1];
  const holder = rival ? model.get({ ...refOf(pod), name: rival }) : undefined;
  const holderNode = POD.is(holder) ? nodeOf(model, holder) : undefined;
  const meaning = isContested
    ? {
        title: `Volume ${volume} is still attached ${rival ? `to pod ${rival}` : 'to another node'} (Multi-Attach)`,
        nextSteps: [
          'A ReadWriteOnce volume serves one node, and a rolling update keeps the old pod until the new one is ready. Set strategy.type to Recreate, and run one replica.',
        ],
        needs: holderNode && !isTrue(holderNode, 'Ready') ? holderNode : undefined,
        field: { type: 'object' as const, path: ['spec', 'strategy'] },
      }
    : interpret(VOLUME_PATTERNS, message, pod);
  // A volume takes a while to follow a pod that is leaving, but never comes from one that stays.
  const isSure = isContested ? holder && !holder.deletionTimestamp : meaning;
  return faultFrom(model, {
    id: subject.id('volume'),
    from: pod,
    cause: subject.workload,
    message,
    meaning,
    headline: `${volume ? `Volume ${volume}` : 'A volume'} cannot be ${event.reason === 'FailedAttachVolume' ? 'attached' : 'mounted'}`,
    nextStep: "Check the volume's source, and the storage driver's pods on the pod's node.",
    since: sinceOf(subject, event),
    graceMs: isSure ? GRACE_MS.missing : GRACE_MS.settling,
    amend: ({ field }) => ({ field: field ?? { type: 'podSpec', path: volume ? ['volumes', volume] : ['volumes'] } }),
  });
}

function sandboxFault(subject: PodCase, event: KubeEvent): Fault {
  const { model, pod } = subject;
  const { message } = event;
  const node = { group: NODE.group, kind: NODE.kind, context: pod.context, name: pod.spec.nodeName ?? '' };
  const isOutOfAddresses =
    /failed to assign an IP|no IP addresses available|No more free IPs|range is full|no available (IP|addresses)|InsufficientFreeAddresses/i.test(
      message,
    );
  const isNetwork = isOutOfAddresses || /network|\bcni\b/i.test(message);
  const agents = isNetwork ? networkAgentsOn(model, node) : [];
  return {
    id: isNetwork ? `${keyOf(node)}#network` : subject.id('sandbox'),
    level: after(model, pod, sinceOf(subject, event), GRACE_MS.podSetup),
    isSymptom: agents.length > 0,
    waitsOn: agents,
    describe: () => ({
      title: isOutOfAddresses
        ? `No IP address left for pods on ${subject.node}`
        : titled(isNetwork ? `Pod network fails on ${subject.node}` : 'Pod sandbox cannot be created', message),
      cause: isNetwork && model.placed(node) ? node : subject.workload,
      evidence: quote(pod, message),
      nextSteps: [
        isOutOfAddresses
          ? `Free or add addresses in the node's range or subnet, and look at the CNI pod on ${subject.node}. The workload is not at fault.`
          : isNetwork
            ? `Look at the CNI pod on ${subject.node}. The workload is not at fault.`
            : `Check the pod's runtimeClassName and sysctls, then the container runtime on ${subject.node}.`,
      ],
    }),
  };
}

function slowStartFault(subject: PodCase, events: KubeEvent[]): Fault[] {
  const { pod } = subject;
  const last = events.at(-1);
  const isPulling = last?.reason === 'Pulling';
  const warning = events.findLast(({ type }) => type === 'Warning');
  if (!subject.isOlderThan(subject.scheduledAt, isPulling ? GRACE_MS.verySlow : GRACE_MS.slow)) return [];
  const { status } = podColumns(pod);
  return [
    {
      id: subject.id('start'),
      level: 'warning',
      describe: () => ({
        title: isPulling ? 'An image pull does not finish' : titled(`Pod is stuck in ${status}`, warning?.message),
        cause: subject.workload,
        evidence: quote(pod, (isPulling ? last : (warning ?? last))?.message ?? lasting(status, subject.scheduledAt)),
        nextSteps: [`Open the pod's events, then check the kubelet and the container runtime on ${subject.node}.`],
      }),
    },
  ];
}

/** An init container that runs for long is mostly waiting for something that was deployed with it. */
function slowInitFault(subject: PodCase, name: string, startedAt: string | undefined): Fault[] {
  const { model, pod } = subject;
  if (!subject.isOlderThan(startedAt, GRACE_MS.podSetup)) return [];
  const text = lasting(`${subject.label(name)} has been running`, startedAt);
  return [
    {
      id: subject.id(`run:${name}`),
      level: after(model, pod, startedAt, GRACE_MS.slow, 'warning'),
      isSymptom: true,
      waitsOn: siblingsOf(subject),
      describe: () => ({
        title: `${subject.label(name)} does not finish`,
        cause: subject.workload,
        evidence: quote(pod, text),
        nextSteps: ['Read its log to see what it waits for.'],
        field: { type: 'container', container: name, path: ['name'] },
      }),
    },
  ];
}

const MAX_SIBLINGS = 30;

/** The other workloads of its deployer in its namespace, unless they are too many to be one application. */
function siblingsOf({ model, workload }: PodCase): Ref[] {
  const siblings = managersOf(model, workload)
    .flatMap((deployer) => childrenOf(model, deployer))
    .filter(
      (member) =>
        isWorkloadKind(member) && member.namespace === workload.namespace && keyOf(member) !== keyOf(workload),
    );
  return siblings.length > MAX_SIBLINGS ? [] : siblings;
}
