// Keeps one list-and-watch going through every fault, and says when its data can't be trusted.
import type { Log, WatchOptions } from '../api.ts';
import { ApiError, ConnectionError, isForbidden, isGone, isNotFound, messageOf, SignInError } from '../errors.ts';
import { lostConnection, SilenceError } from '../net/failures.ts';
import type { Requester } from '../requester.ts';
import { backoffMs, type Timing } from '../timing.ts';
import { Feed, type RawObject } from './feed.ts';

/** A server that has just started answers 403 and 404 until it has read its roles and CRDs. */
const REFUSALS_DOUBTED_AFTER_OUTAGE = 4;

const isRefusal = (error: unknown) => isForbidden(error) || isNotFound(error);
const canResumeAfter = (error: unknown) =>
  error instanceof ConnectionError || (error instanceof ApiError && error.code === 429);

export class Watcher {
  private readonly feed: Feed;
  private isStopped = false;
  private attempt?: AbortController;
  private waiting?: { after: Error; end: () => void };
  private failures = 0;
  private refusalsToDoubt = 0;
  private hasOpened = false;
  private isPaged = true;
  private trouble?: Error;
  /** The consumer may have taken a list or a retry for the end of the trouble, so it must hear of it again. */
  private mustRepeat = false;
  private grace?: { dueAt: number; timer: NodeJS.Timeout };

  constructor(
    private readonly options: WatchOptions<RawObject>,
    private readonly requester: Requester,
    private readonly log: Log,
    private readonly timing: Timing,
  ) {
    // Chunks that were read before the stop must not reach the consumer after it.
    const unlessStopped =
      <A extends unknown[]>(deliver: (...values: A) => void) =>
      (...values: A) => {
        this.attempt?.signal.throwIfAborted();
        deliver(...values);
      };
    const consumer = {
      onObjects: unlessStopped((objects: RawObject[]) => options.onObjects(objects)),
      onDeleted: unlessStopped((object: RawObject) => options.onDeleted(object)),
      onListStart: unlessStopped(() => {
        this.mustRepeat = true;
        options.onListStart();
      }),
      onListEnd: unlessStopped(() => options.onListEnd()),
    };
    this.feed = new Feed({ ...options, ...consumer }, requester, timing);
  }

  async run(): Promise<void> {
    while (!this.isStopped) {
      const attempt = (this.attempt = new AbortController());
      try {
        await this.listAndWatch(attempt.signal);
      } catch (error) {
        if (this.isStopped) return;
        attempt.abort();
        await this.recover(error instanceof Error ? error : new Error(String(error)));
      }
    }
  }

  /** Ends a wait that began with such an error. */
  wake(after: new (message: string) => Error): void {
    if (!(this.waiting?.after instanceof after)) return;
    this.failures = 0;
    this.waiting.end();
  }

  /** The user asked, and wants to hear how it went. */
  retryNow(): void {
    this.mustRepeat = true;
    this.wake(Error);
  }

  stop(): void {
    this.isStopped = true;
    clearTimeout(this.grace?.timer);
    this.attempt?.abort();
    this.waiting?.end();
  }

  private async listAndWatch(signal: AbortSignal): Promise<void> {
    // A resumed watch never says when it has caught up. Only a list proves that stale data is current again.
    const isListing = this.trouble !== undefined || this.feed.resourceVersion === undefined;
    if (isListing) await this.list(signal);
    let openedAt = Infinity;
    try {
      await this.feed.watch(signal, () => {
        openedAt = performance.now();
        if (this.trouble && !isListing) throw this.trouble;
        this.hasOpened = true;
        this.refusalsToDoubt = 0;
        this.report(undefined);
      });
    } finally {
      if (performance.now() - openedAt >= this.timing.steadyWatchMs) this.failures = 0;
    }
    if (performance.now() - openedAt < this.timing.shortWatchMs) {
      throw lostConnection(this.requester.config, new Error('the server ended the watch at once'));
    }
    // Opening the next one may wait for minutes on a sign-in.
    const waiting = new ConnectionError(`Waiting for context "${this.requester.config.name}" to sign in or answer.`);
    this.reportUnlessOpenIn(this.timing.reopenMs, waiting);
  }

  private async list(signal: AbortSignal): Promise<void> {
    this.feed.resourceVersion = undefined;
    try {
      await this.feed.list(signal, this.isPaged);
      this.isPaged = true;
    } catch (error) {
      // The continue token expired, and on so slow a link the next one would too.
      if (isGone(error)) this.isPaged = false;
      throw error;
    }
  }

  private async recover(error: Error): Promise<void> {
    const { type, namespace } = this.options;
    const level = error.message === this.trouble?.message || isGone(error) ? 'debug' : 'warn';
    const reason = error instanceof SignInError ? 'not signed in' : error.message;
    this.log[level](
      `${this.requester.config.name}: watching ${type.plural}${namespace ? ` in ${namespace}` : ''}: ${reason}`,
    );

    const isDoubted = isRefusal(error) && this.refusalsToDoubt-- > 0;
    if (error instanceof ConnectionError) this.refusalsToDoubt = REFUSALS_DOUBTED_AFTER_OUTAGE;
    const isParked = (isRefusal(error) && !isDoubted) || error instanceof SignInError;
    if (!canResumeAfter(error)) this.feed.resourceVersion = undefined;

    if (isDoubted) {
      // The outage before it stands as the trouble.
    } else if (isParked || this.trouble || error instanceof SilenceError || !(this.hasOpened || isGone(error))) {
      this.report(error);
    } else {
      this.reportUnlessOpenIn(this.timing.graceMs, error);
    }
    if (!this.isStopped) await this.wait(error, isParked ? undefined : backoffMs(this.failures++, this.timing));
  }

  private wait(after: Error, ms: number | undefined): Promise<void> {
    return new Promise((resolve) => {
      const end = () => {
        clearTimeout(timer);
        this.waiting = undefined;
        resolve();
      };
      const timer = ms === undefined ? undefined : setTimeout(end, ms);
      this.waiting = { after, end };
    });
  }

  /** The earliest deadline holds, and the latest error is the one reported. */
  private reportUnlessOpenIn(ms: number, error: Error): void {
    const dueAt = Math.min(this.grace?.dueAt ?? Infinity, performance.now() + ms);
    clearTimeout(this.grace?.timer);
    if (this.isStopped) return;
    this.grace = { dueAt, timer: setTimeout(() => this.report(error), Math.max(dueAt - performance.now(), 0)) };
  }

  private report(trouble: Error | undefined): void {
    clearTimeout(this.grace?.timer);
    this.grace = undefined;
    const isKnown = trouble?.message === this.trouble?.message && !(trouble && this.mustRepeat);
    this.mustRepeat = false;
    if (this.isStopped || isKnown) return;
    this.trouble = trouble;
    try {
      this.options.onTrouble(trouble);
    } catch (error) {
      this.log.error(`${this.requester.config.name}: ${messageOf(error)}`);
    }
  }
}
