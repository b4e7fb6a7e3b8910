// The runs of a container whose logs a kubelet can have, and how to ask for each.
import { isNoSuchRun } from '../kube/streams/log.ts';
import type { ContainerStatus, Pod } from '../model/kinds.ts';
import { containerStatusesOf } from '../model/pod-status.ts';

export interface Run {
  id: string;
  /** How many restarts came before it. */
  number: number;
  startedAt?: string;
  ended?: NonNullable<ContainerStatus['state']>['terminated'];
  /** The values of the request's `previous` that may lead to it, likeliest first. */
  previous: boolean[];
}

export const containerStatusOf = (pod: Pod, container: string): ContainerStatus | undefined =>
  [...containerStatusesOf(pod), ...(pod.status.ephemeralContainerStatuses ?? [])].find(
    ({ name }) => name === container,
  );

/** Oldest first; at most two. */
export function runsOf(pod: Pod, container: string): Run[] {
  const { state, lastState, restartCount = 0, containerID } = containerStatusOf(pod, container) ?? {};
  const endedRun = (ended: NonNullable<Run['ended']>, number: number, previous: boolean[]): Run => {
    return { id: ended.containerID ?? `#${number}`, number, startedAt: ended.startedAt, ended, previous };
  };
  const before = lastState?.terminated;
  // Until the container runs again, the plain request has the ended run, and `previous` may have nothing.
  if (!state?.running && !state?.terminated) return before ? [endedRun(before, restartCount, [false, true])] : [];
  const latest = state.terminated
    ? endedRun(state.terminated, restartCount, [false, true])
    : {
        id: containerID ?? `#${restartCount}`,
        number: restartCount,
        startedAt: state.running?.startedAt,
        previous: [false],
      };
  return before && before.containerID !== latest.id ? [endedRun(before, restartCount - 1, [true]), latest] : [latest];
}

export const lastEndedRunOf = (pod: Pod, container: string): Run | undefined =>
  runsOf(pod, container).findLast(({ ended }) => ended);

/** Calls `read` with each way to ask for the run, until the kubelet has one. */
export async function readRun<T>(run: Run, read: (previous: boolean) => Promise<T>): Promise<T> {
  const [first = false, second] = run.previous;
  try {
    return await read(first);
  } catch (error) {
    if (second === undefined || !isNoSuchRun(error)) throw error;
    return await read(second);
  }
}
