import type { ResourceType } from '../kube/api.ts';
import { ApiError } from '../kube/errors.ts';
import { ROLLOUT } from '../model/argo/rollout.ts';
import { ADAPTERS } from '../model/gitops.ts';
import { within } from '../model/indexes.ts';
import { EVENT } from '../model/kinds.ts';
import type { Coverage } from '../model/model.ts';
import { membersOf } from '../model/ownership.ts';
import { computed, type ComputedRef, react, type Reaction, shallowReactive, untracked } from '../model/reactive.ts';
import { isKind, keyOf, type Kind, kindId, refOf } from '../model/resource.ts';
import { type Catalog, STANDARD_TYPES } from './catalog.ts';
import { EventFeed } from './event-feed.ts';
import type { Feed, FeedHost } from './feed.ts';
import { HeadStart } from './head-start.ts';
import { KindFeed } from './kind-feed.ts';
import type { Namespaces } from './namespaces.ts';

const DEFAULT_KINDS: readonly Kind[] = [...ADAPTERS, ROLLOUT, ...STANDARD_TYPES];

export const resourceName = ({ plural, group }: ResourceType): string => (group ? `${plural}.${group}` : plural);

/** Runs one feed for each kind that is both wanted and served. Its reads are reactive. */
export class Feeds {
  readonly events: EventFeed;
  private readonly wanted = shallowReactive(new Map(DEFAULT_KINDS.map((kind) => [kindId(kind), kind])));
  private readonly byKind = shallowReactive(new Map<string, KindFeed>());
  /** Every row reads these, and most of what happens to a feed leaves them as they are. */
  private readonly commonCoverages = new Map<string, ComputedRef<Coverage | undefined>>();
  private readonly headStart: HeadStart;
  private readonly reactions: Reaction[];

  constructor(
    private readonly host: FeedHost,
    private readonly catalog: Catalog,
    private readonly namespaces: Namespaces,
  ) {
    this.events = new EventFeed(host, !namespaces.isConfigured);
    this.headStart = new HeadStart(catalog, (kind) => this.coverage(kind));
    this.reactions = [
      react(() => this.matchCatalog(), 'faults'),
      react(() => this.followMembers(), 'findings'),
      react(() => catalog.types() && untracked(() => this.placeOwners()), 'faults'),
    ];
  }

  all(): Feed[] {
    return [...this.byKind.values(), this.events];
  }

  need(kind: Kind, namespace?: string): void {
    if (isKind(kind, EVENT)) return;
    if (!this.wanted.has(kindId(kind))) this.wanted.set(kindId(kind), { group: kind.group, kind: kind.kind });
    if (namespace && this.byKind.get(kindId(kind))?.isConfined()) this.namespaces.consider(namespace);
  }

  coverage(kind: Kind, namespace?: string): Coverage {
    if (isKind(kind, EVENT)) return this.events.coverage(namespace ?? '');
    const id = kindId(kind);
    let common = this.commonCoverages.get(id);
    if (!common) this.commonCoverages.set(id, (common = computed(() => this.coverageOfAll(kind))));
    return common.value ?? this.byKind.get(id)?.coverage(namespace) ?? 'unknown';
  }

  isLoaded(): boolean {
    return DEFAULT_KINDS.every((kind) => this.coverage(kind) !== 'loading');
  }

  isFetching(): boolean {
    return this.events.isFetching() || [...this.wanted.values()].some((kind) => this.coverage(kind) === 'loading');
  }

  unreadable(): string[] {
    const isBarred = (coverage: Coverage) => coverage === 'forbidden' || coverage === 'unknown';
    const types = [...this.byKind.values()].filter((feed) => isBarred(feed.coverage())).map((feed) => feed.type);
    if (this.events.watches().some((watch) => watch.namespace && isBarred(watch.coverage)))
      types.push(this.events.type);
    const brokenGroups = this.catalog
      .brokenGroups()
      .filter((group) => DEFAULT_KINDS.some((kind) => kind.group === group));
    return [...types.map(resourceName), ...brokenGroups].sort();
  }

  confinedTo(): string[] | undefined {
    const confined = [...this.byKind.values()].filter((feed) => feed.isConfined());
    const seen = confined.flatMap((feed) => feed.watches()).filter((watch) => watch.coverage === 'loaded');
    return seen.length > 0 ? [...new Set(seen.map((watch) => watch.namespace))].sort() : undefined;
  }

  close(): void {
    for (const reaction of this.reactions) reaction.dispose();
    this.headStart.end();
    for (const feed of this.all()) feed.closeAll();
  }

  /** Undefined where it depends on the namespace. */
  private coverageOfAll(kind: Kind): Coverage | undefined {
    const feed = this.byKind.get(kindId(kind));
    if (feed) return feed.isConfined() ? undefined : feed.coverage();
    if (!this.catalog.types()) return this.catalog.error.value instanceof ApiError ? 'unknown' : 'loading';
    const type = this.catalog.typeOf(kind);
    if (!type) return this.catalog.brokenGroups().includes(kind.group) ? 'unknown' : 'not-installed';
    return this.wanted.has(kindId(kind)) && isWatchable(type) ? 'loading' : 'unknown';
  }

  private matchCatalog(): void {
    for (const [id, kind] of this.wanted) {
      if (this.headStart.holdsBack(kind)) continue;
      const type = this.catalog.typeOf(kind);
      untracked(() => {
        const feed = this.byKind.get(id);
        if (!type || !isWatchable(type)) {
          feed?.closeAll();
          this.byKind.delete(id);
        } else if (!feed) this.byKind.set(id, new KindFeed(this.host, type, this.namespaces));
        // A CRD that was removed and installed again has parked its watch.
        else if (feed.type.version !== type.version || (feed.type !== type && feed.coverage() === 'not-installed'))
          feed.restart(type);
      });
    }
  }

  /** Workloads that were listed before discovery ended took every owner to be in their own namespace. */
  private placeOwners(): void {
    const { model, name, isClusterScoped } = this.host;
    for (const resource of model.find('role', within(name, 'workload'))) {
      const { owner } = resource;
      if (!owner?.namespace || !isClusterScoped(owner)) continue;
      const ref = refOf({ ...owner, namespace: undefined });
      model.put({ ...resource, owner: { ...ref, namespace: undefined, uid: owner.uid, key: keyOf(ref) } });
    }
  }

  /** A confined user's GitOps objects say in which other namespaces to look. */
  private followMembers(): void {
    const { model, name } = this.host;
    if (this.namespaces.isConfigured || !this.byKind.get('Pod')?.isConfined()) return;
    for (const context of model.suppliers.keys()) {
      for (const deployer of model.find('role', within(context, 'deployer'))) {
        for (const { context, namespace } of membersOf(model, deployer))
          if (context === name && namespace) this.namespaces.consider(namespace);
      }
    }
  }
}

const isWatchable = (type: ResourceType): boolean => type.verbs.includes('watch');
