// Failures that reach across kinds, and those of image automation and the Flux Operator.
import { custom, manifest } from '../../rig/fixtures/index.js';
import * as given from './support/objects.js';
import { ago, closeWorlds, World } from './support/world.js';

const { condition, crashing, dependant, deployed, failed, gitRepository, helmRelease, kustomization } = given;

const failing = (kind, reason, message, spec) =>
  custom(kind, { name: 'shop', status: { conditions: [condition('Ready', false, reason, message)] } }, spec);
const timedOutOn = (entry) => failed('HealthCheckFailed', `timeout waiting for: [${entry} status: 'InProgress']`);

describe('diagnosis across kinds', () => {
  afterEach(closeWorlds);

  describe('a Kustomization that was suspended while it failed', () => {
    const web = deployed('web', [{ main: crashing() }]);
    const status = { ...timedOutOn('Deployment/default/web'), objects: [web[0]] };
    const apps = kustomization('apps', status, { spec: { suspend: true } });
    const root = kustomization('root', { ...timedOutOn('Kustomization/default/apps'), objects: [apps] });

    it('is no finding', () => void new World([apps]).none());

    it('passes the fault of its pod on to all that waits for it', () => {
      new World([web, apps, root, dependant('jobs', ['root'])]).only({
        cause: 'Deployment web',
        affects: ['Kustomization apps', 'Kustomization jobs', 'Kustomization root', 'Pod web-a-0'],
        step: /apps is suspended/,
      });
    });

    it('does not hide what waits for it once its pod is well', () => {
      new World([web, apps, root]).put(deployed('web')).only({ cause: 'Kustomization root', step: /Resume it/ });
    });
  });

  it('lets a deployer that is merely progressing give way to a failing member, and hands on its dependants', () => {
    const web = given.unpullable('web', 'ghcr.io/acme/web:2');
    const apps = kustomization('apps', { ready: 'Unknown', message: 'Running health checks', objects: [web[0]] });
    new World([web, apps, dependant('jobs', ['apps'])]).only({
      title: 'Image web:2 not found',
      affects: ['Kustomization apps', 'Kustomization jobs', 'Pod web-a-0'],
    });
  });

  it('finds an evicted pod until it is replaced', () => {
    const evicted = {
      main: { state: given.ended(137, { seconds: 1 }) },
      status: { phase: 'Failed', reason: 'Evicted', message: 'The node was low on resource: memory.' },
    };
    const world = new World(deployed('web', [evicted]));
    world.none().wait(10).only({ title: 'Pod evicted: node node-1 ran low on memory', cause: 'Deployment web' });
    world.put(deployed('web', [evicted, { main: given.waiting('ContainerCreating'), age: 1 }])).none();
  });

  it('finds a new CronJob whose Jobs are refused, until one is made', () => {
    const backup = (status) => manifest('batch/v1', 'CronJob', { name: 'backup', status }, { schedule: '@hourly' });
    const world = new World([backup({})]).none();
    world.put(given.event(backup(), 'FailedCreate', 'exceeded quota: small, requested: count/jobs.batch=1'));
    world.only({ title: /^Quota small/, cause: 'CronJob backup' });
    world.put(backup({ lastScheduleTime: ago(1), active: [{ name: 'backup-1' }] })).none();
  });

  it('tells apart why an image is not updated', () => {
    const sourceRef = { kind: 'GitRepository', name: 'flux-system' };
    const push = (why) =>
      new World([
        gitRepository('flux-system'),
        failing('ImageUpdateAutomation', 'GitOperationFailed', `failed to push to remote: ${why}`, { sourceRef }),
      ]);
    push('protected branch hook declined').only({ title: /branch rule of git.example.com/ });
    push('The key you are authenticating with has been marked as read only.').only({ step: /write access/ });
    push('authorization failed').only({ step: /write access/ });
    new World([failing('ImagePolicy', 'Failure', 'unable to determine latest version from provided list')]).only({
      title: 'No tag of the image matches the policy',
    });
  });

  it("follows a ResourceSet to its provider, and reads a FluxInstance's failed pull", () => {
    const inputsFrom = [{ kind: 'ResourceSetInputProvider', name: 'shop' }];
    new World([
      failing('ResourceSetInputProvider', 'ReconciliationFailed', '401 Bad credentials', { url: 'https://git.test/a' }),
      failing('ResourceSet', 'ReconciliationFailed', 'failed to compute inputs', { inputsFrom }),
    ]).only({ title: 'Cannot fetch: git.test refuses the credentials', affects: ['ResourceSet shop'] });
    new World([failing('FluxInstance', 'ArtifactFailed', 'pulling oci://oci.test/flux failed: no such host')]).only({
      title: 'Cannot fetch: oci.test does not resolve',
    });
  });

  it('words build errors plainly', () => {
    const build = (message) => new World([kustomization('apps', failed('BuildFailed', message))]);
    build('kustomize build failed: missing metadata.name').only({ title: 'Build failed: missing metadata.name' });
    build('may not add resource with an already registered id: Namespace.v1.[noGrp]/shop.[noNs]').only({
      title: 'Namespace shop is declared twice',
    });
    const message = 'chart requires kubeVersion: >=1.30.0 which is incompatible with Kubernetes v1.28.3';
    new World([helmRelease('shop', failed('InstallFailed', message))]).only({ title: /needs Kubernetes >=1.30.0/ });
  });
});
