// Objects as people write them by hand, or send them in a partial dump: no times, no generations, no ReplicaSets.
import assert from 'node:assert/strict';
import { custom, deployment, job, manifest, merge, pod } from '../../rig/fixtures/index.js';
import * as given from './support/objects.js';
import { ago, closeWorlds, MINUTE, World } from './support/world.js';

const { application, crashing, deployed, event, failed, gitRepository, helmRelease, kustomization, waiting } = given;

/** The API server dates an object when it is applied, whatever its status says. */
const justApplied = (object) => merge(object, { metadata: { creationTimestamp: ago(1) } });
const says = (type, status, reason, message) => ({ conditions: [{ type, status, reason, message }] });
const barePod = (main, status, options) =>
  justApplied(
    pod({ name: 'web-1', status: { containerStatuses: main && [{ name: 'main', ...main }], ...status }, ...options }),
  );
const overdue = () => deployment({ name: 'web', status: says('Progressing', 'False', 'ProgressDeadlineExceeded') });
const NO_ROOM = '0/3 nodes are available: 3 Insufficient cpu.';

describe('diagnosis of sparse objects', () => {
  afterEach(closeWorlds);

  it('believes a status without observedGeneration', () => {
    new World([overdue()]).only({ title: 'Deployment web missed its rollout deadline' });
    const status = { phase: 'Degraded', message: 'InvalidSpec: the strategy is missing' };
    new World([custom('Rollout', { name: 'web', status })]).only({ cause: 'Rollout web', step: /Correct the field/ });
  });

  it('does not wait out a failure that has no time', () => {
    new World([barePod(undefined, says('PodScheduled', 'False', 'Unschedulable', NO_ROOM))]).only({ title: /cpu/ });
    const stuck = barePod(waiting('ContainerCreating'));
    new World([stuck, event(stuck, 'FailedMount', 'configmap "etc" not found', { seconds: 0 })]).only({
      title: 'ConfigMap etc not found',
    });
    new World([job({ name: 'once', status: says('Failed', 'True', 'BackoffLimitExceeded') })]).only();
  });

  it('dates an unbound claim by its event', () => {
    const claim = justApplied(manifest('v1', 'PersistentVolumeClaim', { name: 'data' }, {}));
    new World([claim, event(claim, 'ProvisioningFailed', 'no capacity')]).only({ title: /no capacity/ });
  });

  it('raises nothing for what is merely under way, or well', () => {
    const spec = { dependsOn: [{ name: 'infra' }] };
    const world = new World([
      justApplied(deployment({ name: 'api', status: says('Available', 'False', 'MinimumReplicasUnavailable') })),
      barePod(waiting('ContainerCreating')),
      justApplied(custom('Kustomization', { name: 'infra', status: says('Ready', 'False', 'Progressing') })),
      justApplied(
        custom('Kustomization', { name: 'apps', spec, status: says('Ready', 'False', 'DependencyNotReady') }),
      ),
    ]);
    world.wait(MINUTE).none();
    const running = { phase: 'Running' };
    new World([barePod(given.running(1), running), barePod(undefined, running, { name: 'db' })])
      .wait(60 * MINUTE)
      .none();
  });

  it('finds a failing container whatever else the pod says or lacks', () => {
    new World([barePod(waiting('CrashLoopBackOff'), says('Ready', 'True'))]).only({ title: /keeps crashing/ });
    new World([barePod(crashing(137, { reason: 'OOMKilled' }))]).only({ step: /its node/ });
    new World([barePod(undefined, { phase: 'Failed', reason: 'OutOfcpu' })]).only({ title: /too little cpu/ });
    const initContainerStatuses = [{ name: 'setup', ...crashing(2) }];
    new World([barePod(waiting('PodInitializing'), { initContainerStatuses })]).only({ title: /^Init container/ });
  });

  it("takes the scheduler's word from an event, and a claim's name from that word", () => {
    const pending = pod({ name: 'web' });
    const refusal = (message) => event(pending, 'FailedScheduling', message, { seconds: MINUTE });
    new World([pending, refusal(NO_ROOM)]).only({ title: 'Cannot be scheduled: insufficient cpu' });
    new World([pending, refusal('persistentvolumeclaim "data" not found')]).only({
      title: 'PersistentVolumeClaim data not found',
    });
  });

  describe('pods that no owner reference leads to', () => {
    const [, set, ...pods] = deployed('web', [{ main: crashing() }, { main: crashing() }]);
    const ownerless = pods.map((one) => merge(one, { metadata: { ownerReferences: null } }));
    const apps = kustomization('apps', { ...failed('HealthCheckFailed', 'health check failed'), objects: [overdue()] });
    const expected = {
      title: /crashes/,
      chain: ['Kustomization apps', 'Deployment web'],
      affects: ['Kustomization apps', 'Pod web-a-0', 'Pod web-a-1'],
    };

    it('are put down to the workload that they are named after', () => {
      new World([apps, overdue(), pods]).only(expected);
      new World([apps, overdue(), ownerless]).only(expected);
    });

    it('keep their finding when the ReplicaSet arrives', () => {
      const world = new World([apps, overdue(), pods]);
      const { id } = world.only();
      assert.equal(world.put(set).only(expected).id, id);
    });

    it('stay apart from a workload that has its own, or other labels', () => {
      new World([deployed('web', [{}], { hash: 'b' }), ownerless[0]]).only({ cause: 'Pod web-a-0' });
      const other = merge(ownerless[0], { metadata: { labels: { app: 'other' } } });
      assert.equal(new World([overdue(), other]).findings.length, 2);
    });
  });

  it('lets a deployer that gives no reason give way to the failure beneath it', () => {
    const web = deployed('web', [{ main: crashing() }]);
    const objects = [web[0]];
    const release = helmRelease('shop', { ...failed('UpgradeFailed', 'Helm upgrade failed'), objects });
    new World([web, release]).only({ chain: ['HelmRelease shop', 'Deployment web'] });
    new World([release]).only({ title: 'Helm upgrade failed' });
    const operation = { phase: 'Failed', message: 'one or more synchronization tasks completed unsuccessfully' };
    new World([web, application('shop', { sync: 'OutOfSync', objects, operation })]).only({ cause: 'Deployment web' });
    new World([
      gitRepository('flux-system', { ready: false }),
      kustomization('apps', failed('ArtifactFailed', 'failed to get artifact')),
    ]).only({ cause: 'GitRepository flux-system' });
  });

  it("knows a release's workloads by Helm's own annotations", () => {
    const installedIn = (namespace) => {
      const annotations = { 'meta.helm.sh/release-name': 'shop', 'meta.helm.sh/release-namespace': namespace };
      return new World([
        helmRelease('shop', { ready: false }),
        deployed('web', [{ main: crashing() }], { annotations }),
      ]);
    };
    installedIn('default').only({ chain: ['HelmRelease shop', 'Deployment web'] });
    assert.equal(installedIn('other').findings.length, 2);
  });

  it('follows a release to the HelmChart that only its message names', () => {
    new World([
      given.source('HelmRepository', 'charts', {}),
      given.source('HelmChart', 'default-shop', failed('InvalidChartReference', 'no chart name found')),
      helmRelease('shop', failed('SourceNotReady', "HelmChart 'default/default-shop' is not ready")),
    ]).only({ chain: ['HelmRelease shop', 'HelmChart default-shop'] });
  });
});
