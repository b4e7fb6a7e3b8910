import { Changes } from './reactive.ts';

const NONE: readonly string[] = [];

/** From each name to a set of strings. Reads are reactive, name by name. */
export class Multimap {
  // Most names have one entry, and a Set for each would double the memory.
  private readonly entries = new Map<string, string | Set<string>>();

  constructor(private readonly changes = new Changes()) {}

  get(name: string): Iterable<string> {
    this.changes.read(name);
    const found = this.entries.get(name) ?? NONE;
    return typeof found === 'string' ? [found] : found;
  }

  /** Moves an entry from under the old names to under the current ones. Names in both are not disturbed. */
  move(entry: string, old: readonly string[], current: readonly string[]): void {
    if (old.length > 0) {
      const kept = new Set(current);
      for (const name of old) if (!kept.has(name)) this.remove(name, entry);
    }
    for (const name of current) this.add(name, entry);
  }

  private add(name: string, entry: string): void {
    const found = this.entries.get(name);
    if (found === undefined) this.entries.set(name, entry);
    else if (typeof found === 'string' ? found === entry : found.has(entry)) return;
    else if (typeof found === 'string') this.entries.set(name, new Set([found, entry]));
    else found.add(entry);
    this.changes.changed(name);
  }

  private remove(name: string, entry: string): void {
    const found = this.entries.get(name);
    const isEmptied = typeof found === 'object' ? found.delete(entry) && found.size === 0 : found === entry;
    if (isEmptied) this.entries.delete(name);
    this.changes.changed(name);
  }
}
