// Waits for a container that we added, and says in the kubelet's words why it does not start.
import type { LiveCluster } from '../../cluster/live-cluster.ts';
import type { WatchOptions } from '../../kube/api.ts';
import { isForbidden } from '../../kube/errors.ts';
import { eventFields } from '../../model/events.ts';
import { EVENT, POD, type Pod } from '../../model/kinds.ts';
import { isContainerFailing, isFinished } from '../../model/pod-status.ts';
import { shallowRef, until } from '../../model/reactive.ts';
import type { Kind, RawObject } from '../../model/resource.ts';
import { trim } from '../../model/trim.ts';
import { isRunning, whyOutOfReach } from './containers.ts';
import { refuseIf } from './failure.ts';

export const START_DEADLINE_MS = 5 * 60_000;
/** A container's status tells of the first of these late, and of the others never. */
const FATAL_EVENTS = new Set(['Failed', 'FailedCreatePodSandBox', 'FailedCreatePodContainer']);

export interface Progress {
  signal: AbortSignal;
  report(message: string): void;
}

/** The kubelet refused the pod, as the node is full or under pressure. It would admit a critical one. */
export class NoRoomError extends Error {}

/** Another image, or a mirror of this one, would help. */
export class ImageError extends Error {}

/** Calls `attach` once the container runs. It has watches of its own, since the model may not cover the pod's namespace. */
export async function onceStarted<T extends object>(
  cluster: LiveCluster,
  written: RawObject,
  container: string,
  progress: Progress,
  attach: () => Promise<T>,
): Promise<T> {
  const { name, namespace, uid } = written.metadata;
  const podOf = (object: RawObject) => trim(object, cluster.name) as Pod;
  const pod = shallowRef(podOf(written));
  const isAnnounced = shallowRef(false);
  const obstacle = shallowRef<Error>();
  const fail = (words: string) => (obstacle.value ??= errorFor(words));
  let lastSaid = 'the kubelet has said nothing of it';
  const done = new AbortController();
  const signal = AbortSignal.any([progress.signal, cluster.signal, done.signal]);
  const ignore = () => {};
  const watch = (kind: Kind, fieldSelector: string, handlers: Partial<WatchOptions<RawObject>>) =>
    cluster.client.watch<RawObject>({
      ...{ type: cluster.typeOf(kind), namespace, fieldSelector, signal },
      ...{ onObjects: ignore, onDeleted: ignore, onListStart: ignore, onListEnd: ignore, onTrouble: ignore },
      ...handlers,
    });

  let isListed = false;
  const onGone = () => fail(`something deleted the pod before it had started (last seen: ${lastSaid})`);
  const onPod = (object: RawObject) => {
    if (object.metadata.uid !== uid) return;
    isListed = true;
    // The first fault is the cause; a back-off or a deletion follows from it.
    if (!faultOf(pod.value, container)) pod.value = podOf(object);
  };
  watch(POD, `metadata.name=${name}`, {
    onListStart: () => (isListed = false),
    onObjects: (objects) => objects.forEach(onPod),
    onListEnd: () => isListed || onGone(),
    onDeleted: onGone,
    onTrouble(error) {
      if (error && isForbidden(error)) fail(error.message);
      else if (error) progress.report((lastSaid = error.message));
    },
  });
  const isNewPod = pod.value.spec.containers?.some((one) => one.name === container);
  watch(EVENT, `involvedObject.uid=${uid}`, {
    onObjects(events) {
      for (const { about, reason, message } of events.map(eventFields)) {
        const isAbout = about.fieldPath?.includes(`{${container}}`);
        if (!isNewPod && !isAbout) continue;
        progress.report((lastSaid = message));
        if (FATAL_EVENTS.has(reason)) fail(message);
        if (reason === 'Started' && isAbout) isAnnounced.value = true;
      }
    },
  });

  const onLate = () => fail(`it did not start in ${START_DEADLINE_MS / 60_000} minutes (${lastSaid})`);
  const deadline = setTimeout(onLate, START_DEADLINE_MS);
  const untilRunningOr = (isEnough: () => boolean) =>
    until(() => {
      const fault = faultOf(pod.value, container) ?? obstacle.value;
      if (fault) throw fault;
      refuseIf(whyOutOfReach(cluster.model, pod.value));
      return isRunning(pod.value, container) || isEnough();
    }, signal);
  try {
    // The status follows the event by up to a second. But if the container has ended since, only the status says why.
    await untilRunningOr(() => isAnnounced.value);
    const early = !isRunning(pod.value, container) && (await attach().catch(ignore));
    if (early) return early;
    await untilRunningOr(() => false);
    return await attach();
  } finally {
    clearTimeout(deadline);
    done.abort();
  }
}

function faultOf(pod: Pod, container: string): Error | undefined {
  const { reason = '', message, containerStatuses = [], ephemeralContainerStatuses = [] } = pod.status;
  if (isFinished(pod) && message) {
    const Fault = /^(OutOf|Evicted)/.test(reason) ? NoRoomError : Error;
    return new Fault(`the kubelet refused the pod (${reason}): ${message}`);
  }
  const status = [...containerStatuses, ...ephemeralContainerStatuses].find(({ name }) => name === container);
  const { waiting, terminated } = status?.state ?? {};
  if (terminated) {
    const words = terminated.message ?? `exit code ${terminated.exitCode}`;
    return new Error(`its container ended at once (${terminated.reason}): ${words}`);
  }
  if (!status || !isContainerFailing(status)) return undefined;
  return errorFor(`${waiting?.reason}: ${waiting?.message}`);
}

const errorFor = (words: string): Error =>
  /^\w*Image\w*:|^Failed to \w+ image/.test(words) ? new ImageError(words) : new Error(words);
