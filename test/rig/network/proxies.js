// Forward proxies. Whatever host is asked for, they connect to that port on loopback, and note the target.
import { once } from 'node:events';
import http from 'node:http';
import https from 'node:https';
import net from 'node:net';
import { listen, splice } from './relay.js';

/** `login` is `user:password`. With `tls` (`{ cert, key }`) it is an HTTPS proxy. */
export async function startConnectProxy({ login, tls } = {}) {
  const targets = [];
  const server = tls ? https.createServer(tls) : http.createServer();
  server.on('connect', (request, socket) => {
    socket.on('error', () => {});
    if (login && request.headers['proxy-authorization'] !== `Basic ${btoa(login)}`) {
      return socket.end('HTTP/1.1 407 Proxy Authentication Required\r\n\r\n');
    }
    targets.push(request.url);
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    splice(socket, Number(request.url.split(':').at(-1)));
  });
  return { ...(await listen(server)), targets };
}

/** Wants a login, and a target given by name. */
export async function startSocksProxy({ login }) {
  const targets = [];
  const greet = async (socket) => {
    const answer = async (...bytes) => {
      socket.write(Buffer.from(bytes));
      return (await once(socket, 'data'))[0];
    };
    await once(socket, 'data');
    const auth = await answer(5, 2);
    const userEnd = 2 + auth[1];
    if (`${auth.subarray(2, userEnd)}:${auth.subarray(userEnd + 1)}` !== login) return socket.end(Buffer.from([1, 1]));
    const request = await answer(1, 0);
    const port = request.readUInt16BE(request.length - 2);
    targets.push(`${request.subarray(5, -2)}:${port}`);
    socket.write(Buffer.from([5, 0, 0, 1, 0, 0, 0, 0, 0, 0]));
    splice(socket, port);
  };
  const server = net.createServer((socket) => greet(socket).catch(() => socket.destroy()));
  return { ...(await listen(server)), targets };
}
