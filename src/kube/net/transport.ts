// Keeps a context's connections: as a rule a single HTTP/2 session.
import type { TLSSocket } from 'node:tls';
import type { Credential } from '../auth/credential.ts';
import { type Timing, unlessAborted } from '../timing.ts';
import type { Connection, Incoming, Outgoing } from './connection.ts';
import type { Dialer } from './dial.ts';
import type { Peer } from './failures.ts';
import { Http1Connection } from './http1.ts';
import { Http2Connection } from './http2.ts';

export class Transport {
  /** Each with the client certificate that it presented. */
  private readonly connections = new Map<Connection, string | undefined>();
  private opening?: Promise<void>;
  private wasUnreachable = false;

  constructor(
    private readonly dialer: Dialer,
    private readonly peer: Peer,
    private readonly timing: Timing,
    private readonly onReachableAgain: () => void,
  ) {}

  /** Infinite until it has been measured. */
  get roundTripMs(): number {
    return Math.min(...this.connections.keys().map((connection) => connection.roundTripMs));
  }

  async send(outgoing: Outgoing, credential: Credential): Promise<Incoming> {
    for (;;) {
      for (const [connection, cert] of this.connections) {
        if (cert !== credential.cert) connection.retire();
        if (!connection.isRetired && connection.hasRoom()) return connection.send(outgoing);
      }
      this.opening ??= this.open(credential).finally(() => (this.opening = undefined));
      await unlessAborted(this.opening, outgoing.signal);
    }
  }

  close(): void {
    this.connections.forEach((_, connection) => connection.close(new Error('it was disconnected')));
    this.dialer.close();
  }

  private async open(credential: Credential): Promise<void> {
    const socket = await this.dialer.dial(credential, ['h2', 'http/1.1']).catch((error) => {
      this.wasUnreachable = true;
      throw error;
    });
    const onClose = () => this.connections.delete(connection);
    const dialAnother = () => this.dialer.dial(credential, ['http/1.1']);
    const connection: Connection =
      (socket as TLSSocket).alpnProtocol === 'h2'
        ? new Http2Connection(socket, this.peer, this.timing, onClose)
        : new Http1Connection(socket, dialAnother, this.peer, this.timing, onClose);
    this.connections.set(connection, credential.cert);
    if (this.wasUnreachable) this.onReachableAgain();
    this.wasUnreachable = false;
  }
}
