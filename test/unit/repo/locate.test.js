import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { stringify } from 'yaml';
import { Catalog } from '../../../src/repo/catalog.ts';
import { locate } from '../../../src/repo/locate/locate.ts';
import { restoreImage } from '../../../src/repo/locate/restore-image.ts';
import { usesOf } from '../../../src/repo/locate/reverse.ts';
import { fluxAt, repository, web, WEB } from './support.js';
import { ask, askImage, MEMORY, overlay, OVERLAYS } from './shop.js';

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
