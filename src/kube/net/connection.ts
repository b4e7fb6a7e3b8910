// What HTTP/2 and HTTP/1.1 connections share: deadlines, liveness, and one outcome for each exchange.
import type { IncomingHttpHeaders, OutgoingHttpHeaders } from 'node:http';
import { PassThrough, type Readable, type Writable } from 'node:stream';
import type { Timing } from '../timing.ts';
import { lostConnection, type Peer, Silence } from './failures.ts';
import { startHeartbeat } from './heartbeat.ts';

export interface Outgoing {
  method: string;
  /** With the server's prefix and the query. */
  path: string;
  headers: OutgoingHttpHeaders;
  body?: string;
  signal?: AbortSignal;
  /** How long the headers may take. */
  answerMs?: number;
  /** How long the body may pause. */
  silenceMs?: number;
}

export interface Incoming {
  status: number;
  headers: IncomingHttpHeaders;
  /** Ends only if it is whole, and fails otherwise. Read it or destroy it. */
  body: Readable;
}

export interface Exchange {
  /** The connection pipes `source` into the returned stream, and ends that if nothing was cut. */
  onHead(status: number, headers: IncomingHttpHeaders, source: Readable): Writable;
  fail: (cause: unknown) => void;
}

export abstract class Connection {
  /** Takes no more requests, and closes after its last. */
  isRetired = false;
  /** The quickest that the server has answered anything, which tells a near one from a far one. */
  roundTripMs = Infinity;
  protected readonly exchanges = new Set<Exchange>();
  private readonly stopHeartbeat: () => void;

  constructor(
    private readonly peer: Peer,
    timing: Timing,
    private readonly onClose: () => void,
  ) {
    this.stopHeartbeat = startHeartbeat(
      {
        heard: () => this.heard(),
        ping: () => this.ping(),
        onDead: () => this.close(new Silence(`no answer in ${timing.deadAfterMs / 1000} s`)),
        onWake: () => this.close(new Silence('this computer was asleep')),
      },
      timing,
    );
  }

  abstract hasRoom(): boolean;
  /** See `Pulse`. */
  protected abstract heard(): number | undefined;
  protected abstract ping(): void;
  protected abstract destroy(): void;
  /** Returns the function that releases the request, whether finished or not. */
  protected abstract start(outgoing: Outgoing, exchange: Exchange): () => void;

  send(outgoing: Outgoing): Promise<Incoming> {
    const { signal, answerMs, silenceMs } = outgoing;
    return new Promise((resolve, reject) => {
      signal?.throwIfAborted();
      const sentAt = performance.now();
      const body = new PassThrough().on('error', reject);
      const deadline = (ms: number | undefined, toError: (message: string) => Error) =>
        ms === undefined ? undefined : setTimeout(() => exchange.fail(toError(`no answer in ${ms / 1000} s`)), ms);
      let timer: NodeJS.Timeout | undefined;
      const exchange: Exchange = {
        onHead: (status, headers, source) => {
          this.roundTripMs = Math.min(this.roundTripMs, performance.now() - sentAt);
          clearTimeout(timer);
          timer = deadline(silenceMs, (message) => new Error(message));
          if (timer) source.on('data', () => timer?.refresh());
          resolve({ status, headers, body });
          return body;
        },
        fail: (cause) => {
          if (!body.writableEnded) body.destroy(lostConnection(this.peer, cause));
        },
      };
      const release = this.start(outgoing, exchange);
      timer = deadline(answerMs, (message) => new Silence(message));
      const abort = () => body.destroy(signal?.reason as Error);
      signal?.addEventListener('abort', abort);
      this.exchanges.add(exchange);
      body.once('close', () => {
        clearTimeout(timer);
        timer = undefined;
        signal?.removeEventListener('abort', abort);
        release();
        this.exchanges.delete(exchange);
        if (this.isRetired) this.retire();
      });
    });
  }

  retire(): void {
    this.isRetired = true;
    if (this.exchanges.size === 0) this.close(new Error('it was replaced'));
  }

  close(cause: unknown): void {
    this.isRetired = true;
    this.stopHeartbeat();
    this.exchanges.forEach((exchange) => exchange.fail(cause));
    this.destroy();
    this.onClose();
  }
}
