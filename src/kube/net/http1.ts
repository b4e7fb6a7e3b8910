import { Agent, ClientRequest, type OutgoingHttpHeaders } from 'node:http';
import type { Socket } from 'node:net';
import type { Timing } from '../timing.ts';
import { Connection, type Exchange, type Outgoing } from './connection.ts';
import type { Peer } from './failures.ts';

const MAX_IDLE_SOCKETS = 4;

/** For servers and front ends without HTTP/2: a pool of sockets that lives and dies as one. */
export class Http1Connection extends Connection {
  private readonly agent = new Agent({ keepAlive: true, maxFreeSockets: MAX_IDLE_SOCKETS });
  private readonly server: URL;
  private chunksHeard = 0;
  private authorization: OutgoingHttpHeaders['authorization'];
  private isDestroyed = false;

  constructor(
    private unused: Socket | undefined,
    dial: () => Promise<Socket>,
    peer: Peer,
    timing: Timing,
    onClose: () => void,
  ) {
    super(peer, timing, onClose);
    this.server = new URL(peer.server);
    this.agent.createConnection = (_options, done) => {
      const socket = this.unused;
      this.unused = undefined;
      if (socket?.writable) return socket;
      dial().then(
        (dialled) => done?.(null, this.isDestroyed ? dialled.destroy() : dialled),
        (error: Error) => (done as (error: Error) => void)(error),
      );
      return undefined;
    };
  }

  hasRoom(): boolean {
    return true;
  }

  protected heard(): number | undefined {
    return this.exchanges.size > 0 ? this.chunksHeard : undefined;
  }

  /** Any answer will do. */
  protected ping(): void {
    const path = `${this.server.pathname.replace(/\/$/, '')}/version`;
    const headers = this.authorization ? { authorization: this.authorization } : {};
    this.send({ method: 'GET', path, headers }).then(
      ({ body }) => body.resume(),
      () => {},
    );
  }

  protected destroy(): void {
    this.isDestroyed = true;
    this.unused?.destroy();
    this.agent.destroy();
  }

  protected start({ method, path, headers, body }: Outgoing, exchange: Exchange): () => void {
    this.authorization = headers.authorization;
    // Not http.request, which the editor patches to replace our agent, and with it our TLS settings and proxy.
    const request = new ClientRequest({
      agent: this.agent,
      method,
      path,
      headers: { ...headers, host: this.server.host },
    });
    let isWhole = false;
    request.on('error', exchange.fail).once('response', (response) => {
      this.chunksHeard++;
      response.on('data', () => this.chunksHeard++).once('end', () => (isWhole = true));
      response.on('error', () => exchange.fail(new Error('the answer was cut short')));
      response.pipe(exchange.onHead(response.statusCode ?? 0, response.headers, response));
    });
    request.end(body);
    return () => isWhole || request.destroy();
  }
}
