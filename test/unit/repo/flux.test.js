import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { stringify } from 'yaml';
import { locateDeployer } from '../../../src/repo/locate/locate.ts';
import { fluxAt, fluxObject, live, repository, web, WEB } from './support.js';
import { ask, askImage, MEMORY, overlay, OVERLAYS } from './shop.js';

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
