import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { shownStateOf, statusWords } from '../../src/fleet/shown-state.ts';
import { resume, suspend } from '../../src/operations/actions/actions.ts';
import { fluxStatus } from '../rig/controllers/index.js';
import { startFaultProxy, WATCH_FAULTS } from '../rig/fault-proxy.js';
import * as fixtures from '../rig/fixtures/index.js';
import { minimalCrd, startCluster, until } from '../rig/index.js';
import { refTo, startAction, startWait } from '../support/actions.js';
import { connect } from '../support/connect.js';

const { application, applicationStatus, custom, deployment, job, kustomization, pod } = fixtures;
const namespace = 'default';
const TAINT = { key: 'node.cloudprovider.kubernetes.io/uninitialized', value: 'true', effect: 'NoSchedule' };

const nodeStatus = (isReady) => ({
  conditions: [
    { type: 'DiskPressure', status: 'True' },
    isReady
      ? { type: 'Ready', status: 'True' }
      : { type: 'Ready', status: 'False', reason: 'KubeletNotReady', message: 'cni plugin not initialized' },
  ],
});
const node = (name, isReady) => ({
  apiVersion: 'v1',
  kind: 'Node',
  metadata: { name },
  spec: { taints: [TAINT] },
  status: nodeStatus(isReady),
});
const anyNode = (name) => ({ group: '', kind: 'Node', name });

// An API server of its own, with no controllers: it can be restarted at will, and every status is the test's.
describe('Wait Until Ready', () => {
  let cluster, connection;
  const start = (...args) => startWait(connection, ...args);
  const create = async (manifest) => (await cluster.apply(manifest))[0];

  async function applier(name, options, spec) {
    const object = await create(kustomization({ name, namespace, spec }));
    return await cluster.setStatus(object, fluxStatus(object, options));
  }

  before(async () => {
    cluster = await startCluster({ controllers: false, crds: ['Kustomization', 'Database'] });
    // As before Argo CD 3.1, whose sync policy has no `enabled`.
    const crd = minimalCrd({ kind: 'Application', apiVersion: 'argoproj.io/v1alpha1', statusSubresource: false });
    const open = (properties) => ({ type: 'object', 'x-kubernetes-preserve-unknown-fields': true, properties });
    const automated = { type: 'object', properties: { prune: { type: 'boolean' } } };
    crd.spec.versions[0].schema.openAPIV3Schema = open({ spec: open({ syncPolicy: open({ automated }) }) });
    await cluster.apply(crd, { apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name: 'default', namespace } });
    await cluster.list('Application');
    connection = await connect(cluster.kubeconfig);
  });

  after(async () => {
    await connection?.close();
    await cluster?.stop();
  });

  it('returns at once for what is ready, with no progress to show', async () => {
    const app = await create(application({ name: 'ready', namespace, status: applicationStatus() }));
    for (const object of [await create(node('ready', true)), await applier('ready'), app]) {
      const wait = start(object);
      assert.deepEqual(await wait.result, refTo(object));
      assert.deepEqual(wait.reports, []);
    }
  });

  it('follows a node that is yet to join, also past the end of the one that it replaces', async () => {
    const old = await create(node('pool-a-old', false));
    const wait = start(anyNode('pool-a-'), { isPrefix: true });
    await wait.shows(/pool-a-old: NotReady/);
    await cluster.delete(old);
    await wait.shows(/no Node yet whose name starts with pool-a-/);
    const [, joined] = await cluster.apply(node('pool-b-1', true), node('pool-a-7x', false));
    await wait.shows(/pool-a-7x: NotReady/);
    await cluster.setStatus(joined, nodeStatus(true));
    assert.equal((await wait.result).name, 'pool-a-7x');
  });

  it('takes a workload for ready only when the write made just before has rolled out', async () => {
    const counts = { replicas: 1, updatedReplicas: 1, readyReplicas: 1, availableReplicas: 1 };
    const web = await create(deployment({ name: 'web', namespace, status: { ...counts, observedGeneration: 1 } }));
    await start(web).result;
    await cluster.apply(deployment({ name: 'web', namespace, image: 'shop:2' }));
    const wait = start(web);
    await wait.shows(/^1\/1 ready, rolling out/);
    const surge = { replicas: 2, readyReplicas: 2, availableReplicas: 2 };
    await cluster.setStatus(web, { ...counts, ...surge, observedGeneration: 2 });
    await wait.shows(/^2\/1 ready, rolling out/);
    await cluster.setStatus(web, { ...counts, observedGeneration: 2 });
    await wait.result;
  });

  it('follows a Kustomization through a new generation and a failure', async () => {
    const apps = await cluster.patch(await applier('apps'), { spec: { path: './next' } });
    const wait = start(apps);
    await wait.shows(/progressing/);
    await cluster.setStatus(apps, fluxStatus(apps, { ready: false, message: 'apply failed' }));
    await wait.shows(/ReconciliationFailed: apply failed/);
    await cluster.setStatus(apps, fluxStatus(apps));
    await wait.result;
  });

  it('wants an Application healthy, synced, idle and compared with its present source', async () => {
    const app = await create(
      application({ name: 'shop', namespace, status: applicationStatus({ sync: 'OutOfSync' }) }),
    );
    const wait = start(app);
    await wait.shows(/sync status is OutOfSync/);
    const comparedTo = { source: { ...app.spec.source, targetRevision: 'old' } };
    await cluster.patch(app, { status: { sync: { status: 'Synced', comparedTo } } });
    await wait.shows(/yet to compare/);
    await cluster.patch(app, {
      operation: { sync: {} },
      status: { sync: { comparedTo: { source: app.spec.source } } },
    });
    await wait.shows(/sync has been requested/);
    await cluster.patch(app, { operation: null });
    await wait.result;
  });

  it("judges an operator's object that has no conditions by its pods", async () => {
    const owner = await create(custom('Database', { name: 'db', namespace }));
    const wait = start(owner);
    await wait.shows(/no Ready condition/);
    const member = await create(pod({ name: 'db-1', namespace, owner }));
    await wait.shows(/Pod db-1: Pending/);
    await cluster.setStatus(member, { phase: 'Running', conditions: [{ type: 'Ready', status: 'True' }] });
    await wait.result;
  });

  it('fails at once when the object is deleted', async () => {
    const named = await create(node('doomed', false));
    const [byName, byPrefix] = [start(named), start(anyNode('brief-'), { isPrefix: true })];
    await Promise.all([byName.shows(/NotReady/), byPrefix.shows(/no Node yet/)]);
    await cluster.delete(named);
    await cluster.delete(await create(node('brief-1', false)));
    await assert.rejects(byName.result, /^Error: Waiting for Node doomed in test failed\. Node doomed was deleted\.$/);
    await assert.rejects(byPrefix.result, /Node brief-1 was deleted/);
  });

  it("fails at once when waiting can't help", async () => {
    const ended = { status: 'True', reason: 'BackoffLimitExceeded' };
    const conditions = ['FailureTarget', 'Failed'].map((type) => ({ type, ...ended }));
    const failed = await create(job({ name: 'migrate', namespace, status: { startTime: fixtures.TIME, conditions } }));
    for (const [object, reason] of [
      [anyNode('typo'), /Node typo does not exist\. For a node that is yet to join, give "namePrefix"/],
      [await applier('asleep', {}, { suspend: true }), /suspended, so its status is not kept current/],
      [failed, /failed\. BackoffLimitExceeded/],
      [{ group: '', kind: 'Secret', namespace, name: 'key' }, /A Secret has no readiness/],
    ]) {
      await assert.rejects(start(object).result, reason);
    }
  });

  it('answers a user with few rights, or names the verb and resource that are lacking', async () => {
    const [ready, unready] = await cluster.apply(node('mine', true), node('mine-too', false));
    const rule = { apiGroups: [''], resources: ['nodes'], resourceNames: ['mine', 'mine-too'] };
    const asUser = async (verbs, check) => {
      const user = await connect(await cluster.userWith([{ ...rule, verbs }]));
      await check((...args) => startWait(user, ...args)).finally(user.close);
    };
    await asUser(['get', 'watch'], async (start) => {
      await start(ready).result;
      await assert.rejects(start(unready).result, /in test failed\..* cannot list resource "nodes"/);
      await assert.rejects(start(anyNode('mine'), { isPrefix: true }).result, /cannot list resource "nodes"/);
    });
    await asUser(['list'], (start) => assert.rejects(start(unready).result, /cannot watch resource "nodes"/));
    await asUser(['list', 'watch'], async (start) => {
      const wait = start(unready);
      await wait.shows(/NotReady/);
      await cluster.setStatus(unready, nodeStatus(true));
      await wait.result;
    });
  });

  it('follows an object outside the watched namespaces', async () => {
    const apps = await applier('outside', { ready: 'Unknown' });
    const narrow = await connect(cluster.kubeconfig, { namespaces: ['kube-system'] });
    const wait = startWait(narrow, apps);
    await wait.shows(/progressing/);
    await cluster.setStatus(apps, fluxStatus(apps));
    await wait.result.finally(narrow.close);
  });

  it('names the last conditions and taints on timeout', async () => {
    const { message } = await start(await create(node('slow', false)), { timeoutSeconds: 2 }).result.catch((it) => it);
    assert.match(message, /^Waiting for Node slow in test timed out after 2 s\. NotReady/);
    assert.match(message, /DiskPressure=True, Ready=False \(KubeletNotReady: cni plugin not initialized\)/);
    assert.match(message, /Taints: .*node\.cloudprovider\.kubernetes\.io\/uninitialized=true:NoSchedule/);
  });

  it('says nothing more once cancelled, and ends on disconnect', async () => {
    const other = await connect(cluster.kubeconfig);
    const slow = await create(node('never', false));
    const [cancelled, cut] = [start(slow), startWait(other, slow)];
    await Promise.all([cancelled.shows(/NotReady/), cut.shows(/NotReady/)]);
    cancelled.cancel();
    await assert.rejects(cancelled.result, { name: 'AbortError' });
    await other.close();
    await assert.rejects(cut.result, /test was disconnected/);
    assert.doesNotMatch([...cancelled.reports, ...cut.reports].join(), /reconnect/i);
  });

  it('pauses and resumes auto-sync where the CRD has no switch, and loses no policy', async () => {
    const spec = { syncPolicy: { automated: { prune: true } } };
    const app = await create(application({ name: 'old-argo', namespace, spec }));
    const pausing = startAction(connection, suspend(), app);
    await pausing.result;
    assert.match(pausing.confirmations[0].detail, /moved to an annotation/);
    assert.deepEqual((await cluster.get(app)).spec.syncPolicy, {});
    await startAction(connection, resume(), app).result;
    const resumed = await cluster.get(app);
    assert.deepEqual([resumed.spec.syncPolicy, resumed.metadata.annotations], [spec.syncPolicy, undefined]);
  });

  it('outlives a restart of the API server, and believes nothing stale meanwhile', async () => {
    const [ready, late] = await cluster.apply(node('was-ready', true), node('late', false));
    const apps = await applier('late', { ready: 'Unknown' });
    const waits = [start(late), start(apps)];
    const cancelled = start(late);
    await Promise.all([...waits, cancelled].map((wait) => wait.shows(/NotReady|progressing/)));

    await cluster.stopApiServer();
    // The model still calls this node ready, and doesn't know yet that it is stale.
    const timedOut = start(ready, { timeoutSeconds: 2 });
    waits.push(start(apps));
    await assert.rejects(timedOut.result, /timed out after 2 s\. .*(refused|ECONNREFUSED)/i);
    await Promise.all([...waits, cancelled].map((wait) => wait.shows(/^Reconnecting\./)));
    await until('stale views', () => /^stale since \d/.test(statusWords(connection.cluster.status())));
    cancelled.cancel();
    await assert.rejects(cancelled.result, (error) => error.name === 'AbortError' && !/reconnect/i.test(error.message));

    await cluster.startApiServer();
    await cluster.setStatus(late, nodeStatus(true));
    await until('the CRD to be served', () => cluster.setStatus(apps, fluxStatus(apps)));
    await Promise.all(waits.map(({ result }) => result));
    await until('live views', () => !['stale', 'progressing'].includes(shownStateOf(connection, refTo(apps)).state));
  });

  it('outlives a 410, and learns of what it missed', async () => {
    const [late, lost] = await cluster.apply(node('expired', false), node('lost', false));
    const proxy = await startFaultProxy(cluster, { protocol: 'h2', pageSize: 500 });
    const kubeconfig = path.join(cluster.dir, 'proxied.kubeconfig');
    const direct = fs.readFileSync(cluster.kubeconfig, 'utf8');
    fs.writeFileSync(kubeconfig, direct.replaceAll(cluster.server, proxy.url));
    const proxied = await connect(kubeconfig);
    try {
      const [arriving, going] = [startWait(proxied, late), startWait(proxied, lost)];
      await Promise.all([arriving.shows(/NotReady/), going.shows(/NotReady/)]);
      const isMine = (response) => response.req.url.includes('metadata.name');
      const mine = () => [...proxy.watches].filter(isMine);
      await until('both watches', () => mine().length === 2);
      // The changes are swallowed, so only a new list can tell of them.
      const muted = mine();
      for (const response of muted) proxy.watches.delete(response);
      await cluster.setStatus(late, nodeStatus(true));
      await cluster.delete(lost);
      muted.forEach(WATCH_FAULTS.goneEvent);
      await arriving.result;
      await assert.rejects(going.result, /Node lost was deleted/);
    } finally {
      await proxied.close();
      proxy.close();
    }
  });
});
