import { setTimeout as delay } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { type KubeClient, resourcePath, type ResourceType } from '../kube/api.ts';
import type { Pod } from '../model/kinds.ts';
import type { Coverage, Model } from '../model/model.ts';
import { react, schedule, shallowRef, untracked, whileReacting } from '../model/reactive.ts';
import { describe, type Kind, kindId, type RawObject, type Ref } from '../model/resource.ts';
import { Catalog } from './catalog.ts';
import { type Cluster, type ClusterStatus, MAX_OBJECTS } from './cluster.ts';
import type { FeedHost } from './feed.ts';
import { Feeds } from './feeds.ts';
import { LogTails } from './log-tails.ts';
import { Namespaces } from './namespaces.ts';
import { statusOf } from './status.ts';

/** How long clean-up on the server, such as deleting a node shell's pod, may hold up a disconnect. */
const CLOSE_DEADLINE_MS = 3000;

export interface LiveOptions {
  namespaces?: readonly string[];
  maxObjects?: number;
}

/** One context's API server, feeding the model for as long as it is connected. */
export class LiveCluster implements Cluster, FeedHost {
  readonly name: string;
  private readonly controller = new AbortController();
  private readonly currentStatus = shallowRef<ClusterStatus>({ state: 'connecting' });
  private readonly closeHooks = new Set<() => Promise<unknown>>();
  private readonly retiredClients: KubeClient[] = [];
  private readonly currentClient: { value: KubeClient };
  private readonly catalog: Catalog;
  private readonly namespaces: Namespaces;
  private readonly logTails: LogTails;
  private readonly feeds: Feeds;

  constructor(
    client: KubeClient,
    readonly model: Model,
    private readonly options: LiveOptions = {},
  ) {
    this.name = client.context;
    this.currentClient = shallowRef(client);
    this.catalog = new Catalog(this);
    this.namespaces = new Namespaces(this, options.namespaces ?? []);
    this.logTails = new LogTails(this);
    void this.catalog.discover().then(() => this.onFeedChange());
    this.feeds = new Feeds(this, this.catalog, this.namespaces);
    model.suppliers.set(this.name, this);
  }

  /** Reactive: it is replaced when the credentials change. */
  get client(): KubeClient {
    return this.currentClient.value;
  }

  /** Aborted on disconnect. */
  get signal(): AbortSignal {
    return this.controller.signal;
  }

  get defaultNamespace(): string {
    return this.client.namespace ?? 'default';
  }

  status = (): ClusterStatus => this.currentStatus.value;
  isLoaded = (): boolean => this.status().state === 'failed' || this.feeds.isLoaded();
  isFetching = (): boolean => this.status().state === 'live' && (this.feeds.isFetching() || this.logTails.isFetching());
  unreadable = (): string[] => (this.status().state === 'failed' ? [] : this.feeds.unreadable());
  confinedTo = (): string[] | undefined => this.feeds.confinedTo();
  kinds = (): ResourceType[] | undefined => this.catalog.types();
  needKind = (kind: Kind, namespace?: string): void => this.feeds.need(kind, namespace);
  needEvents = (namespace: string): (() => void) => this.feeds.events.need(namespace);
  logTail = (pod: Pod, container: string): string | undefined => this.logTails.get(pod, container);
  isClusterScoped = (kind: Kind): boolean => this.catalog.typeOf(kind)?.namespaced === false;

  coverage(kind: Kind, namespace?: string): Coverage {
    return this.signal.aborted ? 'unknown' : this.feeds.coverage(kind, namespace);
  }

  typeOf(kind: Kind): ResourceType {
    const type = this.catalog.typeOf(kind);
    if (!type) throw new Error(`${this.name} serves no kind ${kindId(kind)}.`);
    return type;
  }

  pathOf(ref: Ref, subresource?: string): string {
    if (ref.context !== this.name) throw new Error(`${describe(ref)} is in ${ref.context}, not in ${this.name}.`);
    return resourcePath(this.typeOf(ref), ref.namespace, ref.name, subresource);
  }

  async read(ref: Ref, signal?: AbortSignal): Promise<RawObject> {
    return await this.client.request<RawObject>({ path: this.pathOf(ref), signal });
  }

  // Metadata only, so that following a Secret brings none of its data.
  follow(ref: Ref, signal: AbortSignal, onChange: (version: string | undefined, trouble?: Error) => void): void {
    let version: string | undefined;
    const followed = AbortSignal.any([signal, this.signal]);
    const type = this.typeOf(ref);
    if (followed.aborted) return;
    // It starts over whenever the client is replaced.
    const reaction = react(() => {
      const attempt = new AbortController();
      whileReacting(() => attempt.abort());
      this.client.watch<RawObject>({
        type,
        namespace: ref.namespace,
        fieldSelector: `metadata.name=${ref.name.replace(/[\\,=]/g, '\\$&')}`,
        metadataOnly: true,
        signal: attempt.signal,
        onListStart: () => (version = undefined),
        onObjects: (objects) => onChange((version = objects.at(-1)?.metadata.resourceVersion)),
        onDeleted: () => onChange((version = undefined)),
        onListEnd: () => onChange(version),
        onTrouble: (error) => onChange(version, error),
      });
    });
    followed.addEventListener('abort', () => reaction.dispose());
  }

  refresh(): void {
    if (this.signal.aborted) return;
    for (const feed of this.feeds.all()) feed.expectAnswers();
    this.updateStatus();
    this.client.retryNow();
    this.namespaces.forget();
    void this.catalog.discover().then(() => this.onFeedChange());
  }

  /** For new credentials to the same server. Shells and forwards that are open keep their connections. */
  replaceClient(client: KubeClient): void {
    const old = this.client;
    this.retiredClients.push(old);
    this.currentClient.value = client;
    this.catalog.restart();
    for (const feed of this.feeds.all()) feed.restart();
    old.retire();
  }

  /** `hook` runs on disconnect, while the client still works. Returns a function that takes it back. */
  beforeClose(hook: () => Promise<unknown>): () => void {
    this.closeHooks.add(hook);
    return () => this.closeHooks.delete(hook);
  }

  async close(): Promise<void> {
    const cleanUp = Promise.allSettled([...this.closeHooks].map((hook) => hook()));
    this.stop(new Error(`${this.name} was disconnected.`));
    this.model.suppliers.delete(this.name);
    await Promise.race([cleanUp, delay(CLOSE_DEADLINE_MS, undefined, { ref: false })]);
    for (const client of [...this.retiredClients, this.client]) client.close();
  }

  onFeedChange(): void {
    schedule(this.updateStatus, 'faults');
  }

  onKindGone(): void {
    this.catalog.discoverSoon();
  }

  onGrowth(): void {
    const { maxObjects = MAX_OBJECTS } = this.options;
    if (this.model.sizeOf(this.name) <= maxObjects) return;
    const error = `${this.name} has more than ${maxObjects.toLocaleString('en')} objects, the most that SyncSleuth watches. Name the namespaces that you need in the syncsleuth.namespaces setting.`;
    this.stop(new Error(error));
    this.currentStatus.value = { state: 'failed', error, isTooLarge: true };
  }

  private stop(reason: Error): void {
    this.controller.abort(reason);
    this.model.empty(this.name);
    untracked(() => this.feeds.close());
  }

  private readonly updateStatus = (): void => {
    if (this.signal.aborted) return;
    const watches = this.feeds.all().flatMap((feed) => feed.watches());
    const status = statusOf(watches);
    if (!isDeepStrictEqual(status, this.status())) this.currentStatus.value = status;
    // Back from an outage, discovery needn't sit out its backoff.
    if (status.state === 'live' && !this.catalog.types() && this.catalog.error.value) this.catalog.discoverSoon();
  };
}
