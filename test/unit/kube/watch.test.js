import assert from 'node:assert/strict';
import { backoffMs, DEFAULT_TIMING } from '../../../src/kube/timing.ts';
import { answer, cut, status } from '../../rig/network/front.js';
import { until } from '../../rig/until.js';
import { mirror, useClients } from './support.js';

const pod = (name, resourceVersion) => ({ metadata: { name, resourceVersion } });

describe('watching', () => {
  const { serve, connect } = useClients();

  /** A server with one pod. `refusals` are the codes of its next answers; `asked` tells lists from watches. */
  async function start({ protocol, timing, refusals = [], options } = {}) {
    const scene = { asked: [], watches: [], refusals, pings: 0 };
    scene.front = await serve(
      (request, response) => {
        if (request.url === '/version') return (scene.pings++, answer(response, 200));
        const query = new URLSearchParams(request.url.split('?')[1]);
        scene.asked.push(query.has('watch') ? `watch ${query.get('resourceVersion')}` : 'list');
        if (scene.refusals.length > 0) return answer(response, scene.refusals.shift());
        if (!query.has('watch'))
          return answer(response, 200, { metadata: { resourceVersion: '1' }, items: [pod('a', '1')] });
        response.writeHead(200).write('\n');
        scene.watches.push(response);
      },
      { protocol },
    );
    scene.client = await connect(scene.front, { timing });
    scene.state = mirror(scene.client, options);
    scene.watch = (count) => until(`watch ${count}`, () => scene.watches[count - 1]);
    scene.send = (type, object) => scene.watches.at(-1).write(`${JSON.stringify({ type, object })}\n`);
    /** Proves that the client is reading the newest watch. */
    scene.settle = async (count) => {
      await scene.watch(count);
      scene.send('ADDED', pod(`mark-${count}`, '2'));
      await until('the mark', () => scene.state.objects.has(`mark-${count}`));
    };
    return scene;
  }

  it('keeps its promises of 5, 45 and 150 seconds by default', () => {
    const { graceMs, heartbeatMs, deadAfterMs, watchSilenceMs, firstBackoffMs } = DEFAULT_TIMING;
    assert.ok(graceMs < 5_000 && heartbeatMs + deadAfterMs < 45_000 && watchSilenceMs + firstBackoffMs < 150_000);
  });

  it('backs off with jitter, up to a limit', () => {
    const waits = [0, 3, 2000].map((failures) => backoffMs(failures, DEFAULT_TIMING));
    [500, 4_000, 30_000].forEach((most, index) => assert.ok(waits[index] >= most / 2 && waits[index] <= most));
    assert.notEqual(backoffMs(3, DEFAULT_TIMING), waits[1]);
  });

  it('resumes from a bookmark after a routine end, without trouble', async () => {
    const { asked, state, send, watch, settle } = await start({ timing: { graceMs: 0 } });
    const first = await watch(1);
    send('ADDED', pod('b', '2'));
    send('DELETED', pod('b', '3'));
    send('BOOKMARK', pod(undefined, '18446744073709551617'));
    first.end();
    await settle(2);
    assert.deepEqual(asked, ['list', 'watch 1', 'watch 18446744073709551617']);
    assert.deepEqual([...state.objects.keys()], ['a', 'mark-2']);
    assert.deepEqual(state.objects.get('a'), { apiVersion: 'v1', kind: 'Pod', ...pod('a', '1') });
    assert.deepEqual(state.troubles, []);
  });

  for (const [fault, spoil] of Object.entries({
    'refuses protobuf': (response) => answer(response, 406),
    'garbles protobuf': (response) =>
      response.writeHead(200, { 'content-type': 'application/vnd.kubernetes.protobuf' }).end('k8s\0\ufffd\ufffd'),
  })) {
    it(`lists in JSON, without trouble, through a proxy that ${fault}`, async () => {
      const front = await serve((request, response) => {
        if (request.headers.accept.includes('protobuf')) spoil(response);
        else if (request.url.includes('watch=')) response.writeHead(200).write('\n');
        else answer(response, 200, { metadata: { resourceVersion: '1' }, items: [pod('a', '1')] });
      });
      const state = mirror(await connect(front), { decodeProtobuf: () => assert.fail('There is no item.') });
      await until('the list', () => state.lists === 1);
      assert.deepEqual([[...state.objects.keys()], state.troubles], [['a'], []]);
    });
  }

  it('resumes after a cut and lists after a 410, without trouble if that is quick', async () => {
    const { asked, state, send, watches, settle } = await start();
    await settle(1);
    cut(watches[0]);
    await settle(2);
    send('ERROR', status(410));
    await settle(3);
    assert.deepEqual(asked, ['list', 'watch 1', 'watch 2', 'list', 'watch 1']);
    assert.deepEqual([...state.objects.keys()], ['a', 'mark-3']);
    assert.deepEqual(state.troubles, []);
  });

  it('backs off from a watch that ends at once, until the user asks', async () => {
    const timing = { shortWatchMs: 60_000, firstBackoffMs: 600_000, maxBackoffMs: 600_000, graceMs: 10 };
    const { client, state, watch, settle } = await start({ timing });
    (await watch(1)).end();
    assert.match((await until('trouble', () => state.trouble)).message, /ended the watch at once/);
    client.retryNow();
    await settle(2);
    assert.equal(state.trouble, undefined);
  });

  it('reports a refused connection, and clears it only after a new list', async () => {
    const { front, state, settle } = await start({ timing: { graceMs: 10 } });
    await settle(1);
    front.relay.close();
    await until('trouble', () => /Can't reach context "test".*ECONNREFUSED/.test(state.trouble?.message));
    await front.relay.reopen();
    await until('recovery', () => !state.trouble);
    assert.deepEqual([...state.objects.keys()], ['a']);
  });

  for (const code of [403, 404]) {
    it(`parks on a ${code} until the user asks`, async () => {
      const { asked, client, state, settle } = await start({ refusals: [code], timing: { firstBackoffMs: 0 } });
      assert.equal((await until('trouble', () => state.trouble)).code, code);
      for (let count = 0; count < 5; count++) await client.request({ path: '/version' });
      assert.deepEqual(asked, ['list']);
      client.retryNow();
      await settle(1);
      assert.equal(state.trouble, undefined);
    });
  }

  it('does not park on the refusals of a server that is starting', async () => {
    const { front, refusals, state, settle } = await start();
    await settle(1);
    refusals.push(403, 503, 404);
    front.relay.reset();
    await settle(2);
    assert.deepEqual(state.troubles, []);
  });

  for (const protocol of ['h2', 'http/1.1']) {
    it(`notices a half-open connection over ${protocol}`, async () => {
      const scene = await start({ protocol, timing: { heartbeatMs: 10, pingAfterMs: 20, deadAfterMs: 400 } });
      await scene.settle(1);
      scene.watches[0].stream?.session.on('ping', () => scene.pings++);
      await until('pings', () => scene.pings > 2);
      scene.front.relay.silence();
      await scene.settle(2);
      assert.match(scene.state.troubles[0].message, /no answer in 0.4 s/);
      assert.equal(scene.state.trouble, undefined);
    });
  }

  it('replaces a single silent watch', async () => {
    const { asked, front, state, watch } = await start({ timing: { watchSilenceMs: 30 } });
    await watch(2);
    assert.deepEqual(asked.slice(0, 3), ['list', 'watch 1', 'watch 1']);
    assert.deepEqual([front.relay.accepted, state.troubles], [1, []]);
  });

  it('distrusts its data on waking from sleep', async () => {
    let sleptMs = 0;
    const { state, settle } = await start({ timing: { heartbeatMs: 10, now: () => Date.now() + sleptMs } });
    await settle(1);
    sleptMs = 3_600_000;
    await settle(2);
    assert.match(state.troubles[0].message, /asleep/);
    assert.deepEqual([state.lists, state.trouble], [2, undefined]);
  });

  it('survives a consumer that throws', async () => {
    let calls = 0;
    const onObjects = () => assert.ok(calls++ > 0);
    const { asked, watch } = await start({ options: { onObjects, onTrouble: assert.fail } });
    await watch(1);
    assert.deepEqual(asked, ['list', 'list', 'watch 1']);
  });

  it('delivers nothing after it is stopped, even from the same chunk', async () => {
    const stop = new AbortController();
    const { state, watch } = await start({ options: { signal: stop.signal, onDeleted: () => stop.abort() } });
    const response = await watch(1);
    const events = ['DELETED', 'ADDED'].map((type) => `${JSON.stringify({ type, object: pod('late', '2') })}\n`);
    response.write(events.join(''));
    await until('the watch to close', () => response.stream.destroyed);
    assert.deepEqual([[...state.objects.keys()], state.troubles], [['a'], []]);
  });
});
