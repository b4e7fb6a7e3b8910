import assert from 'node:assert/strict';
import fs from 'node:fs';
import { createRequire } from 'node:module';
import os from 'node:os';
import path from 'node:path';
import { bundleForNode } from '../../../scripts/bundle.js';
import { thirdPartyNotices } from '../../../scripts/notices.js';

const SOURCES = {
  'main.ts': `
    export { count } from './counter.ts';
    export const loadLate = () => import('./late.ts');
    export { unit } from './units.ts';
    export const loadLater = () => import('./later.ts');
    export const loadFeature = () => import('./feature.ts');
    export const loadLibrary = () => import('library');
    export const facts = [process.env.NODE_ENV, import.meta.dirname, import.meta.url];`,
  'counter.ts': 'let calls = 0; export const count = () => calls; export const increment = () => calls++;',
  'units.ts': `export const unit = ['ms'];`,
  'later.ts': `export { unit } from './units.ts';`,
  'late.ts': `export { increment } from './counter.ts'; export default 'late code';`,
  'feature.ts': `import * as vscode from 'vscode'; export const editor = () => vscode;`,
  'node_modules/vscode/index.js': 'exports.window = {};',
  'node_modules/library/index.js': `exports.separator = require('node:path').sep;`,
  'node_modules/library/package.json': '{ "name": "library", "version": "1.2.3", "license": "MIT" }',
  'node_modules/library/LICENSE': 'Permission is granted.',
};

describe('the bundle', () => {
  const require = createRequire(import.meta.url);
  let dir, dist, metafile, main, loadedAtFirst;

  before(async () => {
    dir = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'bundle-')));
    dist = path.join(dir, 'dist');
    for (const name of ['library', 'vscode']) fs.mkdirSync(path.join(dir, 'node_modules', name), { recursive: true });
    for (const [file, text] of Object.entries(SOURCES)) fs.writeFileSync(path.join(dir, file), text);
    metafile = await bundleForNode('main', path.join(dir, 'main.ts'), dist);
    main = require(path.join(dist, 'main.cjs'));
    loadedAtFirst = Object.keys(require.cache).filter((file) => file.startsWith(dist));
  });
  after(() => fs.rmSync(dir, { recursive: true }));

  it('does not read the code behind import() until it is asked for', async () => {
    assert.doesNotMatch(loadedAtFirst.map((file) => fs.readFileSync(file, 'utf8')).join(), /late code|separator/);
    assert.equal((await main.loadLate()).default, 'late code');
  });

  it('has what loads first in one chunk, whichever late code shares it', () => {
    const holding = (code) => loadedAtFirst.filter((file) => code.test(fs.readFileSync(file, 'utf8')));
    assert.equal(holding(/"ms"/).length, 1);
    assert.deepEqual(holding(/\w\+\+/), holding(/"ms"/));
  });

  it('keeps one instance of a module that chunks share', async () => {
    (await main.loadLate()).increment();
    assert.equal(main.count(), 1);
  });

  it("uses the editor's API itself, not a copy", async () => {
    assert.equal((await main.loadFeature()).editor(), require(path.join(dir, 'node_modules/vscode')));
  });

  it('offers the members of a CommonJS package by name and as the default, as Node does', async () => {
    const library = await main.loadLibrary();
    assert.deepEqual([library.separator, library.default.separator], [path.sep, path.sep]);
  });

  it('is a production build that knows where it lies', () => {
    const [mode, folder, url] = main.facts;
    assert.deepEqual([mode, folder, path.dirname(url)], ['production', dist, `file://${dist}`]);
  });

  it('has the licence of each bundled package in its notices', () => {
    assert.match(thirdPartyNotices([metafile]), /library 1\.2\.3 \(MIT\)\n\nPermission is granted\./);
  });
});
