import { containerStatusOf, lastEndedRunOf } from '../../cluster/log-runs.ts';
import type { Pod } from '../../model/kinds.ts';
import { failingContainerOf, isContainerFailing } from '../../model/pod-status.ts';

/** A container without a readiness probe looks healthy between its crashes. */
const RECENT_CRASH_MS = 60_000;

export const containerNamesOf = ({ spec }: Pod): string[] =>
  [...(spec.initContainers ?? []), ...(spec.containers ?? []), ...(spec.ephemeralContainers ?? [])].map(
    ({ name }) => name,
  );

export function isCrashing(pod: Pod, container: string, nowMs: number): boolean {
  const ended = lastEndedRunOf(pod, container)?.ended;
  const status = containerStatusOf(pod, container);
  if (!ended || !status) return false;
  const isRecent = nowMs - Date.parse(ended.finishedAt ?? '') < RECENT_CRASH_MS;
  return isContainerFailing(status) || (ended.exitCode !== 0 && isRecent);
}

/** The container whose log explains a failing pod, init containers included. */
export const suspectContainerOf = (pod: Pod, nowMs: number): string | undefined =>
  failingContainerOf(pod)?.name ?? containerNamesOf(pod).find((name) => isCrashing(pod, name, nowMs));

export function assertHasContainer(subject: string, pods: Pod[], container: string): void {
  const names = [...new Set(pods.flatMap(containerNamesOf))];
  if (!names.includes(container))
    throw new Error(`${subject} has no container "${container}", only ${names.join(', ')}.`);
}

/** `waiting to start: ImagePullBackOff (Back-off pulling image…)` */
export function whyNotStarted(pod: Pod, container: string): string {
  const waiting = containerStatusOf(pod, container)?.state?.waiting;
  const blocker = pod.status.conditions?.find(({ type, status }) => type === 'PodScheduled' && status === 'False');
  const { reason = pod.status.phase ?? 'Pending', message } = waiting ?? blocker ?? pod.status;
  return `not started: ${reason}${message ? ` (${message})` : ''}`;
}
