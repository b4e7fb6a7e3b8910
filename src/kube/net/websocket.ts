// The handshake is made here because `ws` would call the http.request that the editor patches.
import { hash, randomBytes } from 'node:crypto';
import { ClientRequest } from 'node:http';
import type { Socket } from 'node:net';
import type { WebSocket } from 'ws';
import type { Credential } from '../auth/credential.ts';
import { type Timing, unlessAborted } from '../timing.ts';
import type { Incoming, Outgoing } from './connection.ts';
import type { Dialer } from './dial.ts';
import { networkError, type Peer } from './failures.ts';
import { startHeartbeat } from './heartbeat.ts';

/** RFC 6455, section 1.3. */
const HANDSHAKE_GUID = '258EAFA5-E914-47DA-95CA-C5AB0DC85B11';
/** The defaults of `ws`, which it applies only to a handshake of its own. */
const OPTIONS = { autoPong: true, allowSynchronousEvents: true, closeTimeout: 30_000, maxPayload: 100 * 2 ** 20 };

/** How `ws` itself adopts an upgraded socket. */
interface Adopter {
  _isServer: boolean;
  _protocol: string;
  setSocket(socket: Socket, head: Buffer, options: object): void;
}

export type Upgrade = Incoming & { webSocket?: WebSocket };

export async function upgrade(
  { path, headers, signal }: Outgoing,
  protocols: string[],
  credential: Credential,
  { dialer, peer, timing }: { dialer: Dialer; peer: Peer; timing: Timing },
): Promise<Upgrade> {
  const [ws, socket] = await Promise.all([import('ws'), dialer.dial(credential, ['http/1.1'], signal)]);
  const key = randomBytes(16).toString('base64');
  const answer = new Promise<Upgrade>((resolve, reject) => {
    const request = new ClientRequest({
      createConnection: () => socket,
      path,
      headers: {
        ...headers,
        host: dialer.server.host,
        connection: 'Upgrade',
        upgrade: 'websocket',
        'sec-websocket-version': '13',
        'sec-websocket-key': key,
        'sec-websocket-protocol': protocols.join(', '),
      },
    });
    const deadline = setTimeout(
      () => request.destroy(new Error(`no answer in ${timing.openMs / 1000} s`)),
      timing.openMs,
    );
    request.on('error', reject).once('close', () => clearTimeout(deadline));
    request.once('response', (body) => {
      body.on('error', () => {}).once('close', () => socket.destroy());
      const status = body.statusCode ?? 0;
      if (status >= 300) resolve({ status, headers: body.headers, body });
      else reject(new Error('the server, or a proxy before it, ignored the request for a WebSocket'));
    });
    request.once('upgrade', (body, _socket, head) => {
      const protocol = body.headers['sec-websocket-protocol'] ?? '';
      const isAccepted = body.headers['sec-websocket-accept'] === hash('sha1', key + HANDSHAKE_GUID, 'base64');
      if (!isAccepted || (protocol && !protocols.includes(protocol)))
        return reject(new Error('the handshake is not valid'));
      const webSocket = new ws.WebSocket(null as never, undefined, OPTIONS);
      const adopter = Object.assign(webSocket as unknown as Adopter, { _isServer: false, _protocol: protocol });
      adopter.setSocket(socket, head, OPTIONS);
      webSocket.pause();
      keepAlive(webSocket, socket, timing);
      resolve({ status: 101, headers: body.headers, body, webSocket });
    });
    request.end();
  });
  return unlessAborted(answer, signal).catch((error) => {
    socket.destroy();
    signal?.throwIfAborted();
    throw networkError(`Can't open a stream to`, peer, error);
  });
}

function keepAlive(webSocket: WebSocket, socket: Socket, timing: Timing): void {
  const stop = startHeartbeat(
    {
      // A ping would wait behind unsent data, and TCP itself notices a dead peer then.
      heard: () => (webSocket.isPaused || socket.writableLength > 0 ? undefined : socket.bytesRead),
      ping: () => webSocket.ping(),
      onDead: () => webSocket.terminate(),
    },
    timing,
  );
  webSocket.on('error', () => {}).once('close', stop);
}
