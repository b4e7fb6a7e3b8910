// What the layers above may ask of one API server.
import type { Readable } from 'node:stream';
import type { WebSocket } from 'ws';

export interface Log {
  debug(message: string): void;
  info(message: string): void;
  warn(message: string): void;
  error(message: string): void;
}

export type Query = Record<string, string | number | boolean | readonly string[] | undefined>;

export interface ApiRequest {
  /** From the server's root, such as `/api/v1/pods`. A path prefix in the server's URL is added for you. */
  path: string;
  query?: Query;
  method?: 'GET' | 'POST' | 'PATCH' | 'DELETE';
  /** Sent as JSON. A PATCH is a merge patch unless `contentType` says otherwise. */
  body?: unknown;
  contentType?: string;
  accept?: string;
  signal?: AbortSignal;
}

/** A kind, at the version that the server prefers for it. */
export interface ResourceType {
  group: string;
  version: string;
  kind: string;
  plural: string;
  namespaced: boolean;
  verbs: readonly string[];
}

export interface Discovery {
  types: ResourceType[];
  /** Groups that the server names but can't describe, such as a broken aggregated API. */
  brokenGroups: string[];
}

export interface WatchOptions<T> {
  type: ResourceType;
  namespace?: string;
  fieldSelector?: string;
  labelSelector?: string;
  /** Ask for metadata only. */
  metadataOnly?: boolean;
  /** The server sends nothing of a page until it has encoded all of it, so a small first page comes sooner. */
  firstPageSize?: number;
  /** With it, lists are asked for in protobuf. It is given each object's bytes. */
  decodeProtobuf?: (bytes: Buffer) => T;
  signal: AbortSignal;
  /**
   * Objects that exist now, from a list or the watch, with `apiVersion` and `kind` set and no `managedFields`.
   * Batches are small, and paced.
   */
  onObjects(objects: T[]): void;
  onDeleted(object: T): void;
  /** A list starts, or starts over. */
  onListStart(): void;
  /** The list is whole: whatever `onObjects` hasn't named since `onListStart` is gone. */
  onListEnd(): void;
  /** Called when it changes, and again after a list or `retryNow`: with the error while the data can't be trusted, and without one once it is current. */
  onTrouble(error: Error | undefined): void;
}

/** One context's connection. Failures are `ApiError`, `ConnectionError` or `SignInError`, from errors.ts. */
export interface KubeClient {
  readonly context: string;
  readonly server: string;
  /** The context's own namespace, if it names one. */
  readonly namespace: string | undefined;
  request<T>(request: ApiRequest): Promise<T>;
  /** The body of a successful response, with no deadline. */
  stream(request: ApiRequest): Promise<Readable>;
  /**
   * An open WebSocket, paused so that no message is missed: attach listeners, then `resume()`.
   * It is pinged, and terminated when the peer stays silent while it is not paused.
   */
  openSocket(request: ApiRequest, protocols: string[]): Promise<WebSocket>;
  discover(signal?: AbortSignal): Promise<Discovery>;
  /**
   * Lists, then watches, until aborted, and recovers from every fault. It never throws. A 403, a 404 and a failed
   * sign-in park it until `retryNow`.
   */
  watch<T>(options: WatchOptions<T>): void;
  /** The user asked: ends every backoff and parking, and allows another sign-in. */
  retryNow(): void;
  /** Closes it once its requests, streams and WebSockets have ended. */
  retire(): void;
  close(): void;
}

export function resourcePath(type: ResourceType, namespace?: string, name?: string, subresource?: string): string {
  const root = type.group ? `/apis/${type.group}/${type.version}` : `/api/${type.version}`;
  const scope = type.namespaced && namespace ? ['namespaces', namespace] : [];
  const segments = [...scope, type.plural, name, subresource].filter((segment) => segment !== undefined);
  return `${root}/${segments.map(encodeURIComponent).join('/')}`;
}
