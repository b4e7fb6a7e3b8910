// The channel protocol of `pods/exec` and `pods/attach`.
import { StringDecoder } from 'node:string_decoder';
import type { WebSocket } from 'ws';
import type { ApiRequest, KubeClient } from '../api.ts';
import type { Status } from '../errors.ts';

/**
 * Not v5, which adds only a half-close. The API server translates v5, and reports Success when its own connection to
 * the kubelet breaks. It passes v4 through, so that such a break reaches us as one.
 */
const PROTOCOLS = ['v4.channel.k8s.io'];
const [STDIN, STDOUT, STDERR, STATUS, RESIZE] = [0, 1, 2, 3, 4];
/** Proxies limit the size of a message, and a paste can be of any size. */
const MAX_INPUT_BYTES = 32 * 1024;

/** `failed`: the runtime could not run the command, or see it through. `closed`: we hung up. */
export type Ending =
  { type: 'exited'; code: number } | { type: 'failed'; message: string } | { type: 'lost' } | { type: 'closed' };

/** One process in a container, until exactly one ending. */
export class Exec {
  readonly ending: Promise<Ending>;
  private readonly decoders = new Map([STDOUT, STDERR].map((channel) => [channel, new StringDecoder()]));
  private readonly ended = Promise.withResolvers<Ending>();
  private status = '';
  private isOver = false;

  /** The request's signal ends the session too. `onOutput` gets both streams, in whole characters. */
  static async open(client: KubeClient, request: ApiRequest, onOutput: (text: string) => void): Promise<Exec> {
    return new Exec(await client.openSocket(request, PROTOCOLS), onOutput, request.signal);
  }

  private constructor(
    private readonly socket: WebSocket,
    private readonly onOutput: (text: string) => void,
    private readonly signal: AbortSignal | undefined,
  ) {
    this.ending = this.ended.promise;
    socket.on('message', (message: Buffer) => this.receive(message));
    // Output can follow the status, so the close is what ends a session.
    socket.once('close', () => this.end(endingOf(this.status)));
    socket.resume();
    signal?.addEventListener('abort', this.close);
    if (signal?.aborted) this.close();
  }

  write(text: string): void {
    const bytes = Buffer.from(text);
    for (let start = 0; start < bytes.length; start += MAX_INPUT_BYTES)
      this.send(STDIN, bytes.subarray(start, start + MAX_INPUT_BYTES));
  }

  resize(columns: number, rows: number): void {
    this.send(RESIZE, Buffer.from(JSON.stringify({ Width: columns, Height: rows })));
  }

  /** Holds the output back, and with it the process. */
  pause(): void {
    this.socket.pause();
  }

  resume(): void {
    this.socket.resume();
  }

  readonly close = (): void => this.end({ type: 'closed' });

  private send(channel: number, payload: Buffer): void {
    if (!this.isOver) this.socket.send(Buffer.concat([Buffer.of(channel), payload]));
  }

  private receive(message: Buffer): void {
    if (this.isOver) return;
    const [channel = -1] = message;
    if (channel === STATUS) this.status += message.toString('utf8', 1);
    else this.emit(this.decoders.get(channel)?.write(message.subarray(1)));
  }

  private emit(text: string | undefined): void {
    if (text) this.onOutput(text);
  }

  private end(ending: Ending): void {
    if (this.isOver) return;
    this.isOver = true;
    this.signal?.removeEventListener('abort', this.close);
    this.socket.terminate();
    for (const decoder of this.decoders.values()) this.emit(decoder.end());
    this.ended.resolve(ending);
  }
}

/** A close without a whole status is a lost connection, never an exit with 0. */
function endingOf(said: string): Ending {
  let status: Status & { status?: string };
  try {
    status = { ...(JSON.parse(said) as Status) };
  } catch {
    return { type: 'lost' };
  }
  if (status.status === 'Success') return { type: 'exited', code: 0 };
  const code = Number(status.details?.causes?.find(({ reason }) => reason === 'ExitCode')?.message);
  if (Number.isInteger(code)) return { type: 'exited', code };
  return { type: 'failed', message: status.message ?? said };
}
