import type { Finding, Headline } from '../diagnosis/finding.ts';
import { shallowReactive } from '../model/reactive.ts';
import type { Storage } from './memory.ts';

/** The findings that the user has muted, by id, with their contexts. Its reads are reactive. */
export class Mutes {
  private readonly contextsById: Map<string, string>;

  constructor(private readonly storage: Storage) {
    this.contextsById = shallowReactive(new Map(storage.get<[string, string][]>('muted', [])));
  }

  has(id: string): boolean {
    return this.contextsById.has(id);
  }

  divide(headlines: readonly Headline[]): { active: Headline[]; muted: Headline[] } {
    const ids = new Set(this.contextsById.keys());
    return { active: headlines.filter(({ id }) => !ids.has(id)), muted: headlines.filter(({ id }) => ids.has(id)) };
  }

  idsIn(context: string): string[] {
    return [...this.contextsById].filter(([, mutedIn]) => mutedIn === context).map(([id]) => id);
  }

  add({ id, cause }: Finding): void {
    this.contextsById.set(id, cause.context);
    this.save();
  }

  delete(id: string): void {
    if (this.contextsById.delete(id)) this.save();
  }

  private save(): void {
    this.storage.update('muted', [...this.contextsById]);
  }
}
