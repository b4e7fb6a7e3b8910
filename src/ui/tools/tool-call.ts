import type { Cluster } from '../../cluster/cluster.ts';
import { settled } from '../../fleet/report.ts';
import { locate, resolveTarget } from '../../fleet/targets.ts';
import { POD } from '../../model/kinds.ts';
import { literalsOf } from '../../model/literals.ts';
import { until } from '../../model/reactive.ts';
import { redactorFor } from '../../model/redaction/findings.ts';
import type { Redactor } from '../../model/redaction/redactor.ts';
import { isKind, type Ref } from '../../model/resource.ts';
import type { Services } from '../services.ts';

export const MAX_ANSWER_CHARACTERS = 16_000;
/** Past this, a tool answers with what there is, and says so. */
const PATIENCE_MS = 20_000;
/** Each costs a request. */
const MAX_PODS_READ = 10;

/** Returns redacted text. */
export type Tool = (call: ToolCall) => Promise<string>;

/** One use of a tool. It reads the contexts that the user has connected, and connects none. */
export class ToolCall {
  constructor(
    readonly services: Services,
    readonly input: Record<string, unknown>,
    readonly signal: AbortSignal,
  ) {}

  text(field: string): string | undefined {
    const value = this.input[field] ?? '';
    if (typeof value !== 'string') throw new Error(`"${field}" must be a string.`);
    return value || undefined;
  }

  async target(): Promise<Ref> {
    // Models fill in what they mean to leave out with an empty string.
    const ref = await resolveTarget(this.services.fleet, {
      ...this.input,
      context: this.text('context'),
      group: this.text('group'),
    });
    await this.settle();
    // A missing object may be just what a finding is about.
    if (!this.services.diagnosis.severityOf(ref)) await locate(this.services, ref);
    return ref;
  }

  async settle(): Promise<void> {
    await this.patiently((signal) => settled(this.services.fleet, signal));
  }

  /** As `until`, or undefined when that takes too long. */
  waitFor<T>(probe: () => T | undefined): Promise<T | undefined> {
    return this.patiently((signal) => until(probe, signal));
  }

  /** The model keeps no literals of a healthy pod, so the first few pods are read for theirs. */
  async redactorFor(refs: Ref[]): Promise<Redactor> {
    const { model, fleet } = this.services;
    const redactor = redactorFor(model, refs);
    const pods = refs.filter((ref) => isKind(ref, POD) && !model.get(ref)?.literals).slice(0, MAX_PODS_READ);
    const reads = await Promise.allSettled(pods.map((pod) => fleet.get(pod.context).read(pod, this.signal)));
    for (const read of reads) if (read.status === 'fulfilled') redactor.strike(literalsOf(read.value));
    return redactor;
  }

  /** How far a context's data can be trusted. */
  standingOf(cluster: Cluster): string {
    const { state, error, staleSinceMs } = cluster.status();
    const sinceMs = staleSinceMs ?? cluster.frozenAtMs;
    const [unreadable, confined] = [cluster.unreadable(), cluster.confinedTo()];
    const notes = [
      `Context ${cluster.name}: ${state}${sinceMs ? `, as of ${new Date(sinceMs).toISOString()}` : ''}.`,
      error && redactorFor(this.services.model, []).redact(error),
      (!cluster.isLoaded() || cluster.isFetching()) && 'It is still loading, so this may be incomplete.',
      unreadable.length > 0 && `Unreadable: ${unreadable.join(', ')}.`,
      confined && `Only these namespaces are seen: ${confined.join(', ')}.`,
    ];
    return notes.filter(Boolean).join(' ');
  }

  private async patiently<T>(wait: (signal: AbortSignal) => Promise<T>): Promise<T | undefined> {
    const timeout = AbortSignal.timeout(PATIENCE_MS);
    try {
      return await wait(AbortSignal.any([this.signal, timeout]));
    } catch (error) {
      if (!timeout.aborted) throw error;
      return undefined;
    }
  }
}

/** As many whole entries as fit into an answer, and how many did not. */
export function fitting<T>(entries: T[], textOf: (entry: T) => string, noun: string): string[] {
  const texts: string[] = [];
  let room = MAX_ANSWER_CHARACTERS * 0.9;
  for (const entry of entries) {
    const text = textOf(entry);
    room -= text.length + 2;
    if (room < 0 && texts.length > 0)
      return [...texts, `[${entries.length - texts.length} more ${noun} are left out.]`];
    texts.push(text);
  }
  return texts;
}
