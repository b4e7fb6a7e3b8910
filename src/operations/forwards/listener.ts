import { once } from 'node:events';
import { connect, createServer, type Server, type Socket } from 'node:net';
import { messageOf } from '../../kube/errors.ts';

export interface LocalPort {
  port: number;
  /** The user named it, so no other will do. */
  isChosen: boolean;
}

export interface Listener {
  port: number;
  /** Why this is not the port that was asked for, as a clause. */
  swappedBecause?: string;
  close(): void;
}

const FIRST_UNPRIVILEGED_PORT = 1024;
/** Makes 8080 of 80 and 8443 of 443. */
const UNPRIVILEGED_OFFSET = 8000;
const ANY_PORT = 0;
/** A port that is free for IPv4 may be taken for IPv6. */
const ANY_PORT_TRIES = 5;
const NO_IPV6 = ['EADDRNOTAVAIL', 'EAFNOSUPPORT', 'EPROTONOSUPPORT'];
const REFUSALS: Record<string, string> = { EADDRINUSE: 'is in use', EACCES: 'is privileged' };

const codeOf = (error: unknown): string => (error as NodeJS.ErrnoException).code ?? '';

export async function listen({ port, isChosen }: LocalPort, onConnection: (socket: Socket) => void): Promise<Listener> {
  const isPrivileged = !isChosen && port !== ANY_PORT && port < FIRST_UNPRIVILEGED_PORT;
  let swappedBecause = isPrivileged ? `port ${port} is privileged` : undefined;
  const ports = [isPrivileged ? port + UNPRIVILEGED_OFFSET : port, ...Array<number>(ANY_PORT_TRIES).fill(ANY_PORT)];
  for (const candidate of ports) {
    try {
      return { ...(await listenOnLoopback(candidate, onConnection)), swappedBecause };
    } catch (error) {
      const refusal = REFUSALS[codeOf(error)];
      if (!refusal) throw new Error(`local port ${port} can't be opened: ${messageOf(error)}.`, { cause: error });
      if (isChosen) throw new Error(`local port ${port} ${refusal}. Choose another.`, { cause: error });
      if (port !== ANY_PORT) swappedBecause ??= `port ${port} ${refusal}`;
    }
  }
  throw new Error('no local port is free.');
}

/** `localhost` means either address to a client, so the port must be ours on both. */
async function listenOnLoopback(port: number, onConnection: (socket: Socket) => void): Promise<Listener> {
  // Only Linux refuses to put a loopback listener in front of another program's wildcard one.
  if (process.platform !== 'linux' && port !== ANY_PORT && (await answers(port)))
    throw Object.assign(new Error(), { code: 'EADDRINUSE' });
  const servers: Server[] = [];
  const close = () => servers.forEach((server) => server.close());
  for (const host of ['127.0.0.1', '::1']) {
    const server = createServer({ allowHalfOpen: true, noDelay: true }, onConnection);
    // A failed accept, as when descriptors run out, costs only that connection.
    server.on('error', () => {});
    try {
      await once(server.listen({ host, port }), 'listening');
    } catch (error) {
      if (servers.length > 0 && NO_IPV6.includes(codeOf(error))) break;
      close();
      throw error;
    }
    servers.push(server);
    port = (server.address() as { port: number }).port;
  }
  return { port, close };
}

async function answers(port: number): Promise<boolean> {
  const socket = connect({ host: 'localhost', port });
  const [connected] = await Promise.allSettled([once(socket, 'connect')]);
  socket.destroy();
  return connected.status === 'fulfilled';
}
