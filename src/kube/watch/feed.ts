// One list, or one watch request, delivered to its consumer. Recovery is the watcher's job.
import { paced } from '../../pace.ts';
import { type ApiRequest, type Query, resourcePath, type WatchOptions } from '../api.ts';
import { ApiError, ConnectionError, type Status } from '../errors.ts';
import type { Incoming } from '../net/connection.ts';
import { networkError } from '../net/failures.ts';
import { isProtobuf, PROTOBUF } from '../protobuf/message.ts';
import type { Requester } from '../requester.ts';
import type { Timing } from '../timing.ts';
import { JsonPageParser } from './json-page.ts';
import type { ListMetadata, PageParser } from './page.ts';
import { chunksOf, parseLean } from './parse.ts';
import { ProtobufPageParser } from './protobuf-page.ts';

const PAGE_SIZE = 1000;
const MIN_WATCH_S = 300;
/** How a proxy that can only pass or filter JSON refuses protobuf. */
const JSON_ONLY_CODES = [406, 415, 500];
const NEWLINE = 0x0a;

export interface RawObject {
  apiVersion?: string;
  kind?: string;
  metadata?: { resourceVersion?: string; managedFields?: unknown };
}

type WatchEvent =
  { type: 'ERROR'; object?: Status } | { type: 'ADDED' | 'MODIFIED' | 'DELETED' | 'BOOKMARK'; object?: RawObject };

class MalformedError extends ConnectionError {}

export class Feed {
  /** Where a watch would resume. Unset when a list is due. */
  resourceVersion?: string;
  private readonly apiVersion: string;
  private decodeProtobuf?: (bytes: Buffer) => RawObject;

  constructor(
    private readonly options: WatchOptions<RawObject>,
    private readonly requester: Requester,
    private readonly timing: Timing,
  ) {
    this.decodeProtobuf = options.decodeProtobuf;
    const { group, version } = options.type;
    this.apiVersion = group ? `${group}/${version}` : version;
  }

  async list(signal: AbortSignal, isPaged: boolean): Promise<void> {
    try {
      await this.readPages(signal, isPaged);
    } catch (error) {
      const isRefused = error instanceof ApiError && JSON_ONLY_CODES.includes(error.code);
      if (!this.decodeProtobuf || !(isRefused || error instanceof MalformedError)) throw error;
      this.decodeProtobuf = undefined;
      await this.readPages(signal, isPaged);
    }
  }

  /** A consistent read: the server's cache, which `resourceVersion=0` would allow, may be any age. */
  private async readPages(signal: AbortSignal, isPaged: boolean): Promise<void> {
    const { decodeProtobuf } = this;
    const ask = (token?: string) => {
      const size = token ? PAGE_SIZE : (this.options.firstPageSize ?? PAGE_SIZE);
      const query = { limit: isPaged ? size : undefined, continue: token };
      const request = this.request(query, 'PartialObjectMetadataList', signal);
      if (decodeProtobuf) request.accept = `${PROTOBUF}, application/json`;
      const answer = this.requester.finite(request);
      // It is awaited only after the page before it.
      answer.catch(() => {});
      return answer;
    };
    let next: Promise<Incoming> | undefined = ask();
    let metadata: ListMetadata | undefined;
    for (let isFirst = true; next; isFirst = false) {
      const { headers, body }: Incoming = await next;
      next = undefined;
      if (isFirst) this.options.onListStart();
      const page: PageParser<RawObject> =
        decodeProtobuf && isProtobuf(headers) ? new ProtobufPageParser(decodeProtobuf) : new JsonPageParser();
      const deliver = (objects: RawObject[] | undefined) => {
        if (!objects) throw this.malformed('list');
        metadata = page.metadata;
        if (metadata?.continue) next ??= ask(metadata.continue);
        if (objects.length > 0) this.options.onObjects(objects.map((object) => this.complete(object)));
      };
      for await (const chunk of chunksOf(body)) await paced(() => deliver(page.push(chunk)));
      await paced(() => deliver(page.end()));
    }
    if (!metadata?.resourceVersion) throw this.malformed('list');
    this.resourceVersion = metadata.resourceVersion;
    this.options.onListEnd();
  }

  /** Resolves when the server ends the watch. */
  async watch(signal: AbortSignal, onOpen: () => void): Promise<void> {
    const timeoutSeconds = Math.round(MIN_WATCH_S * (1 + Math.random()));
    const query = { watch: true, resourceVersion: this.resourceVersion, allowWatchBookmarks: true, timeoutSeconds };
    const deadlines = { answerMs: this.timing.openMs, silenceMs: this.timing.watchSilenceMs };
    const { body } = await this.requester.open(this.request(query, 'PartialObjectMetadata', signal), deadlines);
    onOpen();
    let partial: Buffer[] = [];
    for await (const chunk of chunksOf(body)) {
      const end = chunk.lastIndexOf(NEWLINE) + 1;
      if (end > 0) {
        const lines = Buffer.concat([...partial, chunk.subarray(0, end)]);
        await paced(() => this.deliverEvents(lines.toString()));
        partial = [];
      }
      if (end < chunk.length) partial.push(chunk.subarray(end));
    }
    this.deliverEvents(Buffer.concat(partial).toString());
  }

  private deliverEvents(lines: string): void {
    let changed: RawObject[] = [];
    const flush = () => {
      if (changed.length > 0) this.options.onObjects(changed);
      changed = [];
    };
    try {
      for (const line of lines.split('\n')) {
        if (!line.trim()) continue;
        const event = parseLean<WatchEvent>(line);
        if (event?.type === 'ERROR') throw new ApiError(event.object?.code ?? 500, event.object ?? {});
        // Skipping a bad line would lose a change; resuming from before it has the server send it again.
        if (!event?.object?.metadata?.resourceVersion) throw this.malformed('watch');
        if (event.type === 'ADDED' || event.type === 'MODIFIED') {
          changed.push(this.complete(event.object));
        } else if (event.type === 'DELETED') {
          flush();
          this.options.onDeleted(this.complete(event.object));
        } else if (event.type !== 'BOOKMARK') {
          throw this.malformed('watch');
        }
        this.resourceVersion = event.object.metadata.resourceVersion;
      }
    } finally {
      flush();
    }
  }

  private request(query: Query, metadataKind: string, signal: AbortSignal): ApiRequest {
    const { type, namespace, fieldSelector, labelSelector, metadataOnly } = this.options;
    const accept = metadataOnly ? `application/json;as=${metadataKind};g=meta.k8s.io;v=v1,application/json` : undefined;
    return { path: resourcePath(type, namespace), query: { ...query, fieldSelector, labelSelector }, accept, signal };
  }

  private complete(object: RawObject): RawObject {
    object.apiVersion = this.apiVersion;
    object.kind = this.options.type.kind;
    if (object.metadata?.managedFields) delete object.metadata.managedFields;
    return object;
  }

  private malformed(what: string): Error {
    const cause = new Error(`the ${what} of ${this.options.type.plural} is cut or malformed`);
    return new MalformedError(networkError('Got a bad answer from', this.requester.config, cause).message);
  }
}
