import assert from 'node:assert/strict';
import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import { LiveCluster } from '../../../src/cluster/live-cluster.ts';
import { reportOf, settled } from '../../../src/fleet/report.ts';
import { locate, resolveTarget } from '../../../src/fleet/targets.ts';
import { NAMESPACE } from '../../../src/model/kinds.ts';
import { Model } from '../../../src/model/model.ts';
import { until as whenModel } from '../../../src/model/reactive.ts';
import { deployment, merge } from '../../rig/fixtures/index.js';
import { sharedCluster, until } from '../../rig/index.js';
import { startFleet } from '../../support/connect.js';
import { entriesOf, scratchFile, writeKubeconfig } from '../../support/kubeconfigs.js';

describe('connections', () => {
  let cluster, admin, file;
  const started = [];
  const start = (contexts, options) => {
    started.push(startFleet(writeKubeconfig(file, contexts), options));
    return started.at(-1);
  };
  const at = (server) => merge(admin, { cluster: { server } });
  const statesOf = ({ fleet }) => fleet.all().map((one) => `${one.name} ${one.status().state}`);

  before(async () => {
    cluster = await sharedCluster();
    admin = entriesOf(cluster);
  });

  beforeEach(() => (file = scratchFile(cluster, 'kubeconfig')));

  afterEach(() => Promise.all(started.splice(0).map(({ close }) => close())));

  it('loads one context while another never answers, and reports a third that refuses', async () => {
    const silent = net
      .createServer((socket) => socket.on('error', () => {}).unref())
      .listen(0, '127.0.0.1')
      .unref();
    await once(silent, 'listening');
    const parts = start({
      dead: at('https://127.0.0.1:1'),
      good: admin,
      silent: at(`https://127.0.0.1:${silent.address().port}`),
    });
    const { fleet, model } = parts;
    const [, , good] = await Promise.all(['silent', 'dead', 'good'].map((name) => fleet.connect(name)));
    await until('the good one', () => good.isLoaded() && fleet.get('dead').isLoaded());
    assert.deepEqual(statesOf(parts).slice(0, 2), ['dead failed', 'good live']);
    await assert.rejects(
      resolveTarget(fleet, { kind: 'Pod', name: 'x' }),
      /Several contexts are connected \(dead, good, silent\)/,
    );
    await assert.rejects(
      resolveTarget(fleet, { context: 'dead', kind: 'Pod', name: 'x' }),
      /Can't reach dead: .*refused/i,
    );

    await fleet.disconnect('silent');
    await settled(fleet);
    assert.match(reportOf(fleet, []).contexts[0].error, /refused/i);
    await fleet.disconnect('good');
    assert.equal(model.sizeOf('good'), 0);
    silent.close();
  });

  it('counts as loaded only once it is, when the server was down at first', async () => {
    const sockets = new Set();
    let isUp = false;
    const relay = net.createServer((near) => {
      if (!isUp) return near.resetAndDestroy();
      const far = net.connect(cluster.port, '127.0.0.1');
      for (const socket of [near, far]) sockets.add(socket.on('error', () => {}));
      near.pipe(far).pipe(near);
    });
    await once(relay.listen(0, '127.0.0.1'), 'listening');
    const { fleet } = start({ a: at(`https://127.0.0.1:${relay.address().port}`) });
    const a = await fleet.connect();
    await settled(fleet);
    assert.equal(a.status().state, 'failed');

    isUp = true;
    a.refresh();
    assert.equal(a.status().state, 'connecting');
    assert.deepEqual(await whenModel(() => a.status().state === 'live' && a.isLoaded() && a.unreadable()), []);
    relay.close();
    for (const socket of sockets) socket.destroy();
  });

  it('is not retargeted by a change of current-context, and takes up new credentials', async () => {
    const parts = start({ a: entriesOf(cluster, 'nobody'), b: admin });
    const a = await parts.fleet.connect();
    await settled(parts.fleet);
    assert.ok(a.unreadable().includes('pods'));
    writeKubeconfig(file, { b: admin, a: admin });
    await parts.fleet.reload();
    await until('the new rights', () => a.unreadable().length === 0 && parts.model.ofKind('a', NAMESPACE).length > 0);
    assert.deepEqual(statesOf(parts), ['a live']);
  });

  it('is stale while new credentials wait for a sign-in, and keeps no old connection', async () => {
    const { fleet } = start({ a: admin });
    const a = await fleet.connect();
    await settled(fleet);
    const old = a.client;
    const exec = {
      apiVersion: 'client.authentication.k8s.io/v1',
      interactiveMode: 'Never',
      command: 'sleep',
      args: ['300'],
    };
    writeKubeconfig(file, { a: { cluster: admin.cluster, user: { exec } } });
    await fleet.reload();
    await until('staleness', () => a.status().state === 'stale');
    await assert.rejects(old.request({ path: '/version' }), /disconnected/);
    writeKubeconfig(file, { a: admin });
    await fleet.reload();
    await until('recovery', () => a.status().state === 'live');
  });

  it('takes up a remembered context that comes back, but not on another server', async () => {
    const first = start({ a: admin, b: admin });
    await Promise.all(['a', 'b'].map((name) => first.fleet.connect(name)));
    const second = start({ other: admin }, { memory: first.memory });
    await second.fleet.restore();
    assert.deepEqual(statesOf(second), ['a failed', 'b failed']);
    writeKubeconfig(file, { a: admin, b: at('https://127.0.0.1:1') });
    await second.fleet.refresh('b');
    await settled(second.fleet);
    assert.deepEqual([statesOf(second), second.retargeted], [['a live'], ['b']]);
  });

  it('disconnects when the server changes, while connected or between windows', async () => {
    const moved = { a: at(cluster.server.replace('127.0.0.1', '127.0.0.2')) };
    const first = start({ a: admin });
    await first.fleet.connect();
    const remembered = first.memory.contexts();
    writeKubeconfig(file, moved);
    await first.fleet.reload();
    assert.deepEqual([statesOf(first), first.retargeted, first.memory.contexts()], [[], ['a'], []]);

    const second = start(moved);
    second.memory.remember(remembered[0]);
    await second.fleet.restore();
    assert.deepEqual([statesOf(second), second.retargeted], [[], ['a']]);
  });

  it('runs a sign-in plugin at start-up only once the user has allowed that', async () => {
    const runs = scratchFile(cluster, 'runs');
    const apiVersion = 'client.authentication.k8s.io/v1';
    const credential = JSON.stringify({
      apiVersion,
      kind: 'ExecCredential',
      status: { token: entriesOf(cluster, 'viewer').user.token },
    });
    const exec = {
      apiVersion,
      interactiveMode: 'Never',
      command: 'sh',
      args: ['-c', `printf x >>${runs}; echo '${credential}'`],
    };
    const contexts = { sso: { cluster: admin.cluster, user: { exec } } };
    const { fleet, memory } = start(contexts);
    await fleet.connect();
    await settled(fleet);
    const restored = async () => {
      const parts = start(contexts, { memory });
      await parts.fleet.restore();
      await settled(parts.fleet);
      return statesOf(parts);
    };
    assert.deepEqual(await restored(), ['sso failed']);
    assert.equal(fs.readFileSync(runs, 'utf8'), 'x');
    memory.chooseSignIn(fleet.configOf('sso'), true);
    assert.deepEqual(await restored(), ['sso live']);
  });

  it('resolves a plain target, also one made a moment ago, and says what is wrong with a bad one', async () => {
    const parts = start({ a: admin });
    await parts.fleet.connect();
    const namespace = await cluster.newNamespace('targets');
    const find = async (target) => {
      const ref = await resolveTarget(parts.fleet, target);
      await locate(parts, ref);
      return ref;
    };
    await settled(parts.fleet);
    await cluster.apply(deployment({ name: 'web', namespace, replicas: 0 }));
    const ref = await find({ kind: 'deployments', namespace, name: 'web' });
    assert.deepEqual(ref, { context: 'a', group: 'apps', kind: 'Deployment', namespace, name: 'web' });
    assert.ok(parts.model.get(ref));
    await assert.rejects(parts.fleet.live('a').read({ ...ref, context: 'b' }), /is in b, not in a/);
    assert.equal((await find({ kind: 'Namespace', namespace: 'ignored', name: namespace })).namespace, undefined);

    await assert.rejects(find({ kind: 'Deployment', name: 'web' }), {
      message: 'Deployment default/web does not exist in a.',
    });
    await assert.rejects(find({ kind: 'Deploymnet', name: 'web' }), { message: 'a has no kind Deploymnet.' });
    await assert.rejects(find({ kind: 'Pod' }), /needs a "kind" and a "name"/);
    await assert.rejects(find({ kind: 'Pod', name: 7 }), /"name" must be a string/);
    await assert.rejects(find({ kind: 'Pod', name: '..' }), /can't be the name/);
    await assert.rejects(find({ context: 'b', kind: 'Pod', name: 'x' }), /Context b is not connected/);
    await cluster.delete({ kind: 'Namespace', name: namespace });
  });

  it('refuses a cluster that is too large, and says how to narrow it', async () => {
    const { client } = await start({ a: admin }).fleet.connect();
    const model = new Model();
    const large = new LiveCluster(client, model, { maxObjects: 2 });
    await until('the refusal', () => large.status().isTooLarge);
    assert.match(large.status().error, /more than 2 objects.*syncsleuth\.namespaces/);
    assert.equal(model.sizeOf('a'), 0);
  });
});
