import { LRUCache } from 'lru-cache';
import pLimit from 'p-limit';
import type { KubeClient } from '../kube/api.ts';
import { readLog } from '../kube/streams/log.ts';
import { type Pod, POD } from '../model/kinds.ts';
import type { Model } from '../model/model.ts';
import { containerStatusesOf } from '../model/pod-status.ts';
import { Changes, shallowRef, untracked } from '../model/reactive.ts';
import { lastEndedRunOf, readRun, type Run } from './log-runs.ts';

const TAIL_LINES = 30;
const FETCHED_BYTES = 256 * 1024;
const KEPT_CHARACTERS = 4000;
const KEPT_TAILS = 2000;
/** The kubelet of a dead node never answers. */
const DEADLINE_MS = 5000;

const tailKey = (pod: Pod, container: string): string => `${pod.key}/${pod.uid}/${container}`;

/** Fetches the end of the log of each ended run that the diagnosis asks for, and keeps it while its pod exists. */
export class LogTails {
  private readonly tails = new LRUCache<string, { run: string; text?: string }>({ max: KEPT_TAILS });
  private readonly changes = new Changes();
  private readonly pending = shallowRef(0);
  private readonly limit = pLimit(6);

  constructor(private readonly host: { readonly client: KubeClient; readonly signal: AbortSignal; model: Model }) {
    const stopListening = host.model.onChange((before, after) => {
      if (!POD.is(before) || before.uid === after?.uid) return;
      for (const { name } of containerStatusesOf(before)) this.tails.delete(tailKey(before, name));
    });
    host.signal.addEventListener('abort', stopListening);
  }

  isFetching(): boolean {
    return this.pending.value > 0;
  }

  /** While a newer run's tail loads, the last one stands in, so that a finding holds still. */
  get(pod: Pod, container: string): string | undefined {
    const ended = lastEndedRunOf(pod, container);
    if (!ended) return '';
    const key = tailKey(pod, container);
    const run = ended.id;
    this.changes.read(key);
    const known = this.tails.get(key);
    if (known?.run !== run) {
      const tail = { run, text: known?.text };
      this.tails.set(key, tail);
      untracked(() => this.pending.value++);
      void this.limit(async () => {
        const isWanted = this.tails.peek(key) === tail;
        if (isWanted) tail.text = (await this.fetch(pod, container, ended)) || tail.text || '';
        this.changes.changed(key);
        this.pending.value--;
      });
    }
    return known?.text;
  }

  private async fetch(pod: Pod, container: string, run: Run): Promise<string> {
    const signal = AbortSignal.any([this.host.signal, AbortSignal.timeout(DEADLINE_MS)]);
    const source = { namespace: pod.namespace, pod: pod.name, container };
    const read = (previous: boolean) =>
      readLog(this.host.client, source, { previous, tailLines: TAIL_LINES, limitBytes: FETCHED_BYTES }, signal);
    // A finding stands without its log, which the user may not be allowed to read.
    const text = await readRun(run, read).catch(() => '');
    // Copied, since a slice would keep the whole text alive.
    return structuredClone(text.trimEnd().slice(-KEPT_CHARACTERS));
  }
}
