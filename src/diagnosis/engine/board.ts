import { isDeepStrictEqual } from 'node:util';
import { POD } from '../../model/kinds.ts';
import { Multimap } from '../../model/multimap.ts';
import { Changes, schedule } from '../../model/reactive.ts';
import { compareText } from '../../model/resource.ts';
import { share } from '../../model/share.ts';
import { WEIGHTS } from '../fault.ts';
import type { Finding, Headline, Severity } from '../finding.ts';

interface Entry {
  finding: Finding;
  /** The same object for as long as it says the same. */
  headline: Headline;
  keys: string[];
  /** How many objects suffer. Pods come and go, so counting them would shuffle the list. */
  breadth: number;
}

const worstFirst = (a: Entry, b: Entry): number =>
  WEIGHTS[b.finding.severity] - WEIGHTS[a.finding.severity] ||
  b.breadth - a.breadth ||
  compareText(a.finding.id, b.finding.id);

/** The published findings. Each read is disturbed only by a change to its own answer. */
export class Board {
  private readonly entries = new Map<string, Entry>();
  private readonly idsByKey = new Multimap();
  private readonly countsByKey = new Map<string, Record<Severity, number>>();
  private readonly findingChanges = new Changes();
  private readonly severityChanges = new Changes();
  private readonly orderChanges = new Changes();
  private order: Headline[] | undefined;
  private announcedOrder: Headline[] = [];

  headlines(): readonly Headline[] {
    this.orderChanges.read();
    return this.sorted();
  }

  get(id: string): Finding | undefined {
    this.findingChanges.read(id);
    return this.entries.get(id)?.finding;
  }

  concerning(key: string): Finding[] {
    const entries = [...this.idsByKey.get(key)].flatMap((id) => (this.get(id) && this.entries.get(id)) ?? []);
    return entries.sort(worstFirst).map(({ finding }) => finding);
  }

  severityOf(key: string): Severity | undefined {
    this.severityChanges.read(key);
    return this.worstOf(key);
  }

  /** `keys` are those of its cause and of all that it affects. */
  set(finding: Finding, keys: string[]): void {
    const before = this.entries.get(finding.id);
    if (isDeepStrictEqual(before?.finding, finding)) return;
    if (before?.keys === keys && before.finding.severity === finding.severity) before.finding = finding;
    else {
      const { id, severity, cause, affects } = finding;
      const headline = share({ id, severity, context: cause.context }, before?.headline);
      this.replace(id, { finding, headline, keys, breadth: affects.filter((ref) => !POD.is(ref)).length });
    }
    this.findingChanges.changed(finding.id);
  }

  remove(id: string): void {
    if (!this.entries.has(id)) return;
    this.replace(id, undefined);
    this.findingChanges.changed(id);
  }

  private replace(id: string, entry: Entry | undefined): void {
    const before = this.entries.get(id);
    if (entry) this.entries.set(id, entry);
    else this.entries.delete(id);
    const isSameSeverity = before?.finding.severity === entry?.finding.severity;
    const [old, current] = [new Set(before?.keys), new Set(entry?.keys)];
    const added = [...(isSameSeverity ? current.difference(old) : current)];
    const removed = [...(isSameSeverity ? old.difference(current) : old)];
    this.idsByKey.move(id, removed, added);
    // Counting up first keeps an object that stays affected from passing through healthy.
    if (entry) this.count(added, entry.finding.severity, 1);
    if (before) this.count(removed, before.finding.severity, -1);
    if (before?.headline === entry?.headline && before?.breadth === entry?.breadth) return;
    this.order = undefined;
    schedule(this.announceOrder, 'findings');
  }

  private count(keys: string[], severity: Severity, step: number): void {
    for (const key of keys) {
      const worst = this.worstOf(key);
      const counts = this.countsByKey.get(key) ?? { error: 0, warning: 0 };
      counts[severity] += step;
      if (counts.error + counts.warning > 0) this.countsByKey.set(key, counts);
      else this.countsByKey.delete(key);
      if (this.worstOf(key) !== worst) this.severityChanges.changed(key);
    }
  }

  private worstOf(key: string): Severity | undefined {
    const counts = this.countsByKey.get(key);
    return counts && (counts.error > 0 ? 'error' : 'warning');
  }

  private sorted(): Headline[] {
    return (this.order ??= [...this.entries.values()].sort(worstFirst).map(({ headline }) => headline));
  }

  private readonly announceOrder = (): void => {
    if (isDeepStrictEqual(this.sorted(), this.announcedOrder)) return;
    this.announcedOrder = this.sorted();
    this.orderChanges.changed();
  };
}
