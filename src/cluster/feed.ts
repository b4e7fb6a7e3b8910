import type { KubeClient, ResourceType } from '../kube/api.ts';
import { ApiError, ConnectionError, isForbidden, isNotFound } from '../kube/errors.ts';
import { isDeployer } from '../model/gitops.ts';
import type { Coverage, Model } from '../model/model.ts';
import { Changes } from '../model/reactive.ts';
import { keyOf, type Kind, type RawObject } from '../model/resource.ts';
import { trim } from '../model/trim.ts';
import { FIRST_DEPLOYERS } from './cluster.ts';
import { protobufDecoderFor } from './protobuf/decoders.ts';

/** Stands for the whole cluster where a namespace is expected. */
export const ALL_NAMESPACES = '';

/** How long new credentials have to bring a list before what is shown counts as stale. */
const RESTART_GRACE_MS = 2000;
/** Discovery may go on naming a kind that answers 404. */
const MAX_REPORTS_OF_GONE = 3;

export interface FeedHost {
  readonly name: string;
  readonly client: KubeClient;
  readonly model: Model;
  readonly isClusterScoped: (kind: Kind) => boolean;
  /** A watch began, ended, loaded, or got into or out of trouble. */
  onFeedChange(): void;
  onKindGone(): void;
  onGrowth(): void;
}

export interface Watch {
  readonly namespace: string;
  readonly controller: AbortController;
  coverage: Coverage;
  /** Why data that has loaded is stale, or why none has. Being forbidden is no trouble. */
  trouble?: { error: Error; sinceMs: number };
}

/** Keeps the model supplied with one kind, from the whole cluster or from some namespaces. */
export class Feed {
  private readonly watchesByNamespace = new Map<string, Watch>();
  private readonly changes = new Changes();
  private reportsOfGone = 0;

  constructor(
    private readonly host: FeedHost,
    private resourceType: ResourceType,
  ) {}

  get type(): ResourceType {
    return this.resourceType;
  }

  watches(): Watch[] {
    this.changes.read();
    return [...this.watchesByNamespace.values()];
  }

  coverageOf(namespace: string): Coverage | undefined {
    this.changes.read();
    return this.watchesByNamespace.get(namespace)?.coverage;
  }

  open(namespace: string): void {
    if (!this.watchesByNamespace.has(namespace))
      this.start({ namespace, controller: new AbortController(), coverage: 'loading' });
  }

  /** Starts over, with a new client or version. What is shown stays until the new lists replace it. */
  restart(type = this.type): void {
    this.resourceType = type;
    for (const watch of [...this.watchesByNamespace.values()]) {
      watch.controller.abort();
      this.start({ ...watch, controller: new AbortController() });
    }
  }

  /** For a retry: what has never loaded is loading again, until the client says otherwise. */
  expectAnswers(): void {
    for (const watch of this.watchesByNamespace.values()) {
      if (watch.trouble && watch.coverage !== 'loaded')
        Object.assign(watch, { coverage: 'loading', trouble: undefined });
    }
    this.changed();
  }

  close(namespace: string): void {
    this.watchesByNamespace.get(namespace)?.controller.abort();
    if (!this.watchesByNamespace.delete(namespace)) return;
    this.sweep(namespace);
    this.changed();
  }

  closeAll(): void {
    for (const namespace of this.watchesByNamespace.keys()) this.close(namespace);
  }

  private start(watch: Watch): void {
    const { host, type } = this;
    const toResource = (raw: RawObject) => trim(raw, host.name, host.isClusterScoped);
    let listed: Set<string> | undefined;
    // The client clears the trouble that it reported. What was there before it ends with its first list.
    let isTroubleInherited = true;
    const waitForList = () => {
      if (!isTroubleInherited || watch.trouble || watch.controller.signal.aborted) return;
      this.onTrouble(watch, new ConnectionError(`Waiting for ${host.name} to sign in or answer.`));
    };
    if (watch.coverage === 'loaded') setTimeout(waitForList, RESTART_GRACE_MS).unref();
    this.watchesByNamespace.set(watch.namespace, watch);
    host.client.watch<RawObject>({
      type,
      namespace: watch.namespace || undefined,
      firstPageSize: isDeployer(type) ? FIRST_DEPLOYERS : undefined,
      decodeProtobuf: protobufDecoderFor(type),
      signal: watch.controller.signal,
      onListStart: () => {
        listed = new Set();
        if (watch.coverage === 'loaded') return;
        watch.coverage = 'loading';
        watch.trouble = undefined;
        this.changed();
      },
      onObjects: (objects) => {
        for (const resource of objects.map(toResource)) {
          listed?.add(resource.key);
          host.model.put(resource);
        }
        host.onGrowth();
      },
      onDeleted: (raw) => host.model.remove(toResource(raw)),
      onListEnd: () => {
        watch.coverage = 'loaded';
        if (isTroubleInherited) watch.trouble = undefined;
        isTroubleInherited = false;
        this.reportsOfGone = 0;
        this.sweep(watch.namespace, listed);
        listed = undefined;
        this.changed();
      },
      onTrouble: (error) => {
        isTroubleInherited = false;
        this.onTrouble(watch, error);
      },
    });
    this.changed();
  }

  private onTrouble(watch: Watch, error: Error | undefined): void {
    if (isForbidden(error) || isNotFound(error)) {
      watch.coverage = isForbidden(error) ? 'forbidden' : 'not-installed';
      watch.trouble = undefined;
      this.sweep(watch.namespace);
      if (isNotFound(error) && this.reportsOfGone++ < MAX_REPORTS_OF_GONE) this.host.onKindGone();
    } else {
      watch.trouble = error && { error, sinceMs: watch.trouble?.sinceMs ?? Date.now() };
      // Only the server can give up on one kind. Without a connection, it is still to come.
      if (error instanceof ApiError && watch.coverage === 'loading') watch.coverage = 'unknown';
    }
    this.changed();
  }

  /** Removes what a watch no longer vouches for: all but `kept`, or else all that no other watch covers. */
  private sweep(namespace: string, kept?: Set<string>): void {
    const isCovered = (scope: string) => this.watchesByNamespace.get(scope)?.coverage === 'loaded';
    if (!kept && isCovered(ALL_NAMESPACES)) return;
    for (const resource of this.host.model.ofKind(this.host.name, this.type)) {
      if (namespace !== ALL_NAMESPACES && resource.namespace !== namespace) continue;
      const stays = kept ? kept.has(keyOf(resource)) : isCovered(resource.namespace ?? ALL_NAMESPACES);
      if (!stays) this.host.model.remove(resource);
    }
  }

  private changed(): void {
    this.changes.changed();
    this.host.onFeedChange();
  }
}
