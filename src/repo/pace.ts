// The extension host has one thread, so work is queued and run in slices with the event loop turning between them.
const SLICE_MS = 4;
const BATCH_SIZE = 100;

const queue: (() => void)[] = [];
let sliceEndsAt = 0;

const hasTime = () => performance.now() < sliceEndsAt;

function runSlice() {
  sliceEndsAt = performance.now() + SLICE_MS;
  let done = 0;
  do queue[done++]?.();
  while (done < queue.length && hasTime());
  queue.splice(0, done);
  if (queue.length) setImmediate(runSlice);
}

export function paced<T>(work: () => T): Promise<T> {
  return new Promise((resolve, reject: (error: Error) => void) => {
    if (!queue.length) setImmediate(runSlice);
    queue.push(() => {
      try {
        resolve(work());
      } catch (error) {
        reject(error as Error);
      }
    });
  });
}

export async function pacedFlatMap<T, R>(items: Iterable<T>, work: (item: T) => R | R[]): Promise<R[]> {
  const results: (R | R[])[] = [];
  const iterator = items[Symbol.iterator]();
  let next = iterator.next();
  while (!next.done) {
    await paced(() => {
      while (!next.done) {
        results.push(work(next.value));
        next = iterator.next();
        if (!hasTime()) return;
      }
    });
  }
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
