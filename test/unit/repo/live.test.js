// From the model's trimmed objects and the diagnosis's findings to lines and routes.
import assert from 'node:assert/strict';
import { Diagnosis } from '../../../src/diagnosis/diagnosis.ts';
import { diagnose } from '../../../src/diagnosis/engine/engine.ts';
import { drain } from '../../../src/model/reactive.ts';
import { deliveryOf } from '../../../src/repo/delivery.ts';
import { ask, deployerAt, lineageOf, questionsAbout } from '../../../src/repo/live.ts';
import { routesOfFile, routesOfObject } from '../../../src/repo/routes.ts';
import {
  application,
  applicationStatus,
  custom,
  deployment,
  fluxLabels,
  gitRepository,
  helmRelease,
  kustomization,
  kustomizationStatus,
  merge,
  sourceStatus,
} from '../../rig/fixtures/index.js';
import { ownedBy, podThatIs, replicaSetOf, worldOf } from '../../support/world.js';
import { repository, URL } from './support.js';

const namespace = 'shop';
const source = gitRepository({ name: 'fleet', namespace, url: URL });
const apps = kustomization({ name: 'apps', namespace, source });
const web = deployment({ name: 'web', namespace, image: 'shop:bad' });
const withStatus = (object, status) => merge(object, { status });

describe('asking about live objects', () => {
  let model, put, diagnosis, engine;
  beforeEach(() => {
    ({ model, put } = worldOf());
    diagnosis = new Diagnosis();
    engine = diagnose(model, diagnosis);
    put(withStatus(source, sourceStatus()));
  });
  afterEach(() => engine.dispose());
  const applies = (...objects) => put(withStatus(apps, kustomizationStatus({ objects })));
  const answerTo = (repo, ref, finding) => ask(repo.catalog, questionsAbout(model, ref, finding));
  const badImage = (cause) => ({ cause, affects: [], field: { type: 'image', container: 'main', image: 'shop:bad' } });
  function answerToFinding(repo, ref) {
    drain();
    const [finding] = diagnosis.concerning(ref);
    return answerTo(repo, finding.cause, finding);
  }

  it('leads from a pod to its workload', async () => {
    const repo = repository({ 'apps/web.yaml': web });
    const set = replicaSetOf(web, 1);
    [web, set].forEach((object) => put(object));
    applies(web);
    const pod = put(podThatIs('web-1', 'ready', { owner: set }));
    repo.assertLine(await answerTo(repo, pod, badImage(pod)), 'apps/web.yaml: image: shop:bad');
  });

  it('leads from a failed apply to the object that was refused', async () => {
    const repo = repository({ 'apps/web.yaml': web });
    const message = 'Deployment/shop/web dry-run failed (Forbidden): admission webhook "policy" denied the request: no';
    const failing = put(withStatus(apps, kustomizationStatus({ ready: false, message })));
    repo.assertLine(await answerToFinding(repo, failing), 'apps/web.yaml: name: web');
  });

  it('leads from a missing path to spec.path', async () => {
    const repo = repository({ 'cluster.yaml': apps });
    const message = 'kustomization path not found: stat /tmp/kustomization-1/apps: no such file or directory';
    const failing = put(withStatus(apps, kustomizationStatus({ ready: false, reason: 'ArtifactFailed', message })));
    repo.assertLine(await answerToFinding(repo, failing), 'cluster.yaml: path: ./apps');
  });

  it("leads from a release's workload to its values, from its chart to the version, and traces both through Git", async () => {
    const release = helmRelease({ name: 'shop', namespace, spec: { values: { image: { tag: 'bad' } } } });
    const repo = repository({ 'apps/release.yaml': release });
    const [owner, live] = [applies(release), put(release)];
    const workload = put(merge(web, { metadata: { labels: fluxLabels(release) } }));
    repo.assertLine(await answerTo(repo, workload, badImage(workload)), 'apps/release.yaml: tag: bad');

    const chart = put(custom('HelmChart', { name: 'shop-shop', namespace }));
    const finding = { cause: chart, affects: [live], field: { type: 'object', path: ['spec', 'version'] } };
    repo.assertLine(await answerTo(repo, chart, finding), 'apps/release.yaml: version: 1.0.0');

    const [{ via, files }] = await routesOfObject(repo.catalog, model, questionsAbout(model, workload)[0]);
    assert.deepEqual([via.deployer.name, files], [owner.name, [repo.path('apps/release.yaml')]]);
  });

  it("finds an Application's inline values, which the model doesn't keep", async () => {
    const chart = { chart: 'shop', path: null, helm: { valuesObject: { image: { tag: 'bad' } } } };
    const child = application({ name: 'shop', namespace, url: 'https://charts.example.com', spec: { source: chart } });
    const repo = repository({ 'argo/shop.yaml': child });
    put(
      withStatus(
        application({ name: 'root', namespace, url: URL, path: 'argo' }),
        applicationStatus({ objects: [child] }),
      ),
    );
    put(withStatus(child, applicationStatus({ objects: [web] })));
    const workload = put(web);
    repo.assertLine(await answerTo(repo, workload, badImage(workload)), 'argo/shop.yaml: tag: bad');
  });

  it("leads from a generated Application to its ApplicationSet's template", async () => {
    const set = custom(
      'ApplicationSet',
      { name: 'all', namespace },
      { template: { spec: { source: { path: '{{path}}' } } } },
    );
    const repo = repository({ 'apps/set.yaml': set });
    applies(set);
    put(set);
    const cause = put(application({ name: 'shop', namespace, url: URL, metadata: ownedBy(set) }));
    const finding = { cause, affects: [], evidence: [], field: { type: 'object', path: ['spec', 'source', 'path'] } };
    repo.assertLine(await answerTo(repo, cause, finding), 'apps/set.yaml: path: "{{path}}"');
  });

  it('ends the chain where deployers apply each other', async () => {
    const spec = { images: [{ name: 'a', newTag: 'b' }] };
    const [one, other] = ['one', 'other'].map((name) => kustomization({ name, namespace, source, spec }));
    const repo = repository({ 'one/k.yaml': other, 'other/k.yaml': one });
    put(withStatus(other, kustomizationStatus({ objects: [one] })));
    const live = put(withStatus(one, kustomizationStatus({ objects: [other] })));
    assert.deepEqual(
      lineageOf(deployerAt(model, live)).map(({ id }) => id.name),
      ['one', 'other'],
    );
    repo.assertLine(await answerTo(repo, live), 'other/k.yaml: name: one');
  });

  it("sends a new file's kustomization along with it, until its object is live", async () => {
    const repo = repository({ 'apps/web.yaml': web, 'apps/kustomization.yaml': { resources: ['web.yaml'] } });
    const filesVia = async (deployer) =>
      (await routesOfFile(repo.catalog, model, repo.path('apps/web.yaml'), [deployerAt(model, deployer)]))[0].files;
    assert.deepEqual(await filesVia(applies()), ['apps/web.yaml', 'apps/kustomization.yaml'].map(repo.path));
    assert.deepEqual(await filesVia(applies(web)), [repo.path('apps/web.yaml')]);
  });

  it('reads health checks, a manual sync and an unfinished rollout from the model', () => {
    const live = { model, diagnosis, fleet: { find() {} } };
    const message = 'Running health checks for revision main with a timeout of 9m30s';
    const checking = deliveryOf(live, put(withStatus(apps, kustomizationStatus({ ready: 'Unknown', message }))), 0, [
      put(web),
    ]);
    assert.deepEqual([checking.isCheckingHealth, checking.rollout.state], [true, 'progressing']);
    const manual = application({ name: 'shop', namespace, spec: { syncPolicy: null } });
    assert.match(deliveryOf(live, put(withStatus(manual, applicationStatus())), 0, []).waitsFor, /Auto-sync is off/);
  });

  it("doesn't hold the failing pods that a fix is replacing against it", () => {
    const [old, current] = [replicaSetOf(web, 1), replicaSetOf(web, 2)];
    const [applier, workload] = [applies(web), put(web), put(old), put(current)];
    const stateWith = (pod) => {
      put(pod);
      drain();
      return deliveryOf({ model, diagnosis, fleet: { find() {} } }, applier, 0, [workload]).rollout.state;
    };
    assert.equal(stateWith(podThatIs('before', 'InvalidImageName', { owner: old })), 'progressing');
    assert.equal(stateWith(podThatIs('after', 'InvalidImageName', { owner: current })), 'failing');
  });
});
