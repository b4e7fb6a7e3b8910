import assert from 'node:assert/strict';
import { once } from 'node:events';
import http from 'node:http';
import net from 'node:net';
import { text } from 'node:stream/consumers';
import { gzipSync } from 'node:zlib';
import { WebSocketServer } from 'ws';
import { ApiError, ConnectionError, isAbort } from '../../../src/kube/errors.ts';
import { answer, cut, status } from '../../rig/network/front.js';
import { startConnectProxy, startSocksProxy } from '../../rig/network/proxies.js';
import { listen } from '../../rig/network/relay.js';
import { until } from '../../rig/until.js';
import { certificate, contextOf, useClients } from './support.js';

const echo = async (request, response) =>
  answer(response, 200, { url: request.url, headers: request.headers, body: await text(request) });
const failsWith = (type, message) => (error) => (
  assert.ok(error instanceof type, error),
  assert.match(error.message, message),
  true
);
const path = '/api/v1/namespaces/shop/pods/web';

describe('the client', () => {
  const { serve, connect, open, closeLater } = useClients();

  async function serveSockets(options) {
    const front = await serve(echo, options);
    const sockets = new WebSocketServer({ noServer: true });
    front.server.on('upgrade', (request, socket, head) =>
      sockets.handleUpgrade(request, socket, head, (peer) => peer.send(request.url)),
    );
    return front;
  }

  for (const protocol of ['h2', 'http/1.1']) {
    describe(`over ${protocol}`, () => {
      it('keeps the path prefix, encodes the query, and reuses its connection', async () => {
        const front = await serve(echo, { protocol });
        const client = await connect(front, {
          cluster: { server: `${front.url}/k8s/c-1/` },
          user: { token: 's3cret' },
        });
        const query = { command: ['a b', '&'], tty: false, tailLines: 0, absent: undefined };
        const got = await client.request({ path, query, method: 'PATCH', body: { a: 'é' } });
        assert.equal(got.url, `/k8s/c-1${path}?command=a+b&command=%26&tty=false&tailLines=0`);
        assert.equal(got.body, '{"a":"é"}');
        assert.equal(got.headers['content-type'], 'application/merge-patch+json');
        assert.equal(got.headers.authorization, 'Bearer s3cret');
        await client.request({ path });
        assert.equal(front.relay.accepted, 1);
        assert.doesNotMatch(client.logged.join(), /s3cret/);
      });

      for (const [fault, strike] of Object.entries({
        'is cut': (front, response) => cut(response),
        'loses its connection': (front) => front.relay.sockets.forEach((socket) => socket.end()),
        'is reset': (front) => front.relay.reset(),
      })) {
        it(`fails a stream that ${fault}, rather than end it`, async () => {
          let held;
          const front = await serve((request, response) => (held = response).write('line\n'), { protocol });
          const body = await (await connect(front)).stream({ path });
          await once(body, 'readable');
          strike(front, held);
          await assert.rejects(text(body), failsWith(ConnectionError, /Lost the connection to context "test"/));
        });
      }

      it('releases a stream that is aborted or destroyed, and every socket on closing', async () => {
        let openCount = 0;
        const hold = (request, response) => (openCount++, response.on('close', () => openCount--).write('x'));
        const front = await serve(hold, { protocol });
        const [client, stop] = [await connect(front), new AbortController()];
        const [aborted, destroyed] = await Promise.all(
          [stop.signal, undefined, undefined].map((signal) => client.stream({ path, signal })),
        );
        stop.abort();
        destroyed.destroy();
        await assert.rejects(text(aborted), isAbort);
        await until('two streams to close', () => openCount === 1);
        client.close();
        await until('no sockets', () => front.relay.sockets.size === 0);
        await assert.rejects(client.request({ path }), /disconnected/);
      });

      it('waits out a busy server, but never repeats a write that may have happened', async () => {
        const codes = [429, 503, 200, 503, 200];
        const front = await serve((request, response) => answer(response, codes.shift(), {}, { 'retry-after': '1' }), {
          protocol,
        });
        const client = await connect(front);
        assert.deepEqual(await client.request({ path }), {});
        await assert.rejects(client.request({ path, method: 'POST', body: {} }), { code: 503 });
      });

      it('gives up on an answer that never comes', async () => {
        const client = await connect(await serve(() => {}, { protocol }), { timing: { answerMs: 30 } });
        await assert.rejects(client.request({ path }), failsWith(ConnectionError, /no answer in/));
      });
    });
  }

  it('opens another connection when the server allows no more streams', async () => {
    const front = await serve((request, response) => response.write('x'), { settings: { maxConcurrentStreams: 2 } });
    const client = await connect(front);
    for (let count = 0; count < 5; count++) await client.stream({ path });
    assert.equal(front.relay.accepted, 3);
  });

  it('lets a stream finish after the server says goodbye, and moves on to a new connection', async () => {
    const held = [];
    const front = await serve((request, response) => (held.push(response), response.write('x')));
    const client = await connect(front);
    const body = await client.stream({ path });
    held[0].stream.session.close();
    held[0].write('y');
    await until('the goodbye', () => body.readableLength === 2);
    await client.stream({ path });
    held[0].end('z');
    assert.equal(await text(body), 'xyz');
  });

  it('asks a far or unmeasured server for gzip, unless the kubeconfig says no', async () => {
    const front = await serve(
      (request, response) => {
        const isWanted = request.headers['accept-encoding'] === 'gzip';
        const send = () =>
          response
            .writeHead(200, isWanted ? { 'content-encoding': 'gzip' } : {})
            .end(isWanted ? gzipSync('true') : 'false');
        setTimeout(send, 25);
      },
      { protocol: 'http/1.1' },
    );
    for (const isDisabled of [false, true]) {
      const client = await connect(front, { cluster: { 'disable-compression': isDisabled } });
      assert.equal(await client.request({ path }), !isDisabled);
      assert.equal(await client.request({ path }), !isDisabled);
    }
  });

  it('speaks plain HTTP, without credentials', async () => {
    const { port } = closeLater(await listen(http.createServer(echo)));
    const client = open(await contextOf({ server: `http://127.0.0.1:${port}` }, { token: 't' }));
    assert.equal((await client.request({ path })).headers.authorization, undefined);
  });

  it('checks the certificate and the name of the server', async () => {
    const front = await serve(echo);
    const ask = async (cluster) => (await connect(front, { cluster, proxy: { strictSsl: false } })).request({ path });
    await assert.rejects(
      ask({ 'certificate-authority-data': btoa(certificate('other').cert) }),
      /Check the certificate authority/,
    );
    await assert.rejects(ask({ 'certificate-authority-data': null }), /Check the certificate authority/);
    await assert.rejects(ask({ 'tls-server-name': 'wrong.invalid' }), /tls-server-name/);
    assert.ok(await ask({ 'tls-server-name': 'api.invalid' }));
    assert.ok(await ask({ 'certificate-authority-data': null, 'insecure-skip-tls-verify': true }));
  });

  it('gives up on a server that accepts and says nothing', async () => {
    const mute = closeLater(await listen(net.createServer((socket) => socket.resume())));
    const client = await connect({ url: `https://127.0.0.1:${mute.port}` }, { timing: { connectMs: 50 } });
    await assert.rejects(client.request({ path }), /Can't reach context "test" .*no answer in/);
    await until('no sockets', () => mute.sockets.size === 0);
  });

  it('names the missing right when a front end does not, but not for admission', async () => {
    const front = await serve((request, response) =>
      request.method === 'POST'
        ? answer(response, 403, status(403, 'violates PodSecurity'))
        : response.writeHead(403).end('<html>'),
    );
    const client = await connect(front);
    await assert.rejects(
      client.request({ path: `${path}/log` }),
      failsWith(ApiError, /verb "get" on pods\/log in namespace shop/),
    );
    await assert.rejects(client.request({ path: '/apis/apps/v1/deployments' }), /verb "list" on deployments.apps\./);
    await assert.rejects(client.request({ path, method: 'POST' }), { message: 'violates PodSecurity' });
  });

  const login = 'me:p@ss';
  const proxies = {
    http: () => startConnectProxy({ login }),
    https: () => startConnectProxy({ login, tls: certificate('server') }),
    socks5: () => startSocksProxy({ login }),
  };
  for (const [scheme, start] of Object.entries(proxies)) {
    it(`sends requests and WebSockets through a ${scheme} proxy, which resolves the name`, async () => {
      const [front, proxy] = [await serveSockets(), closeLater(await start())];
      const target = `api.invalid:${front.relay.port}`;
      const through = (user) =>
        connect(front, {
          cluster: { server: `https://${target}/a:b`, 'proxy-url': `${scheme}://${user}@127.0.0.1:${proxy.port}` },
        });
      const client = await through('me:p%40ss');
      assert.equal((await client.request({ path })).url, `/a:b${path}`);
      const socket = await client.openSocket({ path }, ['v5', 'v4']);
      await client.request({ path });
      const message = once(socket, 'message');
      socket.resume();
      assert.equal(String((await message)[0]), `/a:b${path}`);
      assert.equal(socket.protocol, 'v5');
      assert.deepEqual(proxy.targets, [target, target]);
      await assert.rejects((await through('me:wrong')).request({ path }), /^(?!.*wrong).*through the proxy 127.0.0.1/);
    });
  }

  it('pings a quiet WebSocket, and ends a silent one', async () => {
    const front = await serveSockets();
    const client = await connect(front, { timing: { heartbeatMs: 10, pingAfterMs: 20, deadAfterMs: 300 } });
    const socket = await client.openSocket({ path }, ['v4']);
    socket.resume();
    await once(socket, 'pong');
    front.relay.silence();
    assert.equal((await once(socket, 'close'))[0], 1006);
  });

  it('discovers group by group on an old server, and survives broken groups', async () => {
    const group = (name, ...versions) => ({
      name,
      versions: versions.map((version) => ({ version })),
      preferredVersion: { version: 'v1' },
    });
    const kinds = (...names) => ({ resources: names.map((name) => ({ name, kind: name, namespaced: true })) });
    const pages = {
      '/api': { versions: ['v1'] },
      '/apis': { groups: [group('flux', 'v1beta1', 'v1'), group('metrics', 'v1')] },
      '/api/v1': kinds('pods', 'pods/log'),
      '/apis/flux/v1': kinds('new'),
      '/apis/flux/v1beta1': kinds('new', 'old'),
    };
    const client = await connect(
      await serve(({ url }, response) => answer(response, pages[url] ? 200 : 503, pages[url])),
    );
    const { types, brokenGroups } = await client.discover();
    assert.deepEqual(
      types.map(({ plural, version }) => `${plural} ${version}`),
      ['pods v1', 'new v1', 'old v1beta1'],
    );
    assert.deepEqual(brokenGroups, ['metrics']);
  });
});
