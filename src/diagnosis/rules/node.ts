import { isNodeDown, pressuresOf } from '../../model/health/node.ts';
import { DAEMON_SET, type Node, type Pod } from '../../model/kinds.ts';
import type { Model } from '../../model/model.ts';
import { podsOf } from '../../model/ownership.ts';
import { isFinished } from '../../model/pod-status.ts';
import { within } from '../../model/indexes.ts';
import { type Condition, conditionOf, type Ref } from '../../model/resource.ts';
import { after, type Fault, GRACE_MS } from '../fault.ts';
import { quote, titled } from '../text.ts';

const NETWORK_AGENTS =
  /^(cilium|calico-node|aws-node|kube-flannel|canal|weave-net|antrea-agent|kube-router|kindnet|azure-cns|anetd|ovnkube-node)(-ds)?$/;
const LEAVING_TAINTS = /^(ToBeDeletedByClusterAutoscaler|karpenter\.sh\/disrupt(ed|ion))$/;

const PRESSURE_STEPS: Record<string, string> = {
  DiskPressure: 'Free disk space on it (images, logs, emptyDirs), or give it more. Until then it evicts pods.',
  MemoryPressure: 'Find the pods that use more memory than they request, or add capacity. Until then it evicts pods.',
  PIDPressure: 'Find the pod that leaks processes or threads.',
  NetworkUnavailable: 'Look at its CNI pod, and at the routes that the cloud controller makes for it.',
};

export const isNetworkAgent = ({ owner }: Pick<Pod, 'owner'>): boolean =>
  DAEMON_SET.is(owner) && NETWORK_AGENTS.test(owner.name);

export const networkAgentsOn = (model: Model, node: Ref): Ref[] =>
  model.findRefs('node', within(node.context, node.name)).filter((pod) => isNetworkAgent(model.placed(pod) ?? {}));

export function nodeFaults(model: Model, node: Node): Fault[] {
  const ready = conditionOf(node, 'Ready');
  if (ready && isNodeDown(node)) return [downFault(model, node, ready)];
  return pressuresOf(node).map(({ type, message, reason }) => ({
    id: `${node.key}#${type}`,
    level: type === 'NetworkUnavailable' ? after(model, node, node.creationTimestamp, GRACE_MS.settling) : 'warning',
    describe: () => ({
      title: `Node ${node.name} reports ${type}`,
      cause: node,
      evidence: quote(node, message ?? reason ?? type),
      nextSteps: [PRESSURE_STEPS[type] ?? "Open a shell on the node and read its kernel's and kubelet's logs."],
    }),
  }));
}

function downFault(model: Model, node: Node, { status, message, reason, lastTransitionTime }: Condition): Fault {
  const pods = podsOf(model, node).filter((pod) => !isFinished(pod));
  const isLost = status === 'Unknown';
  const lacksNetwork = !isLost && /network|\bcni\b/i.test(message ?? '');
  const agents = lacksNetwork ? pods.filter(isNetworkAgent) : [];
  const isIdle = pods.every((pod) =>
    !pod.owner ? !!pod.annotations['kubernetes.io/config.mirror'] : DAEMON_SET.is(pod.owner),
  );
  const isDrained =
    node.spec.unschedulable || node.deletionTimestamp || node.spec.taints?.some(({ key }) => LEAVING_TAINTS.test(key));
  const isJoining = !isLost && (lacksNetwork || /initiali[sz]|may not have completed/.test(message ?? ''));

  let level: Fault['level'] = 'error';
  if (isIdle && isDrained) level = after(model, node, lastTransitionTime, GRACE_MS.verySlow, 'warning');
  else if (isIdle && isJoining) level = after(model, node, node.creationTimestamp, GRACE_MS.slow);
  return {
    id: `${node.key}#down`,
    level,
    isSymptom: agents.length > 0,
    waitsOn: agents,
    victims: pods.filter((pod) => !agents.includes(pod)),
    aside: { evidence: quote(node, message) },
    describe: () => ({
      title: isLost ? `Node ${node.name} stopped responding` : titled(`Node ${node.name} is not ready`, message),
      cause: node,
      evidence: quote(node, message ?? reason),
      nextSteps: isLost
        ? [
            'Check the machine, its network and its kubelet. What its pods report is frozen, even if they read as running.',
            'If it is off for good, delete the Node. Pods of StatefulSets are not replaced until then.',
          ]
        : [
            lacksNetwork
              ? 'Look at the CNI pod on this node.'
              : "Read the kubelet's and the container runtime's logs on the node.",
          ],
    }),
  };
}
