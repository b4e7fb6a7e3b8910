import assert from 'node:assert/strict';
import { COMMIT, custom, manifest, merge, NEXT_COMMIT } from '../../rig/fixtures/index.js';
import {
  application,
  condition,
  crashing,
  deployed,
  failedJob,
  failedPodOf,
  pod,
  replicaSet,
  unpullable,
} from './support/objects.js';
import { ago, closeWorlds, MINUTE, World } from './support/world.js';

const WRAPPING =
  'Failed to load target state: failed to generate manifest for source 1 of 1: rpc error: code = Unknown desc =';
const uncomparable = (message, name = 'shop', options) =>
  application(name, { sync: 'Unknown', conditions: [{ type: 'ComparisonError', message }] }, options);

describe('Argo CD faults', () => {
  afterEach(closeWorlds);

  it('F21 distrusts Healthy when manifests cannot be generated', () => {
    new World(uncomparable(`${WRAPPING} Manifest generation error (cached): apps/shop: app path does not exist`)).only({
      title: 'Path apps/shop is not in the source',
      evidence: /app path does not exist/,
      step: /hard refresh/,
      field: { type: 'object', path: ['spec', 'source', 'path'] },
      remedy: { command: 'refreshApplication', hard: true },
    });
  });

  it('points at the one of several sources that fails', () => {
    const sources = ['a', 'b'].map((name) => ({ repoURL: `https://${name}.example.com/x.git`, path: '.' }));
    const message = `${WRAPPING.replace('1 of 1', '2 of 2')} unable to resolve 'v9' to a commit SHA`;
    new World(uncomparable(message, 'shop', { spec: { source: null, sources } })).only({
      title: 'Revision v9 not found in b.example.com/x.git',
      field: { type: 'object', path: ['spec', 'sources', '1', 'targetRevision'] },
    });
  });

  it('makes one finding of a repository, or a repo server, that fails every Application', () => {
    const all = (message) => ['a', 'b', 'c'].map((name) => uncomparable(message, name));
    new World(all(`${WRAPPING} failed to list refs: authentication required`)).only({
      title: /git.example.com refuses the credentials/,
    });
    const world = new World(
      all(
        `${WRAPPING} connection error: desc = "transport: Error while dialing: dial tcp 10.96.0.7:8081: connect: connection refused"`,
      ),
    );
    world.only({ title: "Argo CD's repo server does not answer" });
    world.put(deployed('argocd-repo-server', [{ main: crashing() }])).only({ cause: 'Deployment argocd-repo-server' });
  });

  it('F22 finds the failed CronJob that a Degraded Application does not name', () => {
    const cronJob = manifest(
      'batch/v1',
      'CronJob',
      { name: 'backup', status: { lastScheduleTime: ago(61 * MINUTE), lastSuccessfulTime: ago(999 * MINUTE) } },
      {},
    );
    const orphans = { type: 'OrphanedResourceWarning', message: 'Application has 3 orphaned resources' };
    const job = failedJob('backup-1', { owner: cronJob });
    const world = new World([
      application('shop', { health: 'Degraded', objects: [cronJob], conditions: [orphans] }),
      cronJob,
    ]);
    world.only({ cause: 'CronJob backup', evidence: /lastSuccessfulTime/ });
    world
      .put([job, failedPodOf(job)])
      .only({ chain: ['Application shop', 'CronJob backup', 'Job backup-1'], evidence: /exit code 1/ });
  });

  it('F22 finds failing pods beneath a Healthy app of apps and its ApplicationSet', () => {
    const web = unpullable('web', 'shop:1');
    const set = custom('ApplicationSet', { name: 'all', status: { conditions: [condition('ErrorOccurred', false)] } });
    new World([
      application('root', { objects: [set] }),
      set,
      application('shop', { objects: [web[0]] }, { owner: set }),
      web,
    ]).only({
      chain: ['Application root', 'ApplicationSet all', 'Application shop', 'Deployment web'],
    });
  });

  describe('an Application that lists no objects', () => {
    const degraded = (status) => ({ ...application('shop'), status: { health: { status: 'Degraded' }, ...status } });
    const tracked = (id) => {
      const [deployment, ...rest] = unpullable('web', 'shop:1');
      return [merge(deployment, { metadata: { annotations: { 'argocd.argoproj.io/tracking-id': id } } }), rest];
    };
    const { namespace } = unpullable('web', 'shop:1')[0].metadata;
    const address = `apps/Deployment:${namespace}/web`;
    const elsewhere = { controllerNamespace: 'control' };
    const qualified = `${application('shop').metadata.namespace}_shop`;

    it('is followed by the tracking annotation', () => {
      const chain = ['Application shop', 'Deployment web'];
      new World([degraded(), tracked(`shop:${address}`)]).only({ chain });
      new World([degraded(elsewhere), tracked(`${qualified}:${address}`)]).only({ chain });
    });

    it("takes neither a copied annotation nor a namesake's for its own", () => {
      assert.equal(new World([degraded(), tracked(`shop:${address}-old`)]).findings.length, 2);
      assert.equal(new World([degraded(elsewhere), tracked(`shop:${address}`)]).findings.length, 2);
    });
  });

  it('says that a Degraded Application deploys elsewhere, and leaves the local namesake out of it', () => {
    const web = deployed('web');
    const remote = application(
      'shop',
      { health: 'Degraded', objects: [web[0]] },
      { spec: { destination: { server: 'https://edge.example.com' } } },
    );
    new World([remote, web]).only({
      title: 'Application shop is Degraded',
      affects: [],
      step: /another cluster \(https:\/\/edge.example.com\)/,
    });
  });

  it('F23 makes one finding of the failed sync and its condition', () => {
    const error =
      'CustomResourceDefinition.apiextensions.k8s.io "poolers.example.com" is invalid: metadata.annotations: Too long: must have at most 262144 bytes';
    const message = `one or more objects failed to apply, reason: ${error}`;
    const operation = {
      phase: 'Failed',
      message,
      syncResult: {
        revision: COMMIT,
        resources: [
          { kind: 'CustomResourceDefinition', name: 'poolers.example.com', status: 'SyncFailed', message: error },
        ],
      },
    };
    const conditions = [{ type: 'SyncError', message: `Failed last sync attempt to ${COMMIT}: ${message}` }];
    const world = new World(application('shop', { sync: 'OutOfSync', operation, conditions }));
    const { id } = world.only({
      title: 'CustomResourceDefinition poolers.example.com is too large for client-side apply',
      evidence: /262144 bytes/,
      step: /ServerSideApply=true/,
    });
    assert.equal(
      world
        .put(application('shop', { sync: 'OutOfSync', operation: { ...operation, phase: 'Running', retryCount: 2 } }))
        .only().id,
      id,
    );
    world.put(application('shop', { operation })).none();
  });

  it('goes to the pod of a failed hook, also of a Synced Application, until the revision moves on', () => {
    const job = failedJob('smoke');
    const hook = {
      group: 'batch',
      kind: 'Job',
      namespace: 'default',
      name: 'smoke',
      hookType: 'PostSync',
      hookPhase: 'Failed',
      message: 'Job has reached the specified backoff limit',
    };
    const operation = {
      phase: 'Failed',
      message: 'one or more synchronization tasks completed unsuccessfully',
      syncResult: { revision: COMMIT, resources: [hook] },
    };
    new World([application('shop', { operation }), job, failedPodOf(job)]).only({
      chain: ['Application shop', 'Job smoke'],
      remedy: { command: 'sync' },
    });
    new World(application('shop', { operation })).only({ title: /^PostSync hook Job smoke failed/ });
    new World(application('shop', { operation, revision: NEXT_COMMIT })).none();
  });

  it('warns of a sync that does not finish, but not of OutOfSync, a sync window or paused auto-sync', () => {
    const syncing = (message) =>
      application('shop', { sync: 'OutOfSync', operation: { phase: 'Running', message, startedAt: ago(5) } });
    new World(syncing('waiting for healthy state of apps/Deployment/web'))
      .none()
      .wait(15 * MINUTE)
      .only({ severity: 'warning', title: /^Sync does not finish/, remedy: { command: 'terminateSync' } });
    new World(syncing('Sync operation blocked by sync window')).wait(60 * MINUTE).none();
    new World(
      application(
        'shop',
        { sync: 'OutOfSync', health: 'Missing' },
        { spec: { syncPolicy: { automated: { enabled: false } } } },
      ),
    ).none();
  });

  it('names the Ingress that keeps an Application Progressing', () => {
    const ingress = manifest('networking.k8s.io/v1', 'Ingress', { name: 'web', status: { loadBalancer: {} } });
    const progressing = application(
      'shop',
      { health: 'Progressing', objects: [ingress] },
      { status: { health: { lastTransitionTime: ago(20 * MINUTE) } } },
    );
    new World(ingress).none().put(progressing).only({ severity: 'warning', title: 'Ingress web has no address' });
  });

  for (const [type, message, title, severity] of [
    ['InvalidSpecError', 'Application referencing project shop which does not exist', 'AppProject shop not found'],
    [
      'InvalidSpecError',
      "application repo https://x.example.com/a.git is not permitted in project 'team'",
      'Project team does not permit https://x.example.com/a.git',
    ],
    ['UnknownError', 'gremlins', 'UnknownError: gremlins'],
    [
      'SharedResourceWarning',
      'Service/web is part of applications argocd/shop and other',
      'Service/web belongs to both other and shop',
      'warning',
    ],
  ]) {
    it(`names: ${title}`, () =>
      void new World(application('shop', { conditions: [{ type, message }] })).only({ title, severity }));
  }

  it('makes one finding of the several conditions that one error sets', () => {
    const conditions = ['ComparisonError', 'UnknownError'].map((type) => ({ type, message: 'gremlins' }));
    new World(application('shop', { conditions })).only();
  });

  it('warns of an Application that Argo CD never looks at', () => {
    const unseen = custom('Application', { name: 'shop', metadata: { creationTimestamp: ago(0) } });
    new World(unseen)
      .none()
      .wait(5 * MINUTE)
      .only({ severity: 'warning', step: /--application-namespaces/ });
  });

  it('reports an ApplicationSet that cannot generate', () => {
    const conditions = [
      condition('ErrorOccurred', true, 'ApplicationGenerationFromParamsError', 'error listing repos: bad credentials'),
    ];
    new World(custom('ApplicationSet', { name: 'all', status: { conditions } })).only({
      title: /cannot generate its Applications: .*bad credentials/,
    });
  });

  it("keeps the crash of a Rollout's canary after the abort has removed it", () => {
    const rollout = custom('Rollout', { name: 'web', status: { observedGeneration: '1', phase: 'Progressing' } });
    const set = replicaSet(rollout, { ready: 0 });
    const canary = pod({ name: 'web-a-0', owner: set, main: crashing() });
    const aborted = merge(rollout, {
      status: { phase: 'Degraded', abort: true, message: 'RolloutAborted: Rollout aborted update to revision 2' },
    });
    new World([rollout, set, canary])
      .put(aborted)
      .remove(canary)
      .wait(60 * MINUTE)
      .only({ title: /crashes/, cause: 'Rollout web', evidence: /RolloutAborted/ });
    new World(aborted).only({ title: /^Rollout web was aborted/ });
  });
});
