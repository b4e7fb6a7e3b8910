import { type ClientHttp2Session, connect, constants, type Settings } from 'node:http2';
import type { Socket } from 'node:net';
import type { Timing } from '../timing.ts';
import { Connection, type Exchange, type Outgoing } from './connection.ts';
import type { Peer } from './failures.ts';

/** What may be under way for one response ends up in our memory, so it grows only with the distance. */
const MIN_WINDOW_BYTES = 256 * 1024;
const MAX_WINDOW_BYTES = 4 * 2 ** 20;
const WANTED_BYTES_PER_MS = 50_000;
/** So large that a paused log never holds up the watches. */
const SESSION_WINDOW_BYTES = 2 ** 30;
const SESSION_MEMORY_MB = 256;
const USUAL_MAX_STREAMS = 100;

export class Http2Connection extends Connection {
  private readonly session: ClientHttp2Session;
  private maxStreams = USUAL_MAX_STREAMS;

  constructor(
    private readonly socket: Socket,
    peer: Peer,
    timing: Timing,
    onClose: () => void,
  ) {
    super(peer, timing, onClose);
    this.session = connect(peer.server, {
      createConnection: () => socket,
      settings: { enablePush: false, initialWindowSize: MIN_WINDOW_BYTES },
      maxSessionMemory: SESSION_MEMORY_MB,
    })
      .once('connect', () => {
        if (!this.session.destroyed) this.session.setLocalWindowSize(SESSION_WINDOW_BYTES);
        this.ping();
      })
      .on(
        'remoteSettings',
        (settings: Settings) => (this.maxStreams = settings.maxConcurrentStreams ?? USUAL_MAX_STREAMS),
      )
      .on('goaway', () => this.retire())
      .on('error', (error) => this.close(error))
      .on('close', () => this.close(new Error('the server closed it')));
  }

  /** A request past the server's limit would wait behind watches that never end. */
  hasRoom(): boolean {
    return !this.session.closed && !this.session.destroyed && this.exchanges.size < Math.max(this.maxStreams, 1);
  }

  protected heard(): number {
    return this.socket.bytesRead;
  }

  protected ping(): void {
    if (this.session.destroyed) return;
    this.session.ping((error, ms) => {
      if (error || this.session.destroyed) return;
      this.roundTripMs = Math.min(this.roundTripMs, ms);
      const wantedBytes = Math.round(this.roundTripMs * WANTED_BYTES_PER_MS);
      this.session.settings({ initialWindowSize: Math.min(Math.max(wantedBytes, MIN_WINDOW_BYTES), MAX_WINDOW_BYTES) });
    });
  }

  protected destroy(): void {
    this.session.destroy();
    this.socket.destroy();
  }

  protected start({ method, path, headers, body }: Outgoing, exchange: Exchange): () => void {
    const stream = this.session.request({ ...headers, ':method': method, ':path': path }, { endStream: !body });
    if (body) stream.end(body);
    const cut = () => exchange.fail(new Error('the answer was cut short'));
    stream.on('error', exchange.fail).on('close', cut);
    stream.once('response', (head) => {
      const sink = exchange.onHead(head[':status'] ?? 0, head, stream);
      // Node also emits 'end' for a stream that was reset, or whose socket closed.
      stream.once('end', () => (stream.rstCode ? cut() : sink.end())).pipe(sink, { end: false });
    });
    return () => {
      stream.close(constants.NGHTTP2_CANCEL);
      stream.unpipe().resume();
    };
  }
}
