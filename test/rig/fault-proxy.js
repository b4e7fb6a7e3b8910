// A misbehaving front end for the real API server. It signs in as the administrator.
import fs from 'node:fs';
import https from 'node:https';
import path from 'node:path';
import { createInterface } from 'node:readline';
import { answer, cut, startFront, status } from './network/front.js';

const line = (event) => `${JSON.stringify(event)}\n`;

/** What can happen to an open watch. Each swallows the events that follow. */
export const WATCH_FAULTS = {
  end: (response) => response.end(),
  cut,
  cutLine: (response) => response.end('{"type":"MODIFIED","object":{"metad'),
  malformedLine: (response) => response.write('{"type":"MODIFIED",,}\n'),
  goneEvent: (response) => response.end(line({ type: 'ERROR', object: status(410) })),
  errorEvent: (response) => response.end(line({ type: 'ERROR', object: status(500) })),
  silentWatch: () => {},
  goAway(response) {
    response.stream?.session.close();
    response.end();
  },
};

const refuse = (code, headers) => (response) => answer(response, code, status(code), headers);

/** What can happen to the next request of a kind: `list`, `continue` or `watch`. */
export const REQUEST_FAULTS = {
  goneStatus: ['watch', refuse(410)],
  expiredToken: ['continue', refuse(410)],
  busyWatch: ['watch', refuse(429, { 'retry-after': '1' })],
  busyList: ['list', refuse(429)],
  unavailable: ['watch', refuse(503)],
  internalError: ['continue', refuse(500)],
  gatewayPage: ['list', (response) => response.writeHead(502).end('<html>Bad Gateway</html>')],
  cutList: ['continue', (response) => response.writeHead(200).end('{"metadata":{},"items":[{"metadata":{"na')],
  unanswered: ['watch', () => {}],
};

/** Lists are served in pages of `pageSize`, so that a few objects need continue tokens. */
export async function startFaultProxy(cluster, { protocol, pageSize }) {
  const pem = (name) => fs.readFileSync(path.join(cluster.dir, 'pki', name), 'utf8');
  const agent = new https.Agent({ ca: pem('ca.crt'), cert: pem('admin.crt'), key: pem('admin.key'), keepAlive: true });
  const watches = new Set();
  let armed;

  function handle(request, response) {
    const url = new URL(request.url, cluster.server);
    const kind = ['watch', 'continue'].find((name) => url.searchParams.has(name)) ?? 'list';
    if (armed?.kind === kind) {
      const { strike } = armed;
      armed = undefined;
      return strike(response);
    }
    if (kind === 'list' && !url.searchParams.has('limit')) proxy.unpagedLists++;
    if (url.searchParams.has('limit')) url.searchParams.set('limit', pageSize);
    const upstream = https.get(url, { agent }, (real) => {
      if (response.destroyed || response.stream?.destroyed) return;
      response.writeHead(real.statusCode);
      if (kind !== 'watch') return real.on('error', () => cut(response)).pipe(response);
      response.flushHeaders();
      watches.add(response);
      createInterface({ input: real })
        .on('line', (text) => watches.has(response) && response.write(`${text}\n`))
        .on('error', () => watches.delete(response) && cut(response))
        .on('close', () => watches.delete(response) && response.end());
    });
    upstream.on('error', () => response.headersSent || cut(response));
    response.once('close', () => {
      watches.delete(response);
      upstream.destroy();
    });
  }

  const front = await startFront({ protocol, cert: pem('apiserver.crt'), key: pem('apiserver.key') }, handle);
  const proxy = {
    ...front,
    ca: pem('ca.crt'),
    watches,
    unpagedLists: 0,
    breakWatches(name) {
      for (const response of watches) {
        watches.delete(response);
        WATCH_FAULTS[name](response);
      }
    },
    /** Arms the fault, and forces the list and watch that it needs. */
    breakRequest(name) {
      const [kind, strike] = REQUEST_FAULTS[name];
      armed = { kind, strike };
      proxy.breakWatches('goneEvent');
    },
    isArmed: () => armed !== undefined,
    close() {
      front.close();
      agent.destroy();
    },
  };
  return proxy;
}
