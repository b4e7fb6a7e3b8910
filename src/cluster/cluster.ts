import type { Supplier } from '../model/model.ts';
import type { Kind, RawObject, Ref } from '../model/resource.ts';

export const MAX_OBJECTS = 100_000;
/** So many GitOps objects are fetched, and shown, ahead of the rest. */
export const FIRST_DEPLOYERS = 250;

export interface ClusterStatus {
  state: 'connecting' | 'live' | 'stale' | 'failed' | 'snapshot';
  error?: string;
  staleSinceMs?: number;
  /** It failed for holding more objects than we support. */
  isTooLarge?: boolean;
}

export interface ServedKind extends Kind {
  namespaced: boolean;
  plural?: string;
}

/** One connected context or snapshot. Whatever it returns without a promise is reactive. */
export interface Cluster extends Supplier {
  readonly name: string;
  /** Where a target that names no namespace is looked for. */
  readonly defaultNamespace: string;
  status(): ClusterStatus;
  /** All kinds that are watched by default have loaded, or never will. */
  isLoaded(): boolean;
  /** Evidence or a kind that was asked for is on its way. */
  isFetching(): boolean;
  /** The resources that we can't list, such as `nodes`. */
  unreadable(): string[];
  /** The namespaces that we are confined to, by a setting or by our rights. */
  confinedTo(): string[] | undefined;
  /** Undefined until discovery is done. */
  kinds(): ServedKind[] | undefined;
  /** The whole object, as it is now. */
  read(ref: Ref, signal?: AbortSignal): Promise<RawObject>;
  /** Calls back with the object's resource version when it changes, or with why it can't be followed. */
  follow(ref: Ref, signal: AbortSignal, onChange: (version: string | undefined, trouble?: Error) => void): void;
  /** Retries at once whatever is failing. */
  refresh(): void;
  close(): Promise<void>;
}
