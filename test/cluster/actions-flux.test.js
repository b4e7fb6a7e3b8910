import assert from 'node:assert/strict';
import { reconcile, resume, suspend } from '../../src/operations/actions/actions.ts';
import { Abandoned } from '../../src/operations/actions/attempt.ts';
import { answerFlux, fluxRequest, fluxStatus } from '../rig/controllers/index.js';
import * as fixtures from '../rig/fixtures/index.js';
import { sharedCluster, until } from '../rig/index.js';
import { recordWrites, refTo, startAction } from '../support/actions.js';
import { connect } from '../support/connect.js';

const { condition, custom, gitRepository, helmRelease, kustomization, merge } = fixtures;
const REQUESTED = 'reconcile.fluxcd.io/requestedAt';

describe('Flux actions', () => {
  let cluster, namespace, connection, writesTo;
  const start = (...args) => startAction(connection, ...args);

  async function ready(manifest, options) {
    const [object] = await cluster.apply(manifest);
    return await cluster.setStatus(object, fluxStatus(object, options));
  }

  before(async () => {
    cluster = await sharedCluster();
    namespace = await cluster.newNamespace('flux-actions');
    connection = await connect(cluster.kubeconfig);
    writesTo = recordWrites(connection);
    await ready(gitRepository({ name: 'flux-system', namespace }));
  });

  after(async () => {
    await connection?.close();
    await cluster.delete({ kind: 'Namespace', name: namespace });
  });

  it('reconciles unasked with one annotation, and takes neither the old Ready nor a running one for the outcome', async () => {
    const apps = await ready(kustomization({ name: 'plain', namespace }));
    const run = start(reconcile(), apps);
    await run.shows(/Waiting for Flux/);
    const { metadata } = await cluster.get(apps);
    const token = metadata.annotations[REQUESTED];
    const running = fluxStatus(apps, { ready: 'Unknown', message: 'Running health checks' });
    await cluster.setStatus(apps, { ...running, lastHandledReconcileAt: token });
    await run.shows(/Running health checks/);
    await cluster.setStatus(apps, { ...fluxStatus(apps), lastHandledReconcileAt: token });

    assert.match(await run.result, /^Reconciled Kustomization \S+\/plain in test\. Applied revision: main@3f2a91c\.$/);
    assert.deepEqual(run.confirmations, []);
    assert.deepEqual(writesTo(apps), [{ annotations: { [REQUESTED]: token } }]);
    assert.deepEqual(metadata.managedFields.find(({ manager }) => manager === 'syncsleuth').fieldsV1, {
      'f:metadata': { 'f:annotations': { '.': {}, [`f:${REQUESTED}`]: {} } },
    });
  });

  it('ends a failed run in its finding', async () => {
    const apps = await ready(kustomization({ name: 'broken', namespace }));
    const run = start(reconcile(), apps);
    const message = 'kustomization path not found: stat /tmp/kustomization-1/broken: no such file or directory';
    await answerFlux(cluster, apps, { ready: false, reason: 'ArtifactFailed', message });
    const error = await run.result.catch((error) => error);
    assert.match(
      error.message,
      /^Reconciling Kustomization \S+ in test failed\. ArtifactFailed: kustomization path not/,
    );
    assert.equal(error.finding.cause.name, 'broken');
    assert.ok(error.message.includes(`Cause: ${error.finding.title}`));
  });

  it("accepts somebody's later request in place of its own, but not an earlier one", async () => {
    const apps = await ready(kustomization({ name: 'busy', namespace, annotations: { [REQUESTED]: 'earlier' } }));
    const run = start(reconcile(), apps);
    await run.shows(/Waiting for Flux/);
    const failed = fluxStatus(apps, { ready: false });
    await cluster.setStatus(apps, { ...failed, lastHandledReconcileAt: 'earlier' });
    await cluster.patch(apps, { metadata: { annotations: { [REQUESTED]: 'later' } } });
    await answerFlux(cluster, apps);
    assert.match(await run.result, /^Reconciled/);
  });

  for (const [option, annotation, words] of [
    ['force', 'forceAt', 'Force a release of'],
    ['reset', 'resetAt', 'Reset the retries of'],
  ]) {
    it(`asks before a ${option}, and gives it the same token`, async () => {
      const release = await ready(helmRelease({ name: option, namespace }));
      const run = start(reconcile({ [option]: true }), release);
      const token = (await answerFlux(cluster, release)).metadata.annotations[REQUESTED];
      assert.match(await run.result, /Helm install succeeded/);
      assert.equal(run.confirmations[0].words, words);
      assert.deepEqual(writesTo(release), [
        { annotations: { [REQUESTED]: token, [`reconcile.fluxcd.io/${annotation}`]: token } },
      ]);
    });
  }

  it('says so when a force is ignored, and what a release out of retries needs', async () => {
    const release = await ready(helmRelease({ name: 'old', namespace }));
    const forced = start(reconcile({ force: true }), release);
    const token = (await fluxRequest(cluster, release)).metadata.annotations[REQUESTED];
    await cluster.setStatus(release, { ...release.status, lastHandledReconcileAt: token });
    await assert.rejects(forced.result, /ignored the force/);

    const plain = start(reconcile(), release);
    const conditions = [condition('Stalled', true, 'RetriesExceeded', 'Failed to install after 1 attempt(s)')];
    await answerFlux(cluster, release, { ready: false, conditions });
    await assert.rejects(plain.result, /Helm install failed .* out of retries: change it, or use Reset Helm Retries/);
  });

  async function releaseFrom(name, spec) {
    const repository = await ready(custom('HelmRepository', { name, namespace, spec }));
    const sourceRef = { kind: 'HelmRepository', name };
    const chart = await ready(
      custom('HelmChart', { name, namespace, spec: { interval: '1m', chart: name, sourceRef } }),
    );
    const release = await ready(helmRelease({ name, namespace, source: repository }));
    await cluster.setStatus(release, { ...release.status, helmChart: `${namespace}/${name}` });
    return [repository, chart, release];
  }

  it('reconciles repository, chart and release, each only when the one before is done', async () => {
    const chain = await releaseFrom('chain', { url: 'https://charts.example.com' });
    const run = start(reconcile({ withSource: true }), chain[2]);
    for (const [index, object] of chain.entries()) {
      await run.shows(new RegExp(index < 2 ? `^${object.kind} ` : '^Waiting for Flux'));
      assert.deepEqual(chain.slice(index + 1).flatMap(writesTo), []);
      await answerFlux(cluster, object);
    }
    assert.match(await run.result, /^Reconciled HelmRelease/);
  });

  it('skips an OCI HelmRepository, and stops at a source that fails', async () => {
    const [repository, chart, release] = await releaseFrom('oci', { type: 'oci', url: 'oci://charts.example.com' });
    await cluster.setStatus(repository, {});
    const run = start(reconcile({ withSource: true }), release);
    await answerFlux(cluster, chart, { ready: false, reason: 'ChartPullError', message: 'no such version' });
    await assert.rejects(run.result, /failed\. HelmChart \S+\/oci: ChartPullError: no such version/);
    assert.deepEqual([repository, release].flatMap(writesTo), []);
    await assert.rejects(start(reconcile(), repository).result, /nothing to reconcile/);
  });

  it('refuses what would do nothing, before any write', async () => {
    const source = await ready(gitRepository({ name: 'asleep', namespace, spec: { suspend: true } }));
    const apps = await ready(kustomization({ name: 'reader', namespace, source }));
    const external = custom('ExternalArtifact', { name: 'external', namespace });
    const generated = await ready(kustomization({ name: 'generated', namespace, source: external }));
    for (const [action, object, refusal] of [
      [reconcile(), source, /GitRepository \S+ is suspended\. Resume it first/],
      [reconcile({ withSource: true }), apps, /GitRepository \S+ is suspended/],
      [reconcile({ withSource: true }), generated, /ExternalArtifact \S+ takes no requests/],
      [reconcile({ force: true }), apps, /that needs a HelmRelease/],
      [reconcile(), fixtures.deployment({ name: 'web', namespace }), /that needs an object that Flux reconciles/],
      [reconcile(), kustomization({ name: 'absent', namespace }), /Kustomization \S+\/absent does not exist/],
    ]) {
      await assert.rejects(start(action, object).result, refusal);
    }
    assert.deepEqual([source, apps, generated].flatMap(writesTo), []);
  });

  it('suspends, and follows a resume to the run of the new generation', async () => {
    const apps = await ready(kustomization({ name: 'nap', namespace }));
    const suspending = start(suspend(), apps);
    assert.match(await suspending.result, /^Suspended Kustomization/);
    assert.doesNotMatch(suspending.confirmations[0].detail, /undo/);
    assert.match(await start(suspend(), apps).result, /already suspended/);

    const resuming = start(resume(), apps);
    await resuming.shows(/Waiting for Flux/);
    await answerFlux(cluster, apps);
    assert.match(await resuming.result, /^Resumed .* Applied revision/);
    assert.deepEqual(writesTo(apps), [{ spec: { suspend: true } }, { spec: { suspend: false } }]);
  });

  it("suspends and resumes the Flux Operator's kinds by annotation", async () => {
    const set = await ready(custom('ResourceSet', { name: 'set', namespace, spec: { resources: [] } }));
    await start(suspend(), set).result;
    const resuming = start(resume(), set);
    const token = (await answerFlux(cluster, set)).metadata.annotations[REQUESTED];
    await resuming.result;
    assert.deepEqual(writesTo(set), [
      { annotations: { 'fluxcd.controlplane.io/reconcile': 'disabled' } },
      { annotations: { 'fluxcd.controlplane.io/reconcile': 'enabled', [REQUESTED]: token } },
    ]);
  });

  it('says beforehand whether a parent will undo a suspension, and writes nothing when declined', async () => {
    const children = [
      kustomization({ name: 'declared', namespace, spec: { suspend: false } }),
      kustomization({ name: 'silent', namespace }),
      kustomization({
        name: 'exempt',
        namespace,
        annotations: { 'kustomize.toolkit.fluxcd.io/reconcile': 'disabled' },
      }),
    ];
    const labels = fixtures.fluxLabels(kustomization({ name: 'unseen', namespace: 'elsewhere' }));
    const all = [...children, merge(children[1], { metadata: { name: 'labelled', labels } })];
    for (const child of all) {
      const url = `${connection.cluster.pathOf(refTo(child))}?fieldManager=kustomize-controller`;
      await cluster.request('PATCH', url, child, { 'content-type': 'application/apply-patch+yaml' });
    }
    const parent = await ready(kustomization({ name: 'parent', namespace }), { objects: children });
    await until('the parent', () => connection.model.get(refTo(parent))?.status.inventory);

    const details = [];
    for (const child of all) {
      const run = start(suspend(), child, { whileAsking: () => Promise.reject(new Error('declined')) });
      await assert.rejects(run.result, /declined/);
      details.push(run.confirmations[0].detail);
    }
    assert.match(details[0], /\/parent will undo this at its next reconciliation, because Git sets spec\.suspend/);
    assert.match(details[1], /\/parent applies it, and will undo this .* if Git sets spec\.suspend/);
    assert.doesNotMatch(details[2], /undo/);
    assert.match(details[3], /Kustomization elsewhere\/unseen applies it/);
    assert.deepEqual(all.flatMap(writesTo), []);
  });

  it('leaves alone an object that was replaced while the confirmation was open', async () => {
    const manifest = kustomization({ name: 'reborn', namespace });
    await ready(manifest);
    const whileAsking = () => cluster.delete(manifest).then(() => cluster.apply(manifest));
    await assert.rejects(start(suspend(), manifest, { whileAsking }).result, /replaced by another of that name/);
    assert.equal((await cluster.get(manifest)).spec.suspend, undefined);
  });

  it('says that the request stands after a cancellation or a timeout', async () => {
    const apps = await ready(kustomization({ name: 'unanswered', namespace }));
    const late = start(reconcile(), apps, { timeoutSeconds: 2 });
    await assert.rejects(
      late.result,
      /timed out after 2 s\. Waiting for Flux to answer\. Last conditions: .* request stands/,
    );
    const cancelled = start(reconcile(), apps);
    await cancelled.shows(/Waiting for Flux/);
    cancelled.cancel();
    await assert.rejects(cancelled.result, Abandoned);
  });

  it('tells a refused write from one that it may not follow', async () => {
    const apps = await ready(kustomization({ name: 'guarded', namespace }));
    const rule = { apiGroups: ['kustomize.toolkit.fluxcd.io'], resources: ['kustomizations'] };
    for (const [verbs, expected] of [
      [['get'], /in test failed\..* cannot patch resource "kustomizations"/],
      [['get', 'patch'], /was requested, but can't be followed\..* cannot list resource "kustomizations"/],
    ]) {
      const user = await connect(await cluster.userWith([{ ...rule, verbs }], namespace));
      await assert.rejects(startAction(user, reconcile(), apps).result, expected).finally(user.close);
    }
  });
});
