import { setImmediate } from 'node:timers/promises';

const SLICE_MS = 8;

/** As a plain loop, but the event loop turns between slices of it. */
export async function eachInSlices<T>(
  items: Iterable<T>,
  work: (item: T) => void,
  signal?: AbortSignal,
): Promise<void> {
  let endsAt = performance.now() + SLICE_MS;
  for (const item of items) {
    work(item);
    if (performance.now() < endsAt) continue;
    await setImmediate();
    signal?.throwIfAborted();
    endsAt = performance.now() + SLICE_MS;
  }
}
