// A log has no resume token. Its lines have times to the nanosecond, and a request can start at a whole second.
import type { KubeClient } from '../api.ts';
import { LineSplitter } from './log-lines.ts';
import { assertIsLog, isNoSuchRun, type LogQuery, type LogSource, openLog } from './log.ts';

export interface LogSink {
  onOpen(): void;
  onLine(text: string, timeMs: number): void;
  /** The last line that was read is no longer in the log, so some after it may be gone too. */
  onGap(): void;
}

const STAMP = /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:\d\d)(?: |$)/;
const SECOND_CHARACTERS = '2000-01-01T00:00:00'.length;
/** The kubelet of a dead node never answers. */
const OPEN_DEADLINE_MS = 15_000;

/** Reads one container's log, through any number of requests and runs, and passes each line on once. */
export class LogReader {
  /** The last line that was passed on, and how many in a row had its stamp. */
  private last = { stamp: '', count: 0 };
  private newest = { secondMs: 0, fraction: 0 };
  private second = { text: '', ms: 0 };
  /** The last line belongs to the run that is being read. */
  private isMidRun = false;

  constructor(
    private readonly client: () => KubeClient,
    private readonly source: LogSource,
    private readonly sink: LogSink,
  ) {}

  endRun(): void {
    this.isMidRun = false;
  }

  /** `tailLines` counts only until the run has yielded a line. Without `follow` the run is taken to have ended. */
  async read(query: Pick<LogQuery, 'previous' | 'follow' | 'tailLines'>, signal: AbortSignal): Promise<void> {
    if (await this.request(query, signal)) return;
    // A request binds to whichever run is current, so the container may have restarted before we were told.
    const isRestart =
      !query.previous &&
      (await this.request({ previous: true }, signal).catch((error: unknown) => {
        if (isNoSuchRun(error)) return false;
        throw error;
      }));
    if (!isRestart) this.sink.onGap();
    this.endRun();
    await this.request({ ...query, tailLines: undefined }, signal);
  }

  /** False, with nothing passed on, if the log has new lines but not the last one that was read. */
  private async request(query: LogQuery, signal: AbortSignal): Promise<boolean> {
    const stream = await this.open(query, signal);
    const anchor = { ...this.last };
    let isSeeking = anchor.count > 0;
    let hasLostPlace = false;
    let lineCount = 0;
    const take = (line: string) => {
      const [stamp, fractionText, zone = ''] = STAMP.exec(line) ?? [];
      const isFirst = lineCount++ === 0;
      if (hasLostPlace) return;
      // Only the kubelet's own complaints come without a time.
      if (!stamp) {
        assertIsLog(line);
        // A resumed log can start inside a long line, of which only the first piece has a time.
        if (isFirst && isSeeking) return;
        throw new Error(line);
      }
      const [secondMs, fraction] = [this.secondOf(line, zone), Number(fractionText ?? 0)];
      const isNewest = (secondMs - this.newest.secondMs || fraction - this.newest.fraction) > 0;
      if (isSeeking) {
        if (stamp === anchor.stamp) isSeeking = --anchor.count > 0;
        if (!isNewest) return;
        hasLostPlace = this.isMidRun;
        if (hasLostPlace) return;
        isSeeking = false;
      }
      if (isNewest) this.newest = { secondMs, fraction };
      this.last = { stamp, count: stamp === this.last.stamp ? this.last.count + 1 : 1 };
      this.isMidRun = true;
      this.sink.onLine(line.slice(stamp.length), secondMs + fraction * 1000);
    };
    const lines = new LineSplitter(take);
    for await (const chunk of stream.setEncoding('utf8')) {
      lines.push(chunk as string);
      if (hasLostPlace) return false;
    }
    // A followed stream can end cleanly in the middle of a line, which the next request then brings whole.
    const rest = lines.take();
    if (rest && !query.follow) take(rest);
    return !hasLostPlace;
  }

  private async open(query: LogQuery, signal: AbortSignal) {
    // A second early, since stdout and stderr are stamped apart and can be slightly out of order.
    const sinceTime = this.last.count > 0 ? new Date(this.newest.secondMs - 1000).toISOString() : undefined;
    const tailLines = this.isMidRun ? undefined : query.tailLines;
    const late = new AbortController();
    const deadline = setTimeout(() => late.abort(new Error('its node does not answer')), OPEN_DEADLINE_MS);
    const whole = { ...query, timestamps: true, sinceTime, tailLines };
    const stop = AbortSignal.any([signal, late.signal]);
    const stream = await openLog(this.client(), this.source, whole, stop).finally(() => clearTimeout(deadline));
    this.sink.onOpen();
    return stream;
  }

  private secondOf(line: string, zone: string): number {
    const text = line.slice(0, SECOND_CHARACTERS) + zone;
    if (text !== this.second.text) this.second = { text, ms: Date.parse(text) };
    return this.second.ms;
  }
}
