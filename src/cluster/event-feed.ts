import type { ResourceType } from '../kube/api.ts';
import type { Coverage } from '../model/model.ts';
import { react, type Reaction, shallowReactive, untracked } from '../model/reactive.ts';
import { ALL_NAMESPACES, Feed, type FeedHost } from './feed.ts';

const EVENT_TYPE: ResourceType = {
  group: '',
  version: 'v1',
  kind: 'Event',
  plural: 'events',
  namespaced: true,
  verbs: [],
};

/** Past this, one watch of the whole cluster costs less than one for each namespace. */
const MAX_NAMESPACE_WATCHES = 8;
/** A pod that fails again soon finds its events still here. */
const LINGER_MS = 60_000;

/** Feeds events from the namespaces where someone is reading them. */
export class EventFeed extends Feed {
  private readonly readers = new Map<string, { count: number; timer?: NodeJS.Timeout }>();
  private readonly wanted = shallowReactive(new Set<string>());
  private readonly reaction: Reaction;

  constructor(host: FeedHost, mayWatchAll: boolean) {
    super(host, EVENT_TYPE);
    this.reaction = react(() => {
      const wanted = [...this.wanted];
      const whole = this.coverageOf(ALL_NAMESPACES);
      const isWide = mayWatchAll && whole !== 'forbidden' && wanted.length > (whole ? 0 : MAX_NAMESPACE_WATCHES);
      untracked(() => {
        for (const namespace of isWide ? [ALL_NAMESPACES] : wanted) this.open(namespace);
        for (const { namespace } of this.watches()) {
          const isNeeded = namespace ? this.wanted.has(namespace) && whole !== 'loaded' : wanted.length > 0;
          if (!isNeeded) this.close(namespace);
        }
      });
    }, 'findings');
  }

  need(namespace: string): () => void {
    const readers = this.readers.get(namespace) ?? { count: 0 };
    this.readers.set(namespace, readers);
    this.wanted.add(namespace);
    readers.count++;
    return () => {
      if (--readers.count > 0) return;
      readers.timer ??= setTimeout(() => {
        if (readers.count > 0) return;
        this.readers.delete(namespace);
        this.wanted.delete(namespace);
      }, LINGER_MS).unref();
      readers.timer.refresh();
    };
  }

  coverage(namespace: string): Coverage {
    const whole = this.coverageOf(ALL_NAMESPACES);
    if (whole === 'loaded') return whole;
    return this.coverageOf(namespace) ?? (whole === 'unknown' ? whole : 'loading');
  }

  isFetching(): boolean {
    return [...this.wanted].some((namespace) => this.coverage(namespace) === 'loading');
  }

  override closeAll(): void {
    this.reaction.dispose();
    for (const { timer } of this.readers.values()) clearTimeout(timer);
    super.closeAll();
  }
}
