import { setTimeout as sleep } from 'node:timers/promises';
import type { LiveCluster } from '../../cluster/live-cluster.ts';
import { readRun, type Run, runsOf } from '../../cluster/log-runs.ts';
import { isForbidden, isNotFound, messageOf } from '../../kube/errors.ts';
import { LogReader } from '../../kube/streams/log-reader.ts';
import { isNoSuchRun } from '../../kube/streams/log.ts';
import { backoffMs, DEFAULT_TIMING } from '../../kube/timing.ts';
import { counted } from '../../model/format.ts';
import { POD, type Pod } from '../../model/kinds.ts';
import { until } from '../../model/reactive.ts';
import type { Entry } from './buffer.ts';
import { whyNotStarted } from './containers.ts';

export interface FollowerHost {
  add(entry: Omit<Entry, 'mark'>): void;
  /** With why no lines can arrive, and without once they can. */
  onTrouble(why: string | undefined): void;
  /** Whatever there is to show at first is on its way. */
  onSettled(): void;
}

const RETRY_TIMING = { ...DEFAULT_TIMING, maxBackoffMs: 10_000 };
/** A stream may outlast its run by this much, and then counts as hung. */
const LAST_LINES_MS = 3000;

/** Follows one container of one pod through its restarts. It can be stopped and resumed. */
export class Follower {
  private readonly reader: LogReader;
  private readonly tails = new Map<string, number>();
  private done: Run[] = [];
  private current?: Run;
  private orderMs = 0;
  private lastWait?: string;
  /** The latest stream broke or hung before its end. */
  private isCutOff = false;

  /** `tailLines` applies to the runs that exist already. */
  constructor(
    private readonly cluster: LiveCluster,
    private readonly pod: Pod,
    private readonly container: string,
    private readonly host: FollowerHost,
    tailLines: number | undefined,
  ) {
    const runs = runsOf(pod, container);
    if (tailLines) {
      for (const { id } of runs) this.tails.set(id, tailLines);
      this.done = runs.slice(0, -1).filter(({ ended }) => ended?.exitCode === 0);
    }
    this.reader = new LogReader(
      () => cluster.client,
      { namespace: pod.namespace, pod: pod.name, container },
      {
        onOpen: () => {
          host.onTrouble(undefined);
          if (!this.current?.ended) host.onSettled();
        },
        onLine: (raw, timeMs) => host.add({ raw, timeMs, orderMs: (this.orderMs = Math.max(this.orderMs, timeMs)) }),
        onGap: () => this.note('Gap: the kubelet no longer has the lines that came next.', 'problem'),
      },
    );
  }

  /** Reactive. Undefined once the pod is gone. */
  private podNow(): Pod | undefined {
    const pod = this.cluster.model.get(this.pod);
    return POD.is(pod) && pod.uid === this.pod.uid ? pod : undefined;
  }

  /** Until the pod is gone or the signal aborts. */
  async follow(signal: AbortSignal): Promise<void> {
    try {
      for (let failures = 0; ;) {
        const run = await until(() => this.nextRun(), signal);
        if (run === 'gone') break;
        if (run.id !== this.current?.id) failures = 0;
        const startedAt = Date.now();
        if (await this.read(run, signal)) continue;
        if (Date.now() - startedAt > RETRY_TIMING.maxBackoffMs) failures = 0;
        const pause = AbortSignal.timeout(Math.round(backoffMs(failures++, RETRY_TIMING)));
        await until(() => !run.ended && this.isOver(run), AbortSignal.any([signal, pause])).catch(() => {});
      }
      if (this.isCutOff) this.note('Gap: the last lines went with the pod.', 'problem');
      this.note('The pod is gone.', 'info', Date.now());
    } catch (error) {
      if (!signal.aborted) this.host.onTrouble(messageOf(error));
    }
  }

  private nextRun(): Run | 'gone' | undefined {
    const pod = this.podNow();
    if (!pod) return 'gone';
    const runs = runsOf(pod, this.container);
    const run = runs.find(({ id }) => !this.done.some((done) => done.id === id));
    if (run) return run;
    const wait = runs.length === 0 ? whyNotStarted(pod, this.container) : undefined;
    if (wait && wait !== this.lastWait) this.note(`The container has ${wait}.`, 'info', Date.now());
    this.lastWait = wait;
    this.host.onSettled();
    return undefined;
  }

  private isOver(run: Run): boolean {
    const pod = this.podNow();
    return !pod || !runsOf(pod, this.container).some(({ id, ended }) => id === run.id && !ended);
  }

  /** True when the run has been read to its end. A followed run is read once more when it has ended. */
  private async read(run: Run, signal: AbortSignal): Promise<boolean> {
    if (run.id !== this.current?.id) this.begin(run);
    const attempt = new AbortController();
    const stop = AbortSignal.any([signal, attempt.signal]);
    if (!run.ended)
      until(() => this.isOver(run), stop)
        .then(() => sleep(LAST_LINES_MS, undefined, { signal: stop }))
        .then(() => attempt.abort())
        .catch(() => {});
    const query = { follow: !run.ended, tailLines: this.tails.get(run.id) };
    try {
      await readRun(run, (previous) => this.reader.read({ ...query, previous }, stop));
      this.isCutOff = false;
    } catch (error) {
      signal.throwIfAborted();
      this.isCutOff ||= !isNoSuchRun(error) && !isNotFound(error);
      if (!run.ended || !isNoSuchRun(error)) {
        // Otherwise the run or the pod has just ended, and the model will say so.
        if (!stop.aborted && !isNoSuchRun(error) && !isNotFound(error))
          this.host.onTrouble(isForbidden(error) ? messageOf(error) : `Not following, will retry: ${messageOf(error)}`);
        this.host.onSettled();
        return false;
      }
      this.note(`The kubelet no longer has run ${run.number + 1}: lines may be missing.`, 'problem');
    } finally {
      attempt.abort();
    }
    if (run.ended) this.end(run, run.ended);
    return !!run.ended;
  }

  private begin(run: Run): void {
    const missed = this.current ? run.number - this.current.number - 1 : 0;
    if (this.current && this.current.id !== this.done.at(-1)?.id)
      this.note(`Gap: the kubelet no longer has the end of run ${this.current.number + 1}.`, 'problem');
    if (missed > 0) this.note(`Gap: ${counted(missed, 'run')} came and went unread.`, 'problem');
    const tailLines = this.tails.get(run.id);
    const from = tailLines ? `, at most its last ${counted(tailLines, 'line')} so far` : '';
    this.reader.endRun();
    this.current = run;
    this.note(
      `Run ${run.number + 1} of ${this.container} in ${this.pod.name}${from}:`,
      'info',
      Date.parse(run.startedAt ?? ''),
    );
  }

  private end(run: Run, { exitCode, reason }: NonNullable<Run['ended']>): void {
    this.done = [...this.done.slice(-2), run];
    const ending = `Run ${run.number + 1} ended with exit code ${exitCode}${reason ? ` (${reason})` : ''}.`;
    this.note(ending, exitCode === 0 ? 'info' : 'crash');
  }

  note(raw: string, note: Entry['note'], atMs = 0): void {
    this.orderMs = Math.max(this.orderMs, atMs || 0);
    this.host.add({ raw, note, orderMs: this.orderMs });
  }
}
