import { Multimap } from '../../model/multimap.ts';
import { Changes } from '../../model/reactive.ts';
import { keyOf, type Resource } from '../../model/resource.ts';
import type { Fault } from '../fault.ts';

/** What the rules last said of one object. */
export interface Report {
  resource: Resource;
  faults: Fault[];
}

const membersKey = (key: string): string => `${key}#members`;

const awaitedIn = (report: Report | undefined): string[] =>
  report?.faults.flatMap(({ waitsOn = [], waitsOnMembers }) => [
    ...waitsOn.map(keyOf),
    ...(waitsOnMembers ? [membersKey(report.resource.key)] : []),
  ]) ?? [];

/** All that the engine reads of a fault without calling it. */
export const outlineOf = (fault: Fault | undefined): string =>
  fault ? `${fault.id},${fault.level},${fault.rank},${fault.isSymptom},${fault.isHarmless},${fault.quorum}` : '';

/** The reports of all objects, and who waits on whom. Every read is reactive. */
export class Reports {
  private readonly byKey = new Map<string, Report>();
  private readonly waiters = new Multimap();
  private readonly outlines = new Changes();
  private readonly contents = new Changes();

  /** For readers of only the outline of each fault. */
  outlined(key: string): Fault[] {
    this.outlines.read(key);
    return this.byKey.get(key)?.faults ?? [];
  }

  get(key: string): Report | undefined {
    this.contents.read(key);
    return this.byKey.get(key);
  }

  waitersOf(key: string): Resource[] {
    return [...this.waiters.get(key)].flatMap((waiter) => this.byKey.get(waiter)?.resource ?? []);
  }

  waitsOnMembers(key: string): boolean {
    return this.waitersOf(membersKey(key)).length > 0;
  }

  /** Returns the report that it replaces. */
  set(key: string, report: Report | undefined): Report | undefined {
    const before = this.byKey.get(key);
    if (report?.faults.length) this.byKey.set(key, report);
    else if (!this.byKey.delete(key)) return undefined;
    this.waiters.move(key, awaitedIn(before), awaitedIn(report));
    const outline = (one: Report | undefined) => one?.faults.map(outlineOf).join(' ');
    if (outline(before) !== outline(report)) this.outlines.changed(key);
    this.contents.changed(key);
    return before;
  }
}
