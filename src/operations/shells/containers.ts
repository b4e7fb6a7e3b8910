// Which container of a pod to enter, and what stands in the way.
import type { ContainerStatus, Pod } from '../../model/kinds.ts';
import type { Model } from '../../model/model.ts';
import { nodeOf } from '../../model/ownership.ts';
import { containerStatusesOf, defaultContainerOf, isFinished, podColumns } from '../../model/pod-status.ts';
import { conditionOf, describe } from '../../model/resource.ts';

const statusesOf = (pod: Pod): ContainerStatus[] => [
  ...containerStatusesOf(pod),
  ...(pod.status.ephemeralContainerStatuses ?? []),
];

export const containerNamesOf = ({ spec }: Pod): string[] =>
  [spec.containers, spec.initContainers, spec.ephemeralContainers].flatMap((all = []) => all.map(({ name }) => name));

export const isRunning = (pod: Pod, container: string): boolean =>
  statusesOf(pod).some(({ name, state }) => name === container && state?.running);

export const runningContainersOf = (pod: Pod): string[] => containerNamesOf(pod).filter((name) => isRunning(pod, name));

/** The default container; while the pod is starting, the init container that is at work. */
export function usualContainerOf(pod: Pod): string {
  const usual = defaultContainerOf(pod) ?? '';
  if (isRunning(pod, usual)) return usual;
  const inits = pod.spec.initContainers ?? [];
  return inits.find(({ name, restartPolicy }) => !restartPolicy && isRunning(pod, name))?.name ?? usual;
}

export function whyAbsent(pod: Pod, container: string): string | undefined {
  const names = containerNamesOf(pod);
  return names.includes(container) ? undefined : `it has no container ${container}, only ${names.join(', ')}`;
}

export function whyNotRunning(pod: Pod, container: string): string | undefined {
  if (isRunning(pod, container)) return undefined;
  const { waiting, terminated } = statusesOf(pod).find(({ name }) => name === container)?.state ?? {};
  const state = waiting?.reason ?? terminated?.reason ?? podColumns(pod).status;
  return whyAbsent(pod, container) ?? `its container ${container} is not running (${state})`;
}

/** Why no process can be started in the pod, in any container. The API server would wait long for a dead kubelet. */
export function whyOutOfReach(model: Model, pod: Pod): string | undefined {
  if (isFinished(pod)) return `it has ended (${podColumns(pod).status})`;
  if (!pod.spec.nodeName) return 'it is not on a node yet';
  const node = nodeOf(model, pod);
  const isSilent = node && conditionOf(node, 'Ready')?.status === 'Unknown';
  return isSilent ? `its node ${node.name} is not ready, and its kubelet does not answer` : undefined;
}

export const isWindowsPod = (model: Model, pod: Pod): boolean =>
  (pod.spec.os?.name ?? nodeOf(model, pod)?.status.nodeInfo?.operatingSystem) === 'windows';

export const placeOf = (pod: Pod): string => `${describe(pod)} in ${pod.context}`;

/** How runc, crun and Windows say that a program is not in the image. */
export const isMissingProgram = (said: string): boolean =>
  /executable file.* not found|exec.*no such file or directory|cannot find the file specified/i.test(said);
