import http2 from 'node:http2';
import https from 'node:https';
import { listen, startRelay } from './relay.js';

/** A TLS server for `handle(request, response)`, behind a relay. `protocol` is `h2` or `http/1.1`. */
export async function startFront({ protocol = 'h2', ...options }, handle) {
  const server =
    protocol === 'h2'
      ? http2.createSecureServer({ ...options, allowHTTP1: true }, handle)
      : https.createServer(options, handle);
  const inner = await listen(server);
  const relay = await startRelay(inner.port);
  const close = () => {
    relay.close();
    inner.close();
  };
  return { server, relay, url: `https://127.0.0.1:${relay.port}`, close };
}

export const status = (code, message = `status ${code}`) => ({ kind: 'Status', status: 'Failure', code, message });

export function answer(response, code, body = status(code), headers = {}) {
  response.writeHead(code, { 'content-type': 'application/json', ...headers });
  response.end(JSON.stringify(body));
}

/** Breaks one response, and over HTTP/2 leaves its connection alone. */
export function cut(response) {
  if (response.stream) response.stream.destroy(new Error('cut'));
  else response.destroy();
}
