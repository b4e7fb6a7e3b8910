// The extension host has one thread. Long loops share one slice of each turn of the event loop.
import { setImmediate as nextTurn } from 'node:timers/promises';

const SLICE_MS = 5;
/** A loop lets the others have a go this often, so that a watch keeps up beside it. */
const STINT_MS = 0.5;
const BATCH_SIZE = 100;

let slice: { endsAt: number; next: Promise<void> } | undefined;

function hasTime(): boolean {
  slice ??= { endsAt: performance.now() + SLICE_MS, next: nextTurn().then(() => (slice = undefined)) };
  return performance.now() < slice.endsAt;
}

/** Does a small piece of work in the first slice that has time for it, though never before it returns. */
export async function paced<T>(work: () => T): Promise<T> {
  await Promise.resolve();
  while (!hasTime()) await slice?.next;
  return work();
}

/** As a plain loop, but the event loop turns between slices of it. */
export async function pacedEach<T>(items: Iterable<T>, work: (item: T) => void, signal?: AbortSignal): Promise<void> {
  const iterator = items[Symbol.iterator]();
  for (let next = iterator.next(); !next.done;) {
    await paced(() => {
      signal?.throwIfAborted();
      const endsAt = performance.now() + STINT_MS;
      while (!next.done) {
        work(next.value);
        next = iterator.next();
        if (performance.now() > endsAt) return;
      }
    });
  }
}

export async function pacedFlatMap<T, R>(items: Iterable<T>, work: (item: T) => R | R[]): Promise<R[]> {
  const results: (R | R[])[] = [];
  await pacedEach(items, (item) => results.push(work(item)));
  return results.flat() as R[];
}

/** As `Promise.all` over `map`, but starts only a batch at a time, as what follows each start is not paced. */
export async function pacedAll<T, R>(items: T[], work: (item: T) => Promise<R>): Promise<R[]> {
  const results: R[] = [];
  for (let from = 0; from < items.length; from += BATCH_SIZE) {
    results.push(...(await paced(() => Promise.all(items.slice(from, from + BATCH_SIZE).map(work)))));
  }
  return results;
}
