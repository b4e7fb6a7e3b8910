import assert from 'node:assert/strict';
import { refreshApplication, resume, suspend, sync, terminateSync } from '../../src/operations/actions/actions.ts';
import { answerRefresh, answerSync, answerTermination, finishSync, startSync } from '../rig/controllers/index.js';
import { application, applicationStatus, COMMIT, merge, NEXT_COMMIT, REPOSITORY_URL } from '../rig/fixtures/index.js';
import { sharedCluster, until } from '../rig/index.js';
import { recordWrites, refTo, startAction } from '../support/actions.js';
import { connect } from '../support/connect.js';

const REFRESH = 'argocd.argoproj.io/refresh';

describe('Argo CD actions', () => {
  let cluster, namespace, connection, writesTo, username;
  const start = (...args) => startAction(connection, ...args);

  async function create(name, { status, ...options } = {}) {
    const usual = applicationStatus({ sync: 'OutOfSync', operation: { phase: 'Succeeded', message: 'long ago' } });
    return (await cluster.apply(application({ name, namespace, ...options, status: merge(usual, status) })))[0];
  }

  before(async () => {
    cluster = await sharedCluster();
    namespace = await cluster.newNamespace('argo-actions');
    connection = await connect(cluster.kubeconfig);
    writesTo = recordWrites(connection);
    const review = await cluster.request('POST', '/apis/authentication.k8s.io/v1/selfsubjectreviews', {});
    ({ username } = review.status.userInfo);
  });

  after(async () => {
    await connection?.close();
    await cluster.delete({ kind: 'Namespace', name: namespace });
  });

  it('refreshes unasked, until the annotation is gone', async () => {
    const app = await create('fresh');
    for (const hard of [false, true]) {
      const run = start(refreshApplication({ hard }), app);
      await run.shows(/Waiting for Argo CD/);
      await answerRefresh(cluster, app, { sync: 'OutOfSync' });
      assert.match(await run.result, /^Refreshed Application \S+ in test\. It is OutOfSync and Healthy\.$/);
      assert.deepEqual(run.confirmations, []);
    }
    assert.deepEqual(writesTo(app), [{ annotations: { [REFRESH]: 'normal' } }, { annotations: { [REFRESH]: 'hard' } }]);
  });

  it("keeps another's hard refresh hard, and ends a failed comparison in its finding", async () => {
    const app = await create('incomparable', { annotations: { [REFRESH]: 'hard' } });
    const run = start(refreshApplication(), app);
    await run.shows(/Waiting for Argo CD/);
    const conditions = [{ type: 'ComparisonError', message: 'incomparable: app path does not exist' }];
    await answerRefresh(cluster, app, { sync: 'Unknown', conditions });
    const error = await run.result.catch((error) => error);
    assert.match(error.message, /failed\. ComparisonError: incomparable: app path does not exist\. Cause: /);
    assert.equal(error.finding.cause.name, 'incomparable');
    assert.deepEqual(writesTo(app), [{ annotations: { [REFRESH]: 'hard' } }]);
  });

  it("syncs the revision that was confirmed, with the policy's options and retry, and no pruning", async () => {
    const syncOptions = ['CreateNamespace=true', 'ServerSideApply=true'];
    const retry = { limit: 2, backoff: { duration: '5s' } };
    const app = await create('shop', { spec: { syncPolicy: { syncOptions, retry, automated: { prune: true } } } });
    const whileAsking = () => cluster.patch(app, { status: { sync: { revision: NEXT_COMMIT } } });
    const run = start(sync(), app, { whileAsking });
    const requested = await startSync(cluster, app, 'waiting for hook');
    await run.shows(/Running: waiting for hook/);
    const skipped = { group: '', version: 'v1', kind: 'Service', namespace, name: 'old', status: 'PruneSkipped' };
    await finishSync(cluster, app, { resources: [skipped] });

    assert.match(await run.result, /^Synced Application \S+ in test\. Revision 3f2a91c, 1 object left unpruned\.$/);
    assert.match(run.confirmations[0].detail, /^Revision 3f2a91c \(main\) of https:[^]*Nothing is pruned/);
    const operation = { initiatedBy: { username }, sync: { revision: COMMIT, syncOptions }, retry };
    assert.deepEqual(writesTo(app), [{ operation, status: { operationState: null } }]);
    assert.deepEqual([requested.operation, requested.status.operationState], [operation, undefined]);
  });

  it('names what pruning deletes, and each revision of several sources', async () => {
    const sources = [
      { repoURL: 'https://charts.example.com', chart: 'shop', targetRevision: '1.*' },
      { repoURL: REPOSITORY_URL, targetRevision: 'main', ref: 'values' },
    ];
    const resources = [{ version: 'v1', kind: 'Service', namespace: 'shop', name: 'old', requiresPruning: true }];
    const status = { resources, sync: { revision: null, revisions: ['1.4.0', COMMIT] } };
    const app = await create('pruned', { spec: { source: null, sources }, status });
    const run = start(sync({ prune: true }), app);
    assert.deepEqual((await answerSync(cluster, app)).operation.sync, { revisions: ['1.4.0', COMMIT], prune: true });
    assert.match(await run.result, /Revision 1\.4\.0, 3f2a91c/);
    const [{ words, detail }] = run.confirmations;
    assert.equal(words, 'Sync and prune');
    assert.match(
      detail,
      /1\.4\.0 \(1\.\*\) of shop\nRevision 3f2a91c \(main\)[^]*deletes 1 object .*: Service shop\/old/,
    );
  });

  it('pins no revision that was fetched for another branch, and ends a failed sync in its finding', async () => {
    const comparedTo = { destination: {}, source: { repoURL: REPOSITORY_URL, path: 'moved', targetRevision: 'old' } };
    const app = await create('moved', { status: { sync: { comparedTo } } });
    const run = start(sync(), app);
    const message = 'one or more objects failed to apply, reason: namespaces "shop" not found';
    assert.deepEqual((await answerSync(cluster, app, { phase: 'Failed', message })).operation.sync, {});
    const error = await run.result.catch((error) => error);
    assert.match(run.confirmations[0].detail, /^Revision main of /);
    assert.ok(error.message.endsWith(`failed. ${message}. Cause: ${error.finding.title}.`), error.message);
  });

  it('never blends into an operation that began, or follows a source that moved, while it asked', async () => {
    const app = await create('raced');
    const moving = () => cluster.patch(app, { spec: { source: { targetRevision: 'next' } } });
    await assert.rejects(start(sync(), app, { whileAsking: moving }).result, /source has changed meanwhile/);

    const operation = { initiatedBy: { automated: true }, sync: { revision: NEXT_COMMIT } };
    const whileAsking = () => cluster.patch(app, { operation });
    await assert.rejects(start(sync({ prune: true }), app, { whileAsking }).result, /Another sync is under way/);
    assert.deepEqual((await cluster.get(app)).operation, operation);
    const again = start(sync(), app);
    await assert.rejects(again.result, /Another sync is under way/);
    assert.deepEqual(again.confirmations, []);
  });

  it('terminates only a running sync', async () => {
    const app = await create('stuck');
    await assert.rejects(start(terminateSync(), app).result, /No sync is under way/);
    const syncing = start(sync(), app);
    await startSync(cluster, app, 'waiting for hook');
    const run = start(terminateSync(), app);
    await run.shows(/Waiting for Argo CD/);
    await answerTermination(cluster, app);
    assert.match(await run.result, /^Terminated the sync of Application \S+ in test\.$/);
    assert.match(run.confirmations[0].detail, /waiting for hook/);
    assert.deepEqual(writesTo(app).slice(1), [{ status: { operationState: { phase: 'Terminating' } } }]);
    await assert.rejects(syncing.result, /Operation terminated/);
  });

  it('pauses and resumes auto-sync, and keeps the rest of the policy', async () => {
    const policy = { prune: true, selfHeal: true };
    const app = await create('auto', { spec: { syncPolicy: { automated: policy } } });
    const automated = async () => (await cluster.get(app)).spec.syncPolicy.automated;
    assert.match(await start(suspend(), app).result, /^Paused auto-sync of Application/);
    assert.deepEqual(await automated(), { ...policy, enabled: false });
    const resuming = start(resume(), app);
    await resuming.result;
    assert.deepEqual(await automated(), { ...policy, enabled: true });
    assert.match(resuming.confirmations[0].detail, /no longer in Git are deleted/);
  });

  it('never turns on auto-sync for an Application that has none', async () => {
    const app = await create('manual');
    assert.match(await start(suspend(), app).result, /already off/);
    await assert.rejects(start(resume(), app).result, /no auto-sync to resume/);
    assert.deepEqual(writesTo(app), []);
  });

  it('says beforehand that an ApplicationSet or a self-healing parent undoes a pause', async () => {
    const spec = { syncPolicy: { automated: { selfHeal: true } } };
    const [owner] = await cluster.apply({
      apiVersion: 'argoproj.io/v1alpha1',
      kind: 'ApplicationSet',
      metadata: { name: 'set', namespace },
      spec: { generators: [], template: { metadata: {}, spec: application({ name: 'any' }).spec } },
    });
    const [generated, child] = [await create('generated', { spec, owner }), await create('child', { spec })];
    const parent = await create('root', { spec, status: applicationStatus({ objects: [child] }) });
    await until('the parent', () => connection.model.get(refTo(parent))?.status.resources?.length);
    for (const [app, warning] of [
      [generated, /ApplicationSet \S+\/set will undo this/],
      [child, /Application \S+\/root applies it, and will undo this at once if Git sets .*automated\.enabled/],
    ]) {
      const run = start(suspend(), app);
      await run.result;
      assert.match(run.confirmations[0].detail, warning);
    }
  });
});
