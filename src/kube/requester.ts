// Signs and sends requests, and repeats those that deserve it.
import { pipeline } from 'node:stream';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { createGunzip } from 'node:zlib';
import type { WebSocket } from 'ws';
import type { ApiRequest, Query } from './api.ts';
import type { Credential, CredentialSource } from './auth/credential.ts';
import type { ContextConfig } from './config/context.ts';
import { ConnectionError } from './errors.ts';
import type { Host } from './host.ts';
import type { Incoming, Outgoing } from './net/connection.ts';
import { Dialer } from './net/dial.ts';
import { lostConnection, networkError } from './net/failures.ts';
import { Transport } from './net/transport.ts';
import { upgrade } from './net/websocket.ts';
import { refusal } from './refusal.ts';
import { type Timing, unlessAborted } from './timing.ts';

/** Nearer than this, compressing takes the server longer than sending. */
const FAR_ROUND_TRIP_MS = 15;
const MAX_BUSY_RETRIES = 3;
const MAX_RETRY_AFTER_S = 10;

type Deadlines = Pick<Outgoing, 'answerMs' | 'silenceMs'>;

export class Requester {
  private readonly dialer: Dialer;
  private readonly transport: Transport;
  /** A credential was replaced after a 401 and none has been accepted since: another run would not help. */
  private hasRenewed = false;
  /** Paths that refused a fresh credential while others accept it, as a kubelet or an aggregated API may. */
  private readonly refusingPaths = new Set<string>();
  private isClosed = false;

  constructor(
    readonly config: ContextConfig,
    private readonly credentials: CredentialSource,
    private readonly host: Host,
    private readonly timing: Timing,
    onReachableAgain: () => void,
  ) {
    this.dialer = new Dialer(config, host, timing);
    this.transport = new Transport(this.dialer, config, timing, onReachableAgain);
  }

  async json<T>(request: ApiRequest): Promise<T> {
    const said = await text((await this.finite(request)).body).catch((error) => {
      request.signal?.throwIfAborted();
      throw lostConnection(this.config, error);
    });
    try {
      return (said ? JSON.parse(said) : undefined) as T;
    } catch {
      throw networkError('Got a bad answer from', this.config, new Error(`${request.path} is not JSON`));
    }
  }

  /** An answer that is expected to end. */
  finite(request: ApiRequest): Promise<Incoming> {
    const { answerMs } = this.timing;
    return this.open(request, { answerMs, silenceMs: answerMs }, !this.config.cluster.disableCompression);
  }

  open(request: ApiRequest, deadlines: Deadlines = {}, mayCompress = false): Promise<Incoming> {
    return this.send(request, async (outgoing, credential) => {
      // An unmeasured server counts as far: the first lists go out before any answer is in.
      if (mayCompress && this.transport.roundTripMs > FAR_ROUND_TRIP_MS) outgoing.headers['accept-encoding'] = 'gzip';
      return inflate(await this.transport.send({ ...outgoing, ...deadlines }, credential));
    });
  }

  async openSocket(request: ApiRequest, protocols: string[]): Promise<WebSocket> {
    const route = { dialer: this.dialer, peer: this.config, timing: this.timing };
    const attempt = (outgoing: Outgoing, credential: Credential) => upgrade(outgoing, protocols, credential, route);
    return (await this.send(request, attempt, true)).webSocket as WebSocket;
  }

  allowSignIn(): void {
    this.hasRenewed = false;
    this.refusingPaths.clear();
    this.credentials.allowRetry();
  }

  close(): void {
    this.isClosed = true;
    this.transport.close();
    this.credentials.close();
  }

  private async send<T extends Incoming>(
    request: ApiRequest,
    attempt: (outgoing: Outgoing, credential: Credential) => Promise<T>,
    isUpgrade = false,
  ): Promise<T> {
    const { path, method = 'GET', signal } = request;
    let credential = await this.credential(signal);
    for (let busyRetries = 0, mayRenew = true; ;) {
      const start = performance.now();
      const incoming = await attempt(this.outgoing(request, credential), credential);
      const { status } = incoming;
      // No query: that of an exec holds the user's command.
      this.host.log.debug(
        `${this.config.name}: ${method} ${path} ${status} in ${Math.round(performance.now() - start)} ms`,
      );
      if (status < 300) {
        this.hasRenewed = false;
        this.refusingPaths.delete(path);
        return incoming;
      }
      const isWatch = Boolean(request.query?.watch);
      const error = await refusal(incoming, { context: this.config.name, method, path, isWatch, isUpgrade });
      const retryAfterS = Number(incoming.headers['retry-after']);
      // A 429 was not carried out, but a write that met a 5xx may have been.
      const isBusy = status === 429 || (status >= 500 && method === 'GET');
      if (status === 401 && mayRenew) {
        mayRenew = false;
        const refused = credential;
        this.renew(refused, path);
        credential = await this.credential(signal);
        if (credential.authorization === refused.authorization && credential.cert === refused.cert) throw error;
      } else if (isBusy && retryAfterS <= MAX_RETRY_AFTER_S && busyRetries++ < MAX_BUSY_RETRIES) {
        await sleep(retryAfterS * this.timing.retryAfterUnitMs * (1 + Math.random() / 4), undefined, { signal });
        credential = await this.credential(signal);
      } else {
        throw error;
      }
    }
  }

  private renew(refused: Credential, path: string): void {
    const isFutile = this.hasRenewed || this.refusingPaths.has(path);
    // Reading a file again bothers nobody, but a plugin may open a browser.
    if (isFutile && this.config.user.plugin) return;
    this.credentials.discard(refused);
    this.hasRenewed = true;
    this.refusingPaths.add(path);
  }

  private async credential(signal: AbortSignal | undefined): Promise<Credential> {
    signal?.throwIfAborted();
    if (this.isClosed) throw new ConnectionError(`Context "${this.config.name}" is disconnected.`);
    return unlessAborted(this.credentials.get(), signal);
  }

  private outgoing(request: ApiRequest, { authorization }: Credential): Outgoing {
    const { method = 'GET', accept = 'application/json, */*', signal } = request;
    const body = request.body === undefined ? undefined : JSON.stringify(request.body);
    const type = request.contentType ?? (method === 'PATCH' ? 'application/merge-patch+json' : 'application/json');
    const headers = {
      ...this.config.impersonation,
      // The server names the field manager after it.
      'user-agent': 'syncsleuth',
      accept,
      ...(authorization && { authorization }),
      ...(body && { 'content-type': type, 'content-length': Buffer.byteLength(body) }),
    };
    const prefix = this.dialer.server.pathname.replace(/\/$/, '');
    return { method, path: prefix + request.path + queryString(request.query), headers, body, signal };
  }
}

function queryString(query: Query = {}): string {
  const pairs = Object.entries(query).flatMap(([name, values]) =>
    [values ?? []].flat().map((value): [string, string] => [name, String(value)]),
  );
  return pairs.length > 0 ? `?${new URLSearchParams(pairs).toString()}` : '';
}

function inflate(incoming: Incoming): Incoming {
  if (incoming.headers['content-encoding'] !== 'gzip') return incoming;
  return { ...incoming, body: pipeline(incoming.body, createGunzip({ chunkSize: 128 * 1024 }), () => {}) };
}
