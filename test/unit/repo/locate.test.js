import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { stringify } from 'yaml';
import { Catalog } from '../../../src/repo/catalog.ts';
import { locate, locateDeployer } from '../../../src/repo/locate/locate.ts';
import { restoreImage } from '../../../src/repo/locate/restoreImage.ts';
import { usesOf } from '../../../src/repo/locate/reverse.ts';
import { argoObject, fluxAt, fluxObject, imageField, live, repository, web, WEB } from './support.js';

const overlay = (newTag) => ({ namespace: 'shop', resources: ['../base'], images: [{ name: 'shop', newTag }] });
const OVERLAYS = {
  'apps/base/web.yaml': web('shop:1.0', { livenessProbe: { httpGet: { port: 80 }, periodSeconds: 5 } }),
  'apps/base/kustomization.yaml': { resources: ['web.yaml'] },
  'apps/staging/kustomization.yaml': overlay('2.1'),
  'apps/production/kustomization.yaml': overlay('2.1'),
};
const MEMORY = { type: 'container', container: 'main', path: ['resources', 'limits', 'memory'] };
const ask = (repo, deployer, field, more) => locate(repo.catalog, { id: WEB, deployer, field, ...more });
const askImage = (repo, deployer, image = 'shop:2.1') => ask(repo, deployer, imageField(image));

describe('locating in base and overlays', () => {
  const production = fluxAt('./apps/production');

  it("finds the declaration, and the tag of the cluster's own overlay", async () => {
    const repo = repository(OVERLAYS);
    repo.assertLine(await ask(repo, production), 'apps/base/web.yaml: name: web');
    repo.assertLine(await askImage(repo, production), 'apps/production/kustomization.yaml: newTag: "2.1"');
  });

  it('falls back on the container for a field that is not set', async () => {
    const repo = repository(OVERLAYS);
    const found = await ask(repo, production, MEMORY);
    repo.assertLine(found, 'apps/base/web.yaml: - name: main');
    assert.equal(found.value, undefined);
  });

  it('offers both a patch and its base for a probe that they share', async () => {
    const repo = repository({
      ...OVERLAYS,
      'apps/production/kustomization.yaml': { ...overlay('2.1'), patches: [{ path: 'probe.yaml' }] },
      'apps/production/probe.yaml': web('shop', { livenessProbe: { periodSeconds: 1 } }),
    });
    const { places } = await ask(repo, production, { type: 'container', container: 'main', path: ['livenessProbe'] });
    assert.deepEqual(places.map(repo.show), [
      'apps/production/probe.yaml: livenessProbe:',
      'apps/base/web.yaml: livenessProbe:',
    ]);
  });

  it('is not sure of a line that a custom transformer may override', async () => {
    const repo = repository({
      ...OVERLAYS,
      'apps/production/kustomization.yaml': { ...overlay('2.1'), transformers: ['t.yaml'] },
    });
    const found = await askImage(repo, production);
    assert.equal(found.places.length, 2);
    assert.equal(repo.show(found.sure), 'apps/base/web.yaml: name: web');
  });

  it("doesn't blame the base while the overlay is broken", async () => {
    const broken = 'namespace: shop\nresources: [../base]\nimages:\n- name: shop\n\tnewTag: v2\n';
    const repo = repository({ ...OVERLAYS, 'apps/production/kustomization.yaml': broken });
    const { sure, notes } = await askImage(repo, production);
    assert.equal(repo.show(sure), 'apps/base/web.yaml: name: web');
    assert.match(notes[0], /Broken YAML/);
  });

  it('finds the tag that an overlay gives to a remote base', async () => {
    const remote = { ...overlay('2.1'), resources: ['https://example.com/install.yaml'] };
    const repo = repository({ 'apps/production/kustomization.yaml': remote });
    repo.assertLine(
      await ask(repo, production),
      'apps/production/kustomization.yaml: - https://example.com/install.yaml',
    );
    repo.assertLine(await askImage(repo, production), 'apps/production/kustomization.yaml: newTag: "2.1"');
  });

  it("names the repository that isn't open, and never points into a look-alike", async () => {
    const found = await askImage(repository(OVERLAYS, { remote: 'git@github.com:acme/fleet-old.git' }), production);
    assert.deepEqual([found.places, found.closed], [[], production.origins]);
  });

  it("says so where the path doesn't build the object", async () => {
    const found = await locate(repository(OVERLAYS).catalog, {
      id: { ...WEB, namespace: 'other' },
      deployer: production,
    });
    assert.deepEqual(found.places, []);
    assert.match(found.notes[0], /has no Deployment other\/web/);
  });

  it('offers both of two clones, and warns of one on another branch', async () => {
    const [one, other] = [repository(OVERLAYS), repository(OVERLAYS)];
    other.git('checkout', '-qb', 'staging');
    const catalog = new Catalog({ folders: [one.root, other.root], checkouts: [one.checkout, other.checkout] });
    const { places, sure, notes } = await ask({ catalog }, production);
    assert.deepEqual(
      places.map(({ path }) => path),
      [one, other].map((repo) => repo.path('apps/base/web.yaml')),
    );
    assert.deepEqual([sure, notes], [undefined, ['The checkout is on staging, but the cluster follows main.']]);
  });

  it('only suggests a manifest for an object that nothing deploys', async () => {
    const repo = repository(OVERLAYS);
    const { places, sure } = await ask(repo, undefined);
    assert.deepEqual([places.map(repo.show), sure], [['apps/base/web.yaml: name: web'], undefined]);
  });

  it('maps a file back to the objects of each overlay', async () => {
    const repo = repository({ ...OVERLAYS, 'apps/base/web.yaml': `# Shop\n---\n${stringify(web())}` });
    const uses = await usesOf(repo.catalog, repo.path('apps/base/web.yaml'), [production, fluxAt('elsewhere')]);
    const summary = uses.map((use) => [use.line, use.deployer, use.becomes(WEB), use.becomes({ ...WEB, name: 'api' })]);
    assert.deepEqual(summary, [[2, production, true, false]]);
  });
});

describe('locating in a folder per cluster', () => {
  const rootOf = (cluster) => fluxObject('flux-system', { path: `./clusters/${cluster}` });
  function fleet(spec, files = {}) {
    const apps = fluxObject('apps', { path: './apps/production', ...spec });
    const repo = repository({
      ...OVERLAYS,
      'clusters/production/flux-system/sync.yaml': rootOf('production'),
      'clusters/production/flux-system/kustomization.yaml': { resources: ['sync.yaml'] },
      'clusters/production/flux-system/unlisted.yaml': apps,
      'clusters/production/apps.yml': apps,
      'clusters/staging/sync.yaml': rootOf('staging'),
      'clusters/staging/apps.yml': apps,
      ...files,
    });
    return { repo, apps: live(apps, live(rootOf('production'))) };
  }
  const settings = (data) => ({
    apiVersion: 'v1',
    kind: 'ConfigMap',
    metadata: { name: 'vars', namespace: 'flux-system' },
    data,
  });
  const plain = (object) => ({ 'apps/production/kustomization.yaml': null, 'apps/production/deep/web.yaml': object });
  const withVariables = (postBuild, object, files) => {
    const made = fleet({ postBuild }, files);
    made.repo.write(plain(object));
    return made;
  };

  it("finds a Kustomization's own path, and the root among its namesakes", async () => {
    const { repo, apps } = fleet();
    const field = { type: 'object', path: ['spec', 'path'] };
    repo.assertLine(
      await locateDeployer(repo.catalog, apps, field),
      'clusters/production/apps.yml: path: ./apps/production',
    );
    repo.assertLine(
      await locateDeployer(repo.catalog, apps.parent),
      'clusters/production/flux-system/sync.yaml: name: flux-system',
    );
  });

  it("lets Flux's images win over the overlay's", async () => {
    const { repo, apps } = fleet({ images: [{ name: 'shop', newTag: 'flux' }] });
    repo.assertLine(await askImage(repo, apps), 'clusters/production/apps.yml: newTag: flux');
  });

  it("finds the line within one of Flux's patches, which the overlay's images still follow", async () => {
    const patch = stringify(web('shop:patched', { resources: { limits: { memory: '9Mi' } } }));
    const { repo, apps } = fleet({ patches: [{ patch }] });
    const found = await ask(repo, apps, MEMORY);
    repo.assertLine(found, 'clusters/production/apps.yml: memory: 9Mi');
    const { path, line, start, end } = found.sure;
    assert.equal(readFileSync(path, 'utf8').split('\n')[line].slice(start, end), '9Mi');
    repo.assertLine(await askImage(repo, apps), 'apps/production/kustomization.yaml: newTag: "2.1"');
  });

  it("puts Flux's namespace and prefix in place of the overlay's", async () => {
    const files = { 'apps/production/kustomization.yaml': { ...overlay('2.1'), namePrefix: 'own-' } };
    const { repo, apps } = fleet({ targetNamespace: 'eu', namePrefix: 'eu-' }, files);
    const found = await ask(repo, apps, undefined, { id: { ...WEB, namespace: 'eu', name: 'eu-web' } });
    repo.assertLine(found, 'apps/base/web.yaml: name: web');
  });

  it("doesn't blame the overlay for an override that only the cluster holds", async () => {
    const repo = repository(OVERLAYS);
    const found = await askImage(repo, fluxAt('apps/production', { images: [{ name: 'shop', newTag: 'x' }] }));
    repo.assertLine(found, 'apps/base/web.yaml: name: web');
    assert.match(found.notes[0], /overrides image/);
  });

  it('follows a substitution to its definition, in names too', async () => {
    const { repo, apps } = withVariables({ substitute: { TAG: 'bad', APP: 'web' } }, web('shop:${TAG}', {}, '${APP}'));
    repo.assertLine(await askImage(repo, apps), 'clusters/production/apps.yml: TAG: bad');
  });

  it("follows substituteFrom to this cluster's ConfigMap", async () => {
    const files = {
      'clusters/production/vars.yaml': settings({ TAG: 'p' }),
      'clusters/staging/vars.yaml': settings({ TAG: 's' }),
    };
    const { repo, apps } = withVariables(
      { substituteFrom: [{ kind: 'ConfigMap', name: 'vars' }] },
      web('shop:${TAG:=1}'),
      files,
    );
    repo.assertLine(await askImage(repo, apps), 'clusters/production/vars.yaml: TAG: p');
  });

  it('stays on the line that uses a variable which may be in a Secret', async () => {
    const { repo, apps } = withVariables({ substituteFrom: [{ kind: 'Secret', name: 'vars' }] }, web('shop:${TAG}'));
    const found = await askImage(repo, apps);
    repo.assertLine(found, 'apps/production/deep/web.yaml: image: shop:${TAG}');
    assert.match(found.notes[0], /TAG may come from a Secret/);
  });
});

describe('locating in a HelmRelease', () => {
  function release(spec, files) {
    const object = fluxObject('shop', spec, 'HelmRelease');
    const repo = repository({ 'apps/release.yaml': object, ...files });
    return { repo, deployer: live(object, fluxAt('apps')) };
  }
  const limit = (memory) => ({ resources: { limits: { memory } } });

  it('finds the tag of the right image, among others that are alike', async () => {
    const image = (repository) => ({ image: { repository, tag: '2.1' } });
    const { repo, deployer } = release({ values: { cache: image('redis'), ...image('acme/shop') } });
    const found = await askImage(repo, deployer, 'ghcr.io/acme/shop:2.1');
    assert.deepEqual([found.places.length, found.sure.start], [1, '      tag: '.length]);
  });

  it('finds a limit by its section or its live value, and else offers each', async () => {
    const { repo, deployer } = release({ values: { cache: limit('1Gi'), frontend: limit('64Mi') } });
    repo.assertLine(await ask(repo, deployer, MEMORY, { liveValue: '64Mi' }), 'apps/release.yaml: memory: 64Mi');
    repo.assertLine(
      await ask(repo, deployer, MEMORY, { id: { ...WEB, name: 'shop-cache' } }),
      'apps/release.yaml: memory: 1Gi',
    );
    const { places, sure } = await ask(repo, deployer, MEMORY);
    assert.deepEqual([places.length, repo.show(sure)], [3, 'apps/release.yaml: name: shop']);
  });

  it('falls back on the release', async () => {
    const { repo, deployer } = release({ values: { cache: { image: { repository: 'redis', tag: '2.1' } } } });
    repo.assertLine(await askImage(repo, deployer), 'apps/release.yaml: name: shop');
  });

  it('follows valuesFrom into the file of a generated ConfigMap', async () => {
    const configMapGenerator = [{ name: 'values', files: ['values.yaml=shop.yaml'] }];
    const { repo, deployer } = release(
      { valuesFrom: [{ kind: 'ConfigMap', name: 'values' }] },
      {
        'apps/kustomization.yaml': { namespace: 'flux-system', resources: ['release.yaml'], configMapGenerator },
        'apps/shop.yaml': { replicas: 2, image: { tag: 'bad' } },
      },
    );
    repo.assertLine(await askImage(repo, deployer, 'shop:bad'), 'apps/shop.yaml: tag: bad');
  });
});

describe('locating in an app of apps', () => {
  function apps(sources, files) {
    const [root, child] = [argoObject('root', { path: 'argo' }), argoObject('shop', ...sources)];
    return {
      repo: repository({ 'root.yaml': root, 'argo/shop.yaml': child, ...files }),
      deployer: live(child, live(root)),
    };
  }

  it("finds the child in its parent's folder, and its image override", async () => {
    const { repo, deployer } = apps([{ path: 'apps/production', kustomize: { images: ['shop=shop:argo'] } }], OVERLAYS);
    repo.assertLine(await locateDeployer(repo.catalog, deployer), 'argo/shop.yaml: name: shop');
    repo.assertLine(await askImage(repo, deployer), 'argo/shop.yaml: - shop=shop:argo');
    const [use] = await usesOf(repo.catalog, repo.path('root.yaml'), [deployer, deployer.parent]);
    assert.deepEqual([use.deployer, use.isDeployerItself], [deployer.parent, true]);
  });

  it("lets Image Updater's file win", async () => {
    const name = 'apps/production/.argocd-source-shop.yaml';
    const { repo, deployer } = apps([{ path: 'apps/production' }], {
      ...OVERLAYS,
      [name]: { kustomize: { images: ['shop:new'] } },
    });
    repo.assertLine(await askImage(repo, deployer), `${name}: - shop:new`);
  });

  it('descends into a plain directory only when told to, and honours exclude', async () => {
    const files = { 'plain/a/web.yaml': web(), 'plain/old/x/web.yaml': web() };
    const flat = apps([{ path: 'plain' }], files);
    assert.deepEqual((await ask(flat.repo, flat.deployer)).places, []);
    const { repo, deployer } = apps([{ path: 'plain', directory: { recurse: true, exclude: 'old/*' } }], files);
    repo.assertLine(await ask(repo, deployer), 'plain/a/web.yaml: name: web');
  });

  it("finds a chart's template, and the values file that wins", async () => {
    const { repo, deployer } = apps([{ path: 'chart', helm: { valueFiles: ['production.yaml'] } }], {
      'chart/Chart.yaml': { name: 'shop' },
      'chart/values.yaml': { image: { repository: 'shop', tag: 'old' } },
      'chart/production.yaml': { image: { tag: 'bad' } },
      'chart/templates/web.yaml':
        '{{- if .Values.on }}\nkind: Deployment\nmetadata:\n  name: {{ include "name" . }}\n{{- end }}\n',
    });
    repo.assertLine(await ask(repo, deployer), 'chart/templates/web.yaml: kind: Deployment');
    repo.assertLine(await askImage(repo, deployer, 'shop:bad'), 'chart/production.yaml: tag: bad');
  });

  it('finds the values that another source lends to a chart from a registry', async () => {
    const chart = { repoURL: 'https://charts.example.com', chart: 'shop', helm: { valueFiles: ['$values/shop.yaml'] } };
    const { repo, deployer } = apps([chart, { ref: 'values' }], { 'shop.yaml': { image: 'shop:bad' } });
    repo.assertLine(await askImage(repo, deployer, 'shop:bad'), 'shop.yaml: image: shop:bad');
    repo.assertLine(await ask(repo, deployer), 'argo/shop.yaml: name: shop');
  });
});

describe('restoring an image', () => {
  async function restored(entry, failing, good, image = 'shop:1.0') {
    const repo = repository({
      'web.yaml': web(image),
      'kustomization.yaml': `resources: [web.yaml]\nimages:\n- name: shop\n${entry}\n`,
    });
    const edits = restoreImage((await askImage(repo, fluxAt('.'), failing)).value, failing, good);
    return edits.map(({ at, text }) => {
      const line = readFileSync(at.path, 'utf8').split('\n')[at.line];
      return (line.slice(0, at.start) + text + line.slice(at.end)).trim();
    });
  }

  it('keeps quotes and comments, and quotes what would become a number', async () => {
    assert.deepEqual(await restored("  newTag: '2.1' # Note", 'shop:2.1', 'shop:2.0'), ["newTag: '2.0' # Note"]);
    assert.deepEqual(await restored('  newTag: v3', 'shop:v3', 'shop:2.0'), ['newTag: "2.0"']);
  });

  it('restores a whole image, a digest, or a name and a tag together', async () => {
    assert.deepEqual(await restored('', 'shop:v3', 'old:v2', 'shop:v3'), ['image: old:v2']);
    assert.deepEqual(await restored('  digest: sha256:b', 'shop@sha256:b', 'shop@sha256:a'), ['digest: sha256:a']);
    assert.deepEqual(await restored('  newName: new\n  newTag: v3', 'new:v3', 'old:v2'), [
      'newTag: v2',
      'newName: old',
    ]);
  });

  it('offers nothing where the file has moved on, or the good image would not fit', async () => {
    assert.deepEqual(await restored('  newTag: v4', 'shop:v3', 'shop:v2'), []);
    assert.deepEqual(await restored('  newTag: v3', 'shop:v3', 'shop@sha256:a'), []);
    assert.deepEqual(await restored('  newTag: v3', 'shop:v3', 'shop:v2\nnamespace: other'), []);
  });
});
