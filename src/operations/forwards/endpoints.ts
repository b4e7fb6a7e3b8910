import type { PodPort } from '../../kube/streams/port-forward.ts';
import { POD, type Pod, SERVICE } from '../../model/kinds.ts';
import type { Model } from '../../model/model.ts';
import { podsOf } from '../../model/ownership.ts';
import { type RankedPod, rankPods, whyNoPod } from '../../model/pod-choice.ts';
import { describe, isKind, type Ref } from '../../model/resource.ts';
import { declares, podPortOf, type Port, portIn } from './ports.ts';

export interface Endpoint extends PodPort {
  node?: string;
}

export interface Route {
  /** Where a new connection may go, best first. */
  endpoints: Endpoint[];
  /** Why there are none, as a sentence. */
  whyNone?: string;
  /** What is amiss with a pod that is used all the same, since the user named it. */
  caveat?: string;
}

/** Reactive. */
export function routeOf(model: Model, target: Ref, port: Port): Route {
  const none = (why: string): Route => ({ endpoints: [], whyNone: `${describe(target)} in ${target.context} ${why}.` });
  const object = model.need(target);
  const isNamedPod = isKind(target, POD);
  if (model.isMissing(target)) return none('does not exist');
  if (SERVICE.is(object) && !object.spec.selector) return none('selects no pods. Forward to a pod or workload instead');
  // Forwarding to a pod takes no right to list pods.
  if (isNamedPod && !object && typeof port === 'number')
    return { endpoints: [{ namespace: target.namespace, pod: target.name, port }] };
  const podPort = podPortOf(model, target, port);
  if (podPort === undefined) return none(object ? `has no TCP port ${port}` : "can't be read");

  const pods = podsOf(model, target);
  const hasPort = portTest(pods, podPort, isKind(target, SERVICE));
  const ranked = rankPods(model, pods, 'serve').map((one): RankedPod => {
    if (!hasPort(one.pod)) return { ...one, eligible: false, reason: `has no port ${podPort}` };
    return isNamedPod ? { ...one, eligible: one.pod.status.phase === 'Running' } : one;
  });
  const usable = ranked.filter(({ eligible }) => eligible);
  if (!usable[0]) return { endpoints: [], whyNone: whyNoPod(model, target, ranked) };
  return {
    endpoints: usable.map(({ pod }) => ({
      namespace: pod.namespace,
      pod: pod.name,
      node: pod.spec.nodeName,
      port: portIn(pod, podPort) ?? 0,
    })),
    caveat: usable[0].reason === 'ready' ? undefined : usable[0].reason,
  };
}

/** An operator's workload can have pods of several sorts, of which only some serve a port. */
function portTest(pods: Pod[], port: Port, isService: boolean): (pod: Pod) => boolean {
  if (typeof port === 'string') return (pod) => portIn(pod, port) !== undefined;
  const sortOf = (pod: Pod) => pod.spec.containers?.[0]?.name;
  const serving = new Set(pods.filter((pod) => declares(pod, port)).map(sortOf));
  return (pod) => isService || serving.size === 0 || serving.has(sortOf(pod));
}
