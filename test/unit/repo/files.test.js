import assert from 'node:assert/strict';
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { parse, stringify } from 'yaml';
import { Catalog } from '../../../src/repo/catalog.ts';
import { locate } from '../../../src/repo/locate/locate.ts';
import { documentsOf } from '../../../src/repo/yaml/documents.ts';
import { fluxAt, idOf, imageField, repository, web, WEB } from './support.js';

const askImage = (catalog, path = 'app') =>
  locate(catalog, { id: WEB, deployer: fluxAt(path), field: imageField('shop:1.0') });
const TEXT = stringify(web());

describe('the index', () => {
  it('reads only what a question needs, and one file after an edit', async () => {
    const { catalog, write, path, assertLine } = repository({
      'app/web.yaml': web(),
      'app/api.yaml': web('a', {}, 'api'),
      'other/web.yaml': web(),
    });
    await askImage(catalog);
    assert.equal(catalog.files.reads, 2);
    assert.equal(catalog.changed(path('other/web.yaml'), 'edited'), false);
    write({ 'app/web.yaml': `# Moved down\n${stringify(web('shop:2'))}` });
    assert.equal(catalog.changed(path('app/web.yaml'), 'edited'), true);
    assertLine(await askImage(catalog), 'app/web.yaml: image: shop:2');
    assert.equal(catalog.files.reads, 3);
  });

  it('notices files and folders that come and go', async () => {
    const { catalog, write, path, assertLine } = repository({
      'app/kustomization.yaml': { resources: ['../new/base'] },
    });
    const change = (files, reported) => {
      write(files);
      catalog.changed(path(reported), 'addedOrRemoved');
      return askImage(catalog);
    };
    assert.deepEqual((await askImage(catalog)).places, []);
    const base = { 'new/base/kustomization.yaml': { resources: ['web.yaml'] }, 'new/base/web.yaml': web() };
    assertLine(await change(base, 'new/base/web.yaml'), 'new/base/web.yaml: image: shop:1.0');
    assert.deepEqual((await change({ new: null }, 'new')).places, []);
    await change({ 'app/kustomization.yaml': null }, 'app/kustomization.yaml');
    assertLine(await change({ 'app/a/web.yml': web() }, 'app/a'), 'app/a/web.yml: image: shop:1.0');
  });

  it('prefers the text of an open document', async () => {
    const { root, checkout } = repository({ 'app/web.yaml': web() });
    const catalog = new Catalog({ folders: [root], checkouts: [checkout], openText: () => `\n\n${TEXT}` });
    assert.equal((await askImage(catalog)).sure.line, 11);
  });

  const SAVED_AS = {
    CRLF: TEXT.replaceAll('\n', '\r\n'),
    CR: TEXT.replaceAll('\n', '\r'),
    'UTF-8 with a BOM': `\uFEFF${TEXT}`,
    'UTF-16': Buffer.from(`\uFEFF${TEXT}`, 'utf16le'),
    'a document with an end marker': `${TEXT}...\n---\n# Nothing\n`,
  };
  for (const [name, content] of Object.entries(SAVED_AS)) {
    it(`reads ${name}`, async () => {
      const { catalog, path } = repository({ 'app/web.yaml': content });
      assert.deepEqual((await askImage(catalog)).sure, {
        path: path('app/web.yaml'),
        line: 9,
        start: 17,
        end: 25,
        text: 'shop:1.0',
      });
    });
  }

  it('is not upset by its neighbours', async () => {
    const laughs = Array.from(
      { length: 30 },
      (_, level) => `a${level + 1}: &a${level + 1} [*a${level}, *a${level}]`,
    ).join('\n');
    const { catalog, assertLine } = repository({
      'app/kustomization.yaml': {
        resources: ['.', 'web.yaml', 'odd.yaml', 7, null, {}],
        images: [{ name: '(' }, 'x'],
        patches: [{ patch: 'a: b', target: { labelSelector: 'x' } }, 3],
      },
      'app/web.yaml': `a: [\n---\n${TEXT}---\n{{- if .Values.x }}\nmetadata: {{ x }}\n`,
      'app/odd.yaml': `kind: A\nmetadata: &self {name: a, self: *self}\na0: &a0 x\n${laughs}\n---\nmetadata: ${'['.repeat(5000)}\n`,
    });
    assertLine(await askImage(catalog), 'app/web.yaml: image: shop:1.0');
  });

  it('skips a file over the limit, with a note', async () => {
    const { catalog, path } = repository({ 'app/web.yaml': `${TEXT}#${'x'.repeat(2 ** 21)}` });
    const { places, notes } = await askImage(catalog);
    assert.deepEqual([places, notes.at(-1)], [[], `${path('app/web.yaml')} is over 2 MB and was skipped.`]);
  });

  it('reads nothing outside the workspace, by entry, link or path', async () => {
    const resources = ['../outside/web.yaml', 'file.yaml', 'folder/web.yaml', 'folder'];
    const { checkout, path } = repository({ 'outside/web.yaml': web(), 'app/kustomization.yaml': { resources } });
    symlinkSync(path('outside/web.yaml'), path('app/file.yaml'));
    symlinkSync(path('outside'), path('app/folder'));
    const catalog = new Catalog({ folders: [path('app')], checkouts: [checkout] });
    for (const start of ['app', 'outside', '../../outside']) {
      const { places, notes } = await askImage(catalog, start);
      assert.deepEqual(places, []);
      assert.match(notes.at(-1), /is outside the workspace/);
    }
    assert.deepEqual(await catalog.search(WEB), []);
    assert.equal(catalog.files.reads, 1);
  });

  it('follows a link within the workspace, and an edit of its target', async () => {
    const { catalog, path, root, write, assertLine } = repository({ 'shared/web.yaml': web(), 'app/.keep': '' });
    symlinkSync(path('shared/web.yaml'), path('app/web.yaml'));
    symlinkSync(root, join(root, 'app/loop'));
    await askImage(catalog);
    write({ 'shared/web.yaml': `\n${TEXT}` });
    catalog.changed(path('shared/web.yaml'), 'edited');
    assertLine(await askImage(catalog), 'app/web.yaml: image: shop:1.0');
  });

  it('identifies an object without parsing just as the parser would', () => {
    const value = fc.constantFrom(
      'web',
      '"web"',
      "'a.b-c' # Note",
      'a:b',
      'a b',
      '&x web',
      '>-\n      web',
      '\n      web',
      'web  ',
      'a#b',
    );
    const extras = [
      'labels:\n    name: no',
      '# name: no',
      '\n# Note',
      'annotations:\n    a: |\n      name: no',
      'namespaces: no',
    ];
    const entries = fc
      .tuple(value, fc.option(value), fc.constantFrom('namespace', '"namespace"'), fc.subarray(extras))
      .chain(([name, namespace, key, more]) => {
        const all = [`name: ${name}`, ...(namespace ? [`${key}: ${namespace}`] : []), ...more];
        return fc.shuffledSubarray(all, { minLength: all.length });
      });
    const property = fc.property(
      entries,
      fc.constantFrom('\n', '\r\n'),
      fc.constantFrom('', '\n  # Note', ' # Note'),
      (lines, ending, after) => {
        const text =
          `data:\n  a: |\n    kind: No\nmetadata:${after}\n  ${lines.join('\n  ')}\nkind: Job\napiVersion: batch/v1\nspec:\n  name: no\n`.replaceAll(
            '\n',
            ending,
          );
        const [{ manifests }] = documentsOf(text, 'f');
        assert.deepEqual(manifests[0].id, idOf(parse(text)));
        assert.equal(manifests[0].at.line, manifests[0].tree().value.get('metadata').value.get('name').at.line);
      },
    );
    fc.assert(property, { seed: 6, numRuns: 500 });
  });
});
