import assert from 'node:assert/strict';
import { fluxLabels, manifest, merge } from '../../rig/fixtures/index.js';
import {
  condition,
  crashing,
  deployed,
  event,
  failed,
  failedJob,
  failedPodOf,
  helmRelease,
  notFound,
  replicaSet,
  source,
  unpullable,
} from './support/objects.js';
import { closeWorlds, MINUTE, World } from './support/world.js';

const upgradeFailed = (error) => `Helm upgrade failed for release default/shop with chart shop@2.0.0: ${error}`;
const TIMED_OUT = upgradeFailed('context deadline exceeded');
const labels = fluxLabels(helmRelease('shop'));

const release = (message, conditions = []) =>
  helmRelease('shop', {
    ...failed('UpgradeFailed', message),
    seconds: 0,
    conditions: [condition('Released', false, 'UpgradeFailed', message), ...conditions],
  });

function remediated(reason = 'RollbackSucceeded') {
  const done = 'Helm rollback to previous release default/shop.v1 with chart shop@1.0.0 succeeded';
  const conditions = [
    condition('Released', false, 'UpgradeFailed', TIMED_OUT),
    condition('Remediated', true, reason, done),
  ];
  return helmRelease('shop', { ...failed(reason, done), seconds: 0, conditions });
}

describe('HelmRelease faults', () => {
  afterEach(closeWorlds);
  const exhausted = release(TIMED_OUT, [
    condition('Stalled', true, 'RetriesExceeded', 'Failed to upgrade after 1 attempt(s)'),
  ]);

  it('F15 says that no live fault is left, and offers the reset', () => {
    new World([exhausted, deployed('web', [{}], { labels })]).only({
      title: 'Helm upgrade ran out of retries, though its workloads are healthy now',
      cause: 'HelmRelease shop',
      evidence: /after 1 attempt/,
      remedy: { command: 'reconcile', reset: true },
    });
  });

  it('F15 names the fault while it lives, and still quotes it afterwards', () => {
    const world = new World([exhausted, unpullable('web', 'shop:2', { labels })]);
    world.only({
      title: 'Image shop:2 not found',
      step: /used up its retries/,
      remedy: { command: 'reconcile', reset: true },
    });
    world.put(deployed('web', [{}], { labels })).only({ title: /healthy now/, evidence: /shop:2: not found/ });
  });

  it('F16 keeps the finding, its log included, through the rollback that removes the pod', () => {
    const broken = deployed('web', [{ main: crashing() }], { labels, hash: 'b', revision: 2 });
    const world = new World();
    world.logs.set('web-b-0/main', 'FATAL: no DATABASE_URL');
    const { id } = world.put([helmRelease('shop', { ready: 'Unknown', seconds: 0 }), broken]).only();
    world
      .remove(broken[2])
      .put([deployed('web', [{}], { labels, revision: 3 }), remediated()])
      .wait(120 * MINUTE);
    const finding = world.only({
      title: /crashes with exit code 1/,
      chain: ['HelmRelease shop', 'Deployment web'],
      evidence: [/no DATABASE_URL/, /Helm upgrade failed/],
    });
    assert.equal(finding.id, id);
    assert.equal(finding.evidence.find(({ isLog }) => isLog).isKept, true);
    world.put(helmRelease('shop')).none();
  });

  it('F16 keeps the finding through an uninstall that removes the workload first', () => {
    const broken = unpullable('web', 'shop:2', { labels });
    const world = new World([helmRelease('shop', { ready: 'Unknown', seconds: 0 }), broken]);
    for (const object of broken) world.remove(object);
    world.put(remediated('UninstallSucceeded')).only({ title: 'Image shop:2 not found', cause: 'HelmRelease shop' });
  });

  it('F16 reads the events of the deleted pods when it did not see them, and says when those have expired', () => {
    const web = deployed('web', [{}], { labels, revision: 3, image: 'shop:1' });
    const [, , gone] = unpullable('web', 'shop:2', { hash: 'b' });
    const pull = event(gone, 'Failed', `Failed to pull image "shop:2": ${notFound('shop:2')}`, { container: 'main' });
    const world = new World([
      remediated(),
      web,
      replicaSet(web[0], { hash: 'b', revision: 2, replicas: 0, image: 'shop:2' }),
      pull,
    ]);
    world.only({
      title: 'Image shop:2 not found',
      evidence: /Helm upgrade failed/,
      field: { type: 'image', container: 'main', image: 'shop:2', lastGoodImage: 'shop:1' },
    });
    world.remove(pull).only({
      title: 'Helm upgrade failed and was rolled back',
      evidence: /context deadline exceeded/,
      step: /expired/,
    });
  });

  it('F17 goes to the HelmChart, and on to a repository that fails', () => {
    const waiting = helmRelease(
      'shop',
      {
        ...failed(
          'SourceNotReady',
          "HelmChart 'default/default-shop' is not ready: latest generation of object has not been reconciled",
        ),
        seconds: 1,
      },
      { status: { helmChart: 'default/default-shop', observedGeneration: -1 } },
    );
    const chart = source(
      'HelmChart',
      'default-shop',
      failed(
        'InvalidChartReference',
        "invalid chart reference: failed to get chart version for remote reference: no 'shop' chart with version matching '9.x' found",
      ),
      { chart: 'shop', sourceRef: { kind: 'HelmRepository', name: 'charts' } },
    );
    const repository = (status) => source('HelmRepository', 'charts', status, { url: 'https://charts.example.com' });
    const world = new World([waiting, chart, repository({})]);
    world.only({
      title: 'Chart shop has no version 9.x',
      chain: ['HelmRelease shop', 'HelmChart default-shop'],
      evidence: /version matching '9.x'/,
    });
    world
      .put(
        repository(
          failed('Failed', 'failed to fetch Helm repository index: x509: certificate has expired or is not yet valid'),
        ),
      )
      .only({ title: /has expired/, cause: 'HelmRepository charts' });
  });

  it('F18 explains the default values key, in old and new words', () => {
    for (const [reason, message] of [
      [
        'ValuesError',
        "could not resolve Secret chart values reference 'default/values' with key 'values.yaml': key not found",
      ],
      ['InitFailed', "missing key 'values.yaml' in Secret 'default/values'"],
    ]) {
      new World(helmRelease('shop', failed(reason, message))).only({
        title: 'Key values.yaml is missing from Secret values',
        evidence: /values.yaml/,
        step: /valuesKey/,
      });
    }
    new World(
      release(upgradeFailed('execution error at (shop/templates/secret.yaml:8:12): encryptionSecret is required')),
    ).only({ title: 'The chart rejects its values: encryptionSecret is required' });
  });

  for (const error of [
    'post-upgrade hooks failed: job failed: BackoffLimitExceeded',
    'post-upgrade hooks failed: warning: Hook post-upgrade shop/templates/job.yaml failed: jobs.batch "migrate" already exists',
  ]) {
    it(`F19 goes to the log of the hook, which no label ties to the release: ${error.slice(-20)}`, () => {
      const job = failedJob('migrate', { annotations: { 'helm.sh/hook': 'post-install,post-upgrade' } });
      const world = new World();
      world.logs.set('migrate-x/main', 'column "id" does not exist');
      world.put([release(upgradeFailed(error)), job, failedPodOf(job)]).only({
        chain: ['HelmRelease shop', 'Job migrate'],
        evidence: [/column "id"/, /backoff limit/, /hooks failed/],
      });
      world.remove([failedPodOf(job), job]).only({ cause: 'HelmRelease shop', evidence: /column "id"/ });
    });
  }

  it('F20 finds the missing ServiceAccount behind a time-out, though every pod is well', () => {
    const [deployment, ...old] = deployed('web', [{}], { labels, status: { updatedReplicas: 0 } });
    const refusal =
      'pods "web-b-" is forbidden: error looking up service account default/shop: serviceaccount "shop" not found';
    const refused = merge(deployment, {
      status: { conditions: [condition('ReplicaFailure', true, 'FailedCreate', refusal)] },
    });
    const set = replicaSet(deployment, { hash: 'b', revision: 2, status: { replicas: 0, readyReplicas: 0 } });
    const timedOut = release(upgradeFailed('client rate limiter Wait returned an error: context deadline exceeded'));
    const expected = {
      title: 'ServiceAccount shop not found',
      chain: ['HelmRelease shop', 'Deployment web'],
      evidence: /serviceaccount "shop" not found/,
    };
    new World([timedOut, refused, old, set]).only(expected);
    new World([timedOut, deployment, old, set, event(set, 'FailedCreate', `Error creating: ${refusal}`)]).only(
      expected,
    );
  });

  it('does not blame a time-out on an Ingress or an autoscaler, which Helm does not wait for', () => {
    const noMetrics = { conditions: [condition('ScalingActive', false, 'FailedGetResourceMetric', 'no metrics')] };
    const members = [
      manifest('networking.k8s.io/v1', 'Ingress', { name: 'web', labels }),
      manifest('autoscaling/v2', 'HorizontalPodAutoscaler', { name: 'web', labels, status: noMetrics }),
    ];
    assert.deepEqual(new World([release(TIMED_OUT), members]).titles, [
      'Helm upgrade timed out',
      'HorizontalPodAutoscaler web is not ready: no metrics',
    ]);
  });

  it('takes the error from Released when Flux 2.0 says only that retries are exhausted', () => {
    const released = condition('Released', false, 'InstallFailed', 'Helm install failed: namespaces "shop" not found');
    const old = helmRelease('shop', {
      ...failed('InstallFailed', 'install retries exhausted'),
      conditions: [released],
    });
    new World(old).only({ title: 'Namespace shop not found', remedy: { command: 'reconcile', reset: true } });
  });

  it('keeps an error of its own apart from a crashing pod', () => {
    const world = new World([
      release(upgradeFailed('something new and strange')),
      deployed('web', [{ main: crashing() }], { labels }),
    ]);
    assert.deepEqual(world.titles.sort(), [
      'Container main crashes with exit code 1',
      'Helm upgrade failed: something new and strange',
    ]);
  });
});
