import assert from 'node:assert/strict';
import { locateDeployer } from '../../../src/repo/locate/locate.ts';
import { usesOf } from '../../../src/repo/locate/reverse.ts';
import { argoObject, live, repository, web } from './support.js';
import { ask, askImage, OVERLAYS } from './shop.js';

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
