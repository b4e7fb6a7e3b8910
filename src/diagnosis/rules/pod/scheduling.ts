import { CLAIM, NODE, type Node } from '../../../model/kinds.ts';
import { volumeClaimsOf } from '../../../model/pod-status.ts';
import { type Condition, conditionOf, keyOf, type Ref, refOf } from '../../../model/resource.ts';
import { after, type Description, type Fault, GRACE_MS } from '../../fault.ts';
import { lasting, listed, quote, titled } from '../../text.ts';
import type { PodCase } from './case.ts';
import { hasRoomWhenEmpty, isSelectedBy, untoleratedTaintsOf } from './placement.ts';

interface Obstacle {
  match: RegExp;
  title(subject: PodCase, text: string): string;
  step: string;
  path: string[];
  /** The nodes that fail here were meant for the pod, so mending any one of these would do. */
  isNearMiss?: boolean;
}

/** The scheduler counts each node under the first check that it fails. The later the check, the nearer the node came. */
const NEAREST_FIRST: Obstacle[] = [
  {
    match: /anti-affinity|pod affinity|topology spread/,
    title: (_, text) => `no node satisfies its ${/topology/.test(text) ? 'topology spread' : 'pod affinity'} rules`,
    step: 'Relax the rule or add nodes. A rolling update needs room for one more pod, or maxUnavailable above 0.',
    path: ['affinity'],
    isNearMiss: true,
  },
  {
    match:
      /volume node affinity|PersistentVolume's node affinity|no available volume zone|max volume count|available persistent volumes|free storage/,
    title: () => 'no eligible node can use its volume',
    step: "Add capacity where the volume is, or check the volume's node affinity.",
    path: ['volumes'],
    isNearMiss: true,
  },
  {
    match: /Insufficient [\w./-]*\w|Too many pods/,
    title: (_, text) =>
      `insufficient ${listed([...text.matchAll(/Insufficient ([\w./-]*\w)|Too many (pods)/g)].map(([, name]) => name ?? 'pod slots'))}`,
    step: "Lower the pod's requests, or add capacity to the nodes that it may use. The numbers count nodes, and overlap.",
    path: ['containers'],
    isNearMiss: true,
  },
  {
    match: /free ports/,
    title: () => 'its host port is taken on every eligible node',
    step: 'Drop the hostPort, or let the old pod stop first (maxSurge: 0).',
    path: ['containers'],
    isNearMiss: true,
  },
  {
    match: /node affinity\/selector|node selector/,
    title: () => 'no available node matches its node selector or affinity',
    step: 'Correct the selector or affinity, or label a node to match.',
    path: ['nodeSelector'],
  },
  {
    match: /taint/,
    title: () => 'every node has a taint that it does not tolerate',
    step: 'Add a toleration if the pod belongs on those nodes, or add nodes without the taint.',
    path: ['tolerations'],
  },
  {
    match: /were unschedulable/,
    title: () => 'every node is cordoned',
    step: 'Uncordon a node, or add one.',
    path: [],
  },
];

export function schedulingFault(subject: PodCase): Fault[] {
  const { model, pod } = subject;
  const condition = conditionOf(pod, 'PodScheduled') ?? refusalIn(subject);
  const id = subject.id('scheduling');
  const claims = volumeClaimsOf(pod);
  if (condition?.status !== 'False' || condition.reason === 'SchedulingGated') {
    // The scheduler says nothing while it waits for a volume to be provisioned.
    const level = after(model, pod, pod.creationTimestamp, GRACE_MS.slow, 'warning');
    if (level === 'early' && claims.length === 0) return [];
    return [{ id, level, isSymptom: true, waitsOn: claims, describe: () => describeUntried(subject) }];
  }

  const message = condition.message ?? '';
  const absentName = /persistentvolumeclaim "([^"]+)" not found/.exec(message)?.[1];
  const absent = absentName ? { ...refOf(pod), kind: CLAIM.kind, name: absentName } : undefined;
  const waitsOn = [...claims, ...unwellNodesFor(subject, message)];
  let level = after(model, pod, condition.lastTransitionTime, GRACE_MS.scheduling);
  if (level !== 'early' && isRoomComing(subject)) level = after(model, pod, pod.creationTimestamp, GRACE_MS.verySlow);
  return [
    {
      id: absent ? `${keyOf(absent)}#missing` : id,
      level,
      isSymptom: waitsOn.length > 0,
      waitsOn,
      aside: { evidence: quote(pod, message, withoutPreemption(message)) },
      describe: () => describeUnschedulable(subject, message, absent),
    },
  ];
}

/** What the scheduler's events say of a pod whose conditions were left out. */
function refusalIn(subject: PodCase): Condition | undefined {
  if (!subject.isOlderThan(subject.pod.creationTimestamp, GRACE_MS.podStart)) return undefined;
  const event = subject.events()?.findLast(({ reason }) => reason === 'FailedScheduling');
  return (
    event && { type: 'PodScheduled', status: 'False', message: event.message, lastTransitionTime: event.firstTime }
  );
}

const withoutPreemption = (message: string): string =>
  message.replace(/,? ?(no new claims to deallocate, )?preemption: [^]*/, '');

/** An autoscaler is adding a node for it, or pods are making way. Unknown until the events have loaded. */
function isRoomComing(subject: PodCase): boolean {
  const events = subject.events();
  const news = events?.findLast(({ reason }) => /ScaleUp|^Nominated$/.test(reason));
  return !events || !!subject.pod.status.nominatedNodeName || /^(TriggeredScaleUp|Nominated)$/.test(news?.reason ?? '');
}

/** The nodes that would take the pod if they were well. */
function unwellNodesFor({ model, pod }: PodCase, message: string): Node[] {
  if (!/taint/.test(message)) return [];
  const isOwnTaint = (taint: string) => !taint.startsWith('node.kubernetes.io/');
  return model
    .find('unwellNode', pod.context)
    .filter(NODE.is)
    .filter((node) => isSelectedBy(pod, node) && hasRoomWhenEmpty(pod, node))
    .filter((node) => !untoleratedTaintsOf(pod, node).some(isOwnTaint));
}

function describeUnschedulable(subject: PodCase, message: string, absentClaim: Ref | undefined): Description {
  const { pod, workload } = subject;
  const text = withoutPreemption(message);
  const autoscaler = subject
    .events()
    ?.findLast(({ reason, source }) => /ScaleUp/.test(reason) || source === 'karpenter');
  const evidence = [...quote(pod, message, text), ...quote(pod, autoscaler?.message)];
  if (absentClaim) {
    return {
      title: `PersistentVolumeClaim ${absentClaim.name} not found`,
      cause: workload,
      evidence,
      nextSteps: [`Create the claim in namespace ${pod.namespace}, or correct claimName.`],
      field: { type: 'podSpec', path: ['volumes'] },
    };
  }

  const taints = taintsInTheWay(subject, text);
  const obstacles = NEAREST_FIRST.filter(({ match }) => match.test(text));
  // If the selector does match nodes, it is their taints that keep the pod off.
  const obstacle = obstacles.find(({ path }) => path[0] !== 'nodeSelector' || taints.length === 0);
  const isTaints = obstacle?.path[0] === 'tolerations' && taints.length > 0;
  const isShort = obstacle?.match.test('Too many pods');
  const hungriest = pod.spec.containers?.find(({ resources }) => resources?.requests);
  const path = obstacle?.path[0] === 'nodeSelector' && !pod.spec.nodeSelector ? ['affinity'] : obstacle?.path;
  return {
    title: obstacle
      ? `Cannot be scheduled: ${isTaints ? `it does not tolerate ${listed(taints, 2)}` : obstacle.title(subject, text)}`
      : titled('Cannot be scheduled', text),
    cause: workload,
    evidence,
    nextSteps: obstacle
      ? [obstacle, ...obstacles.filter(({ isNearMiss }) => isNearMiss)].map(({ step }) => step)
      : ["Change the pod or the nodes so that one passes the scheduler's checks."],
    field:
      isShort && hungriest
        ? { type: 'container', container: hungriest.name, path: ['resources', 'requests'] }
        : path && { type: 'podSpec', path },
  };
}

/** Newer schedulers don't say which taints, so they come from the nodes that the pod selects. */
function taintsInTheWay({ model, pod }: PodCase, text: string): string[] {
  if (!/taint/.test(text)) return [];
  const nodes = model.ofKind(pod.context, NODE).map((ref) => model.get(ref));
  const selected = nodes.filter(NODE.is).filter((node) => isSelectedBy(pod, node));
  return [...new Set(selected.flatMap((node) => untoleratedTaintsOf(pod, node)))].sort();
}

function describeUntried({ pod, workload }: PodCase): Description {
  const gates = pod.spec.schedulingGates?.map(({ name }) => name) ?? [];
  const scheduler = pod.spec.schedulerName ?? 'default-scheduler';
  return {
    title:
      gates.length > 0
        ? `Held by scheduling gate ${listed(gates)}`
        : `Scheduler ${scheduler} has not looked at the pod`,
    cause: workload,
    evidence: quote(pod, conditionOf(pod, 'PodScheduled')?.message ?? lasting('Pending', pod.creationTimestamp)),
    nextSteps: [
      gates.length > 0
        ? 'Check the controller that lifts the gate.'
        : `Check that ${scheduler} runs, and is spelled right.`,
    ],
    field: { type: 'podSpec', path: [gates.length > 0 ? 'schedulingGates' : 'schedulerName'] },
  };
}
