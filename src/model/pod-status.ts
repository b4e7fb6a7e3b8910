import type { ContainerStatus, Pod } from './kinds.ts';
import { conditionOf, isTrue, type Ref } from './resource.ts';

/** The STATUS, READY and RESTARTS columns of `kubectl get pods`. */
export interface PodColumns {
  status: string;
  ready: number;
  total: number;
  restarts: number;
}

type Terminated = NonNullable<NonNullable<ContainerStatus['state']>['terminated']>;

const endingOf = ({ reason, signal, exitCode }: Terminated): string =>
  reason || (signal ? `Signal:${signal}` : `ExitCode:${exitCode}`);

export const isFinished = (pod: Pod): boolean => pod.status.phase === 'Succeeded' || pod.status.phase === 'Failed';

export const containerStatusesOf = (pod: Pick<Pod, 'status'>): ContainerStatus[] => [
  ...(pod.status.initContainerStatuses ?? []),
  ...(pod.status.containerStatuses ?? []),
];

/** Anything but a pod that is ready and has never restarted. */
export const isTroubled = (pod: Pick<Pod, 'status'>): boolean =>
  !isTrue(pod, 'Ready') || containerStatusesOf(pod).some((status) => status.restartCount > 0);

export function podColumns(pod: Pod): PodColumns {
  const initContainers = pod.spec.initContainers ?? [];
  const sidecars = new Set(initContainers.filter((init) => init.restartPolicy === 'Always').map((init) => init.name));
  const isGated = conditionOf(pod, 'PodScheduled')?.reason === 'SchedulingGated';
  const columns = {
    status: isGated ? 'SchedulingGated' : pod.status.reason || pod.status.phase || 'Pending',
    ready: 0,
    total: (pod.spec.containers?.length ?? 0) + sidecars.size,
    restarts: 0,
  };

  let sidecarRestarts = 0;
  let isInitializing = false;
  for (const [index, { name, state, started, ready, restartCount }] of (
    pod.status.initContainerStatuses ?? []
  ).entries()) {
    columns.restarts += restartCount;
    if (sidecars.has(name)) sidecarRestarts += restartCount;
    if (state?.terminated?.exitCode === 0) continue;
    if (sidecars.has(name) && started) {
      if (ready) columns.ready++;
      continue;
    }
    const waiting = state?.waiting?.reason === 'PodInitializing' ? undefined : state?.waiting?.reason;
    columns.status = `Init:${state?.terminated ? endingOf(state.terminated) : waiting || `${index}/${initContainers.length}`}`;
    isInitializing = true;
    break;
  }

  if (!isInitializing || isTrue(pod, 'Initialized')) {
    columns.restarts = sidecarRestarts;
    addContainers(pod, columns);
  }
  if (pod.deletionTimestamp && pod.status.reason === 'NodeLost') columns.status = 'Unknown';
  else if (pod.deletionTimestamp && !isFinished(pod)) columns.status = 'Terminating';
  return columns;
}

function addContainers(pod: Pod, columns: PodColumns): void {
  let isRunning = false;
  let failure: string | undefined;
  // Backwards, so that the first container with something to report has the last word.
  for (const { state, ready, restartCount } of (pod.status.containerStatuses ?? []).toReversed()) {
    columns.restarts += restartCount;
    if (state?.waiting?.reason) columns.status = state.waiting.reason;
    else if (state?.terminated) {
      columns.status = endingOf(state.terminated);
      if (state.terminated.exitCode !== 0) failure = columns.status;
    } else if (ready && state?.running) {
      isRunning = true;
      columns.ready++;
    }
  }
  if (columns.status !== 'Completed') return;
  if (isRunning && isTrue(pod, 'Ready')) columns.status = 'Running';
  else columns.status = failure ?? (isRunning ? 'NotReady' : 'Completed');
}

const HARMLESS_WAITS = new Set(['ContainerCreating', 'PodInitializing']);

/** Waiting on an error, ended badly, or running unready after an end. */
export function isContainerFailing({ state, lastState, ready }: ContainerStatus): boolean {
  if (state?.waiting) return !!state.waiting.reason && !HARMLESS_WAITS.has(state.waiting.reason);
  if (state?.terminated) return state.terminated.exitCode !== 0;
  return !ready && !!lastState?.terminated && lastState.terminated.exitCode !== 0;
}

/** The container to look at in a failing pod, init containers included. */
export const failingContainerOf = (pod: Pod): ContainerStatus | undefined =>
  containerStatusesOf(pod).find(isContainerFailing);

export const volumeClaimsOf = ({ context, namespace, name: pod, spec }: Pod): Ref[] =>
  (spec.volumes ?? []).flatMap((volume) => {
    const name = volume.ephemeral ? `${pod}-${volume.name}` : volume.persistentVolumeClaim?.claimName;
    return name ? { context, group: '', kind: 'PersistentVolumeClaim', namespace, name } : [];
  });

/** The container that kubectl would take. */
export function defaultContainerOf(pod: Pod): string | undefined {
  const named = pod.annotations['kubectl.kubernetes.io/default-container'];
  const all = [...(pod.spec.containers ?? []), ...(pod.spec.initContainers ?? [])];
  return (all.find((container) => container.name === named) ?? all[0])?.name;
}
