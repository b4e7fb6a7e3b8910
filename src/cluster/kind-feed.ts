import type { ResourceType } from '../kube/api.ts';
import type { Coverage } from '../model/model.ts';
import { react, type Reaction, untracked } from '../model/reactive.ts';
import { ALL_NAMESPACES, Feed, type FeedHost } from './feed.ts';
import type { Namespaces } from './namespaces.ts';

/** Feeds all of a kind that the user may see: cluster-wide, and where that is refused, namespace by namespace. */
export class KindFeed extends Feed {
  private readonly reaction: Reaction;

  constructor(
    host: FeedHost,
    type: ResourceType,
    private readonly namespaces: Namespaces,
  ) {
    super(host, type);
    if (!type.namespaced || !namespaces.isConfigured) this.open(ALL_NAMESPACES);
    this.reaction = react(() => {
      const wanted = this.isConfined() ? namespaces.worthTrying(this.type) : [];
      const isWhole = this.coverageOf(ALL_NAMESPACES) === 'loaded';
      untracked(() => {
        for (const namespace of wanted) this.open(namespace);
        if (isWhole) for (const { namespace } of this.watches()) if (namespace) this.close(namespace);
      });
    }, 'faults');
  }

  isConfined(): boolean {
    return this.type.namespaced && (this.coverageOf(ALL_NAMESPACES) ?? 'forbidden') === 'forbidden';
  }

  /** Without a namespace, it speaks of those that we are confined to. */
  coverage(namespace?: string): Coverage {
    if (!this.isConfined()) return this.coverageOf(ALL_NAMESPACES) ?? 'loading';
    const asked = this.namespaces.worthTrying(this.type).filter((name) => !namespace || name === namespace);
    const coverages = asked.map((name) => this.coverageOf(name) ?? 'loading');
    const isSearching = this.namespaces.isSearching() && (!namespace || asked.length === 0);
    if (isSearching || coverages.includes('loading')) return 'loading';
    if (coverages.includes('loaded')) return 'loaded';
    return coverages[0] ?? (this.namespaces.isConfigured ? 'unknown' : 'forbidden');
  }

  override closeAll(): void {
    this.reaction.dispose();
    super.closeAll();
  }
}
