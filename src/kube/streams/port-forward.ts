// One WebSocket is one TCP connection to a pod. Each message is a channel byte, then the payload.
import { Duplex } from 'node:stream';
import type { WebSocket } from 'ws';
import type { KubeClient } from '../api.ts';
import { ConnectionError } from '../errors.ts';

export interface PodPort {
  namespace?: string;
  pod: string;
  port: number;
}

const DATA_CHANNEL = 0;
const DATA_PREFIX = Buffer.of(DATA_CHANNEL);
/** Each of the two channels starts with the port's number. */
const PORT_BYTES = 2;
const BUFFER_BYTES = 256 * 1024;
const MAX_ERROR_CHARACTERS = 2000;
/** The WebSocket ended without a close frame. */
const ABNORMAL_CLOSURE = 1006;

const NOT_LISTENING = /connection refused/i;
/** How container runtimes say that they never reached the port. */
const NEVER_CONNECTED =
  /connection refused|failed to (connect|dial|find sandbox)|is not running|namespace .*is closed/i;

/** The pod took none of the bytes that were sent, so they are safe to send to another. */
export class RefusedError extends Error {}

/** An open tunnel proves only that the pod's node answers: a closed port shows later, as a `RefusedError`. */
export async function openTunnel(client: KubeClient, to: PodPort, signal: AbortSignal): Promise<Tunnel> {
  const path = `/api/v1/namespaces/${to.namespace}/pods/${to.pod}/portforward`;
  return new Tunnel(await client.openSocket({ path, query: { ports: to.port }, signal }, ['v4.channel.k8s.io']), to);
}

/** Ends once all that the pod sent has been read. The protocol has no way to pass on the end of the input. */
export class Tunnel extends Duplex {
  /** Why it ended, unless the pod simply closed the connection. */
  failure?: Error;
  private readonly unreadPortBytes = [PORT_BYTES, PORT_BYTES];
  private errorText = '';

  constructor(
    private readonly socket: WebSocket,
    private readonly to: PodPort,
  ) {
    super({ highWaterMark: BUFFER_BYTES });
    socket.on('message', (message: Buffer) => this.receive(message));
    socket.once('close', (code) => {
      this.failure = this.failureOf(code);
      this.push(null);
    });
  }

  override _read(): void {
    if (this.socket.isPaused) this.socket.resume();
  }

  // What is sent after the pod has closed is dropped, and must not cut off the reply that is still being read.
  override _writev(chunks: { chunk: Buffer }[], done: () => void): void {
    this.socket.send(Buffer.concat([DATA_PREFIX, ...chunks.map(({ chunk }) => chunk)]), () => done());
  }

  override _destroy(error: Error | null, done: (error: Error | null) => void): void {
    this.socket.resume();
    this.socket.close();
    done(error);
  }

  private receive(message: Buffer): void {
    const channel = message[0] ?? DATA_CHANNEL;
    const unread = this.unreadPortBytes[channel];
    if (unread === undefined || this.destroyed) return;
    const payload = message.subarray(1 + unread);
    this.unreadPortBytes[channel] = Math.max(0, unread - message.subarray(1).length);
    if (channel !== DATA_CHANNEL) this.errorText = (this.errorText + payload.toString()).slice(-MAX_ERROR_CHARACTERS);
    else if (payload.length > 0 && !this.push(payload)) this.socket.pause();
  }

  private failureOf(closeCode: number): Error | undefined {
    const { pod, port } = this.to;
    if (NOT_LISTENING.test(this.errorText)) return new RefusedError(`nothing listens on port ${port} in pod ${pod}`);
    if (NEVER_CONNECTED.test(this.errorText)) return new RefusedError(`pod ${pod} can't be reached: ${this.errorText}`);
    if (this.errorText) return new Error(`pod ${pod} broke off a connection: ${this.errorText}`);
    return closeCode === ABNORMAL_CLOSURE ? new ConnectionError(`a connection to pod ${pod} was lost`) : undefined;
  }
}
