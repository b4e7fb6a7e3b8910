// The one way to a server: TCP, the proxy's tunnel, then TLS. Requests, watches, logs and WebSockets all start here.
import { once } from 'node:events';
import { ClientRequest, type IncomingMessage } from 'node:http';
import { connect, isIP, type Socket } from 'node:net';
import { unescape } from 'node:querystring';
import { setImmediate as nextTurn } from 'node:timers/promises';
import tls from 'node:tls';
import type { Credential } from '../auth/credential.ts';
import type { ContextConfig } from '../config/context.ts';
import type { Host } from '../host.ts';
import { type Timing, unlessAborted } from '../timing.ts';
import { networkError } from './failures.ts';
import { chooseProxy, hostOf, portOf } from './proxy.ts';

const TCP_KEEP_ALIVE_MS = 30_000;

export type Protocol = 'h2' | 'http/1.1';
type Track = <T extends Socket>(socket: T) => T;

export class Dialer {
  readonly server: URL;
  private readonly sockets = new Set<Socket>();
  private secure?: { cert?: string; key?: string; context: tls.SecureContext };
  private isClosed = false;

  constructor(
    private readonly config: ContextConfig,
    private readonly host: Host,
    private readonly timing: Timing,
  ) {
    this.server = new URL(config.server);
  }

  async dial(credential: Credential, protocols: Protocol[], signal?: AbortSignal): Promise<Socket> {
    const layers: Socket[] = [];
    const attempt = new AbortController();
    const track: Track = (socket) => {
      layers.push(socket);
      this.sockets.add(socket);
      socket.on('error', (error) => attempt.abort(error));
      socket.once('close', () => {
        this.sockets.delete(socket);
        attempt.abort(new Error('the connection was closed'));
      });
      if (this.isClosed || attempt.signal.aborted) socket.destroy();
      return socket;
    };
    const { connectMs } = this.timing;
    const deadline = setTimeout(() => attempt.abort(new Error(`no answer in ${connectMs / 1000} s`)), connectMs);
    let proxy: URL | undefined;
    try {
      proxy = chooseProxy(this.server, this.config.cluster.proxyUrl, this.host.proxy(), process.env);
      return await unlessAborted(unlessAborted(this.open(proxy, credential, protocols, track), attempt.signal), signal);
    } catch (error) {
      attempt.abort();
      layers.forEach((socket) => socket.destroy());
      signal?.throwIfAborted();
      throw networkError(`Can't reach`, this.config, error, proxy);
    } finally {
      clearTimeout(deadline);
    }
  }

  /** Ends every socket, those of WebSockets included. */
  close(): void {
    this.isClosed = true;
    this.sockets.forEach((socket) => socket.destroy());
  }

  private async open(proxy: URL | undefined, credential: Credential, protocols: Protocol[], track: Track) {
    const first = proxy ?? this.server;
    const socket = track(connect({ host: hostOf(first), port: portOf(first), noDelay: true }));
    socket.setKeepAlive(true, TCP_KEEP_ALIVE_MS);
    const [secureContext] = await Promise.all([
      this.server.protocol === 'https:' && this.secureContext(credential),
      once(socket, 'connect'),
    ]);
    const tunnel = proxy ? await this.tunnel(socket, proxy, track) : socket;
    if (!secureContext) return tunnel;
    const { tlsServerName = hostOf(this.server), insecure } = this.config.cluster;
    return secure(
      tunnel,
      tlsServerName,
      { secureContext, ALPNProtocols: protocols, rejectUnauthorized: !insecure },
      track,
    );
  }

  /** The proxy resolves the server's name, which it alone may know. */
  private async tunnel(socket: Socket, proxy: URL, track: Track): Promise<Socket> {
    const [userId, password] = [unescape(proxy.username), unescape(proxy.password)];
    if (proxy.protocol.startsWith('socks')) {
      const { SocksClient } = await import('socks');
      await SocksClient.createConnection({
        command: 'connect',
        existing_socket: socket,
        proxy: { type: 5, host: hostOf(proxy), port: portOf(proxy), userId, password },
        destination: { host: hostOf(this.server), port: portOf(this.server) },
      });
      return socket;
    }
    if (proxy.protocol === 'https:') {
      const rejectUnauthorized = this.host.proxy().strictSsl !== false;
      const { ca } = this.config.cluster;
      socket = await secure(
        socket,
        hostOf(proxy),
        { ca: (await publicAuthorities()).concat(ca ?? []), rejectUnauthorized },
        track,
      );
    }
    const target = `${this.server.hostname}:${portOf(this.server)}`;
    const login = userId && {
      'proxy-authorization': `Basic ${Buffer.from(`${userId}:${password}`).toString('base64')}`,
    };
    const headers = { host: target, connection: 'keep-alive', ...login };
    const request = new ClientRequest({ method: 'CONNECT', path: target, headers, createConnection: () => socket });
    const [{ statusCode }] = (await once(request.on('error', () => {}).end(), 'connect')) as [IncomingMessage];
    if (statusCode === 200) return socket;
    throw new Error(
      `the proxy answered ${statusCode}${statusCode === 407 ? ', and wants a user and password in its URL' : ''}`,
    );
  }

  private async secureContext({ cert, key }: Credential): Promise<tls.SecureContext> {
    if (!this.secure || this.secure.cert !== cert || this.secure.key !== key) {
      const { ca, insecure } = this.config.cluster;
      // Like Go, trust the given certificates even if they are not roots.
      const trust = { ca: ca ?? (insecure ? [] : await publicAuthorities()), allowPartialTrustChain: true };
      this.secure = { cert, key, context: tls.createSecureContext({ ...trust, cert, key }) };
    }
    return this.secure.context;
  }
}

/** kubectl trusts what the operating system does, a company's own authority included. */
function publicAuthorities(): Promise<string[]> {
  // Reading them and then parsing them take 25 ms each, too long for one turn of the event loop.
  return nextTurn([...new Set([...tls.getCACertificates('default'), ...tls.getCACertificates('system')])]);
}

async function secure(socket: Socket, name: string, options: tls.ConnectionOptions, track: Track): Promise<Socket> {
  const secured = track(tls.connect({ ...options, socket, host: name, servername: isIP(name) ? undefined : name }));
  await once(secured, 'secureConnect');
  return secured;
}
