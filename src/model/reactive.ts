// Code that reads the model is run again when, and only when, something it read changes.
import {
  pauseTracking,
  ReactiveEffect,
  resetTracking,
  track,
  TrackOpTypes,
  trigger,
  TriggerOpTypes,
} from '@vue/reactivity';

export { computed, type ComputedRef, shallowReactive, shallowRef } from '@vue/reactivity';

const SLICE_MS = 5;

/** Pending work runs in this order, so that a view never shows a change without its diagnosis. */
const STAGES = ['faults', 'findings', 'views', 'paint'] as const;
export type Stage = (typeof STAGES)[number];

const queues = STAGES.map(() => new Set<() => void>());
let isDrainScheduled = false;
let reportError = (error: unknown): void => {
  throw error;
};

/** Where errors of scheduled work go. Without a handler they are thrown. */
export function onScheduledError(handler: (error: unknown) => void): void {
  reportError = handler;
}

/** Runs `job` soon, and once however often it is scheduled meanwhile. */
export function schedule(job: () => void, stage: Stage): void {
  queues[STAGES.indexOf(stage)]?.add(job);
  drainSoon();
}

function drainSoon(): void {
  if (isDrainScheduled) return;
  isDrainScheduled = true;
  setImmediate(() => {
    isDrainScheduled = false;
    drain(performance.now() + SLICE_MS);
  });
}

/** Runs pending work until none is left, or until the deadline, after which the rest follows in a later turn. */
export function drain(deadline = Infinity): void {
  for (let queue; (queue = queues.find((jobs) => jobs.size > 0));) {
    for (const job of queue) {
      if (performance.now() > deadline) return drainSoon();
      queue.delete(job);
      try {
        job();
      } catch (error) {
        reportError(error);
      }
      if (queues.find((jobs) => jobs.size > 0) !== queue) break;
    }
  }
}

/** Keyed change signals: whoever called `read(key)` runs again after `changed(key)`. */
export class Changes {
  read(key = ''): void {
    track(this, TrackOpTypes.GET, key);
  }

  changed(key = ''): void {
    trigger(this, TriggerOpTypes.SET, key);
  }

  changedAll(): void {
    trigger(this, TriggerOpTypes.CLEAR);
  }
}

/** Those of the reaction that is running. */
let currentCleanups: (() => void)[] | undefined;

export class Reaction {
  private readonly cleanups: (() => void)[] = [];
  private readonly effect: ReactiveEffect<void>;
  private isDisposed = false;
  private isCalledFor = false;

  constructor(
    body: () => void,
    private readonly stage: Stage,
  ) {
    this.effect = new ReactiveEffect(body);
    this.effect.scheduler = () => this.wake();
  }

  readonly run = (): void => {
    if (this.isDisposed) return;
    this.isCalledFor = false;
    this.cleanUp();
    const outer = currentCleanups;
    currentCleanups = this.cleanups;
    try {
      this.effect.run();
    } finally {
      currentCleanups = outer;
      if (this.isDisposed) this.cleanUp();
    }
  };

  runSoon(): void {
    this.isCalledFor = true;
    this.wake();
  }

  dispose(): void {
    this.isDisposed = true;
    this.effect.stop();
    this.cleanUp();
  }

  /** A computed value that it read may turn out to be the same as before. */
  readonly runIfDue = (): void => {
    if (this.isCalledFor || this.effect.dirty) this.run();
  };

  protected wake(): void {
    schedule(this.runIfDue, this.stage);
  }

  private cleanUp(): void {
    if (this.cleanups.length > 0) untracked(() => this.cleanups.splice(0).forEach((cleanup) => cleanup()));
  }
}

/** Runs `body` now, and again after each change to what it last read. */
export function react(body: () => void, stage: Stage = 'views'): Reaction {
  const reaction = new Reaction(body, stage);
  reaction.run();
  return reaction;
}

/** Inside a reaction, calls `cleanup` before its next run or its end. Elsewhere it calls it at once. */
export function whileReacting(cleanup: () => void): void {
  if (currentCleanups) currentCleanups.push(cleanup);
  else cleanup();
}

export function untracked<T>(read: () => T): T {
  pauseTracking();
  try {
    return read();
  } finally {
    resetTracking();
  }
}

/** Resolves with the first truthy result of `probe`, or rejects with what it throws or with the signal's reason. */
export async function until<T>(probe: () => T | undefined | false, signal?: AbortSignal): Promise<T> {
  signal?.throwIfAborted();
  const { promise, resolve, reject } = Promise.withResolvers<T>();
  const abort = () => reject(signal?.reason);
  const reaction = react(() => {
    try {
      const result = probe();
      if (result) resolve(result);
    } catch (error) {
      reject(error);
    }
  });
  signal?.addEventListener('abort', abort);
  try {
    return await promise;
  } finally {
    reaction.dispose();
    signal?.removeEventListener('abort', abort);
  }
}

/** Resolves once the diagnosis has caught up with the changes made so far. */
export const caughtUp = (): Promise<void> => whenCaughtUp(() => {});

/** Calls `read` at a moment when the diagnosis agrees with the model. Many such calls are spread over slices. */
export const whenCaughtUp = <T>(read: () => T): Promise<T> =>
  new Promise((resolve) => schedule(() => resolve(new Promise<T>((done) => done(read()))), 'views'));
