import { once } from 'node:events';
import net from 'node:net';

/** Listens on loopback, and remembers the sockets so that `close` can end them. */
export async function listen(server, host = '127.0.0.1') {
  const sockets = new Set();
  server.on('connection', (socket) => {
    sockets.add(socket);
    socket.on('error', () => {}).once('close', () => sockets.delete(socket));
  });
  await once(server.listen(0, host), 'listening');
  const close = () => {
    server.close();
    sockets.forEach((socket) => socket.destroy());
  };
  return { port: server.address().port, sockets, close };
}

/** Joins a socket to a port on loopback. Returns the function that makes the link swallow all traffic. */
export function splice(socket, port) {
  const upstream = net.connect({ port, host: '127.0.0.1', noDelay: true });
  upstream.on('error', () => socket.destroy());
  socket.once('close', () => upstream.destroy());
  socket.pipe(upstream).pipe(socket);
  return () => {
    socket.unpipe().resume();
    upstream.unpipe().removeAllListeners('error').destroy();
  };
}

/** A TCP relay with the faults of a network. */
export async function startRelay(targetPort) {
  const silencers = new WeakMap();
  const server = net.createServer({ noDelay: true }, (socket) => {
    relay.accepted++;
    silencers.set(socket, splice(socket, targetPort));
  });
  const { port, sockets, close } = await listen(server);
  const relay = {
    port,
    sockets,
    accepted: 0,
    /** Also refuses new connections, until `reopen`. */
    close,
    reopen: () => once(server.listen(port, '127.0.0.1'), 'listening'),
    reset: () => sockets.forEach((socket) => socket.resetAndDestroy()),
    /** The open connections turn half-open. */
    silence: () => sockets.forEach((socket) => silencers.get(socket)()),
  };
  return relay;
}
