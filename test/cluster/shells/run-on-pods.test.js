import assert from 'node:assert/strict';
import { podsOf } from '../../../src/model/ownership.ts';
import { loadOwnerChains } from '../../../src/operations/shells/owner-chain.ts';
import { choosePods } from '../../../src/operations/shells/pod-selection.ts';
import { runOnPods } from '../../../src/operations/shells/run-on-pods.ts';
import { custom, MISSING_IMAGE, pod, statefulSet } from '../../rig/fixtures/index.js';
import { needsNodes, sharedCluster, until } from '../../rig/index.js';
import { connect } from '../../support/connect.js';
import { isReady, refTo, unhurried } from './support.js';

describe('Run on Pods', () => {
  let rig, live, namespace, db, operated, top;
  const podRef = (name) => ({ context: 'test', group: '', kind: 'Pod', namespace, name });
  const outputs = ({ results }) => results.map(({ output }) => output.trim());

  async function run(target, pods, command = ['hostname'], { progress = unhurried(), ...options } = {}) {
    const wish = { target, pods, command, ...options };
    await loadOwnerChains(live.cluster, target);
    return await runOnPods(live.cluster, wish, choosePods(live.model, wish), progress);
  }

  before(async function () {
    needsNodes(this);
    rig = await sharedCluster();
    namespace = await rig.newNamespace('run');
    const readinessProbe = { exec: { command: ['sh', '-c', '[ $(hostname) != db-2 ]'] }, periodSeconds: 1 };
    [db, top] = await rig.apply(
      statefulSet({ name: 'db', namespace, replicas: 3, container: { readinessProbe } }),
      custom('Database', { name: 'top', namespace }),
    );
    [operated] = await rig.apply(custom('Database', { name: 'pg', namespace, owner: top }));
    const member = (name, role, more) => pod({ name, namespace, owner: operated, labels: { role }, ...more });
    await rig.apply(
      member('pg-1', 'replica', { script: 'rm /bin/sh; exec sleep 9999' }),
      member('pg-2', 'leader'),
      member('pg-3', 'replica', { image: MISSING_IMAGE }),
    );
    live = await connect(rig.kubeconfig);
    await until('four ready pods and one that is not', () => {
      const pods = [db, operated].flatMap((owner) => podsOf(live.model, refTo(owner)));
      return pods.filter(isReady).length === 4 && live.model.get(podRef('db-2')).status.phase === 'Running';
    });
    db = refTo(db);
  });

  after(async () => {
    await live?.close();
    if (namespace) await rig.delete({ kind: 'Namespace', name: namespace });
  });

  it("gives each healthy pod's output and exit code, and why the others were passed over", async () => {
    const command = ['sh', '-c', 'echo "$0 $(hostname)" >&2; exit $(hostname | cut -c4)', 'a b&c=$(d) ż'];
    assert.deepEqual(await run(db, 'all', command), {
      results: [
        { pod: 'db-0', exitCode: 0, output: 'a b&c=$(d) ż db-0\n' },
        { pod: 'db-1', exitCode: 1, output: 'a b&c=$(d) ż db-1\n' },
      ],
      skipped: [{ pod: 'db-2', reason: 'running but not ready' }],
    });
  });

  it("chooses among all pods of the workload, from any pod's row", async () => {
    assert.deepEqual(outputs(await run(podRef('db-2'), 'any')), ['db-0']);
    assert.deepEqual(outputs(await run(podRef('db-1'), 'any')), ['db-1']);
    assert.deepEqual(outputs(await run(podRef('db-0'), { ordinal: 1 })), ['db-1']);
    assert.deepEqual(outputs(await run(podRef('db-2'), 'this')), ['db-2']);
    await assert.rejects(
      run(db, { ordinal: 2 }),
      /db-0: not ordinal 2; db-1: not ordinal 2; db-2: running but not ready/,
    );
  });

  it("works under an operator's kind, also through an object between", async () => {
    for (const target of [refTo(top), refTo(operated), podRef('pg-1')]) {
      const result = await run(target, { label: 'role=leader' });
      assert.deepEqual(outputs(result), ['pg-2']);
      assert.deepEqual(result.skipped[0], { pod: 'pg-1', reason: 'does not match role=leader' });
    }
  });

  it('does not run on a leader that has stepped down since it was chosen', async () => {
    const wish = { target: refTo(operated), pods: { label: 'role=leader' }, command: ['hostname'] };
    const choice = choosePods(live.model, wish);
    await rig.patch(podRef('pg-2'), { metadata: { labels: { role: 'replica' } } });
    await assert.rejects(runOnPods(live.cluster, wish, choice, unhurried()), /pg-2: changed meanwhile: does not match/);
  });

  it('runs a typed line in the shell, or without one if it can', async () => {
    assert.deepEqual(outputs(await run(refTo(operated), 'all', 'hostname -s')), ['pg-1', 'pg-2']);
    const { results } = await run(refTo(operated), 'all', 'hostname | wc -c');
    assert.deepEqual([results[0].exitCode, results[1].output], [null, '5\n']);
    assert.match(results[0].error, /"sh": executable file not found/);
  });

  it('rejects a command that starts nowhere', async () => {
    await assert.rejects(
      run(db, 'all', ['psql']),
      /StatefulSet \S+ in test. db-0: exec: "psql": executable file not found/,
    );
    await assert.rejects(run(db, 'all', ['ls'], { container: 'nope' }), /db-0: it has no container nope, only main/);
  });

  it('keeps what a command printed before its timeout, and both ends of a flood', async () => {
    const script = '[ $(hostname) = db-0 ] && { echo began; sleep 99; }';
    const [slow, flood] = await Promise.all([
      run(db, { ordinal: 0 }, script, { timeoutSeconds: 5 }),
      run(db, { ordinal: 1 }, ['seq', '1000000']),
    ]);
    const error = 'timed out after 5 s; the command may still be running';
    assert.deepEqual(slow.results, [{ pod: 'db-0', exitCode: null, output: 'began\n', error }]);
    assert.match(flood.results[0].output, /^1\n2\n[^]*\n\[5,840,320 characters left out\]\n[^]*\n1000000\n$/);
  });

  it('gives no exit code when the API server loses the kubelet', async function () {
    const { nodeName } = live.model.get(podRef('db-0')).spec;
    const running = run(db, { ordinal: 0 }, ['sleep', '97'], { timeoutSeconds: 60 });
    await until('the command', async () => (await rig.on(nodeName, 'ps', '-eo', 'args')).includes('sleep 97'));
    const killed = await rig.on(nodeName, 'ss', '--kill', 'state', 'established', 'sport = :10250');
    if (!killed.includes(':10250')) this.skip(); // The kernel can't destroy sockets.
    const [{ exitCode, error }] = (await running).results;
    assert.deepEqual([exitCode, error], [null, 'the connection was lost; the command may still be running']);
  });

  it('returns what it has when cancelled', async () => {
    const controller = new AbortController();
    const progress = { signal: controller.signal, report: () => controller.abort() };
    const { results } = await run(db, 'all', '[ $(hostname) = db-0 ] || sleep 99', { progress });
    assert.deepEqual([results[0].exitCode, results[1].exitCode], [0, null]);
    assert.match(results[1].error, /^cancelled/);
  });
});
