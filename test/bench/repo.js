// Times the workspace index on 5,000 YAML files: node --import tsx test/bench/repo.js [SEED]
import { readFileSync } from 'node:fs';
import { stringify } from 'yaml';
import { Catalog } from '../../src/repo/catalog.ts';
import { locate } from '../../src/repo/locate/locate.ts';
import { usesOf } from '../../src/repo/locate/reverse.ts';
import { generateLayout } from '../unit/repo/layouts.js';
import { fluxObject, imageField, live, repository, web, WEB } from '../unit/repo/support.js';

const FILES = 5000;
const RUNS = 5;
const seed = Number(process.argv[2] ?? 1);

const env = Array.from({ length: 25 }, (_, index) => ({ name: `SETTING_${index}`, value: `value-${index}` }));
const properties = Object.fromEntries(
  Array.from({ length: 12_000 }, (_, index) => [`field${index}`, { type: 'string' }]),
);
const crd = {
  apiVersion: 'apiextensions.k8s.io/v1',
  kind: 'CustomResourceDefinition',
  metadata: { name: 'big' },
  spec: { properties },
};
const files = { 'plain/crd.yaml': stringify(crd), 'plain/web.yaml': stringify(web()) };
const paths = ['plain'];
// Half are overlays dense with patches, half plain manifests of the usual weight.
for (let index = 0; Object.keys(files).length < FILES / 2; index++) {
  Object.assign(files, generateLayout(seed * 1000 + index, `team${index}/`).files);
  paths.push(`team${index}/production`, `team${index}/staging`);
}
for (let index = Object.keys(files).length; index < FILES; index++) {
  files[`plain/app${index % 100}/${index}.yaml`] = stringify(web('shop:1', { env }, `web${index}`));
}
const repo = repository(files);
const deployers = paths.map((path, index) => live(fluxObject(`k${index}`, { path })));
const edited = repo.path('plain/web.yaml');

async function time(catalog, work) {
  let [longestStallMs, lastTick] = [0, performance.now()];
  const tick = () => {
    longestStallMs = Math.max(longestStallMs, performance.now() - lastTick);
    lastTick = performance.now();
  };
  const [ticker, start, reads, cpu] = [setInterval(tick, 1), lastTick, catalog.files.reads, process.cpuUsage()];
  await work(catalog);
  tick();
  clearInterval(ticker);
  const { user, system } = process.cpuUsage(cpu);
  return {
    ms: lastTick - start,
    cpuMs: (user + system) / 1000,
    longestStallMs,
    filesRead: catalog.files.reads - reads,
  };
}

const lenses = (catalog) => usesOf(catalog, edited, deployers);
const findImage = (catalog) => locate(catalog, { id: WEB, deployer: deployers[0], field: imageField('shop:1.0') });
const MEASURES = {
  'Index every file by name': { work: (catalog) => catalog.search(WEB) },
  [`Build all ${deployers.length} Kustomizations`]: { work: lenses },
  'Build one small Kustomization': { work: (catalog) => catalog.render(deployers[1]) },
  'Go to Source among 2,500 files, cold': { work: findImage },
  'The same, warm': { warm: findImage, work: findImage },
  'CodeLens after an edit': {
    warm: lenses,
    work(catalog) {
      repo.write({ 'plain/web.yaml': `${readFileSync(edited, 'utf8')}#\n` });
      catalog.changed(edited, 'edited');
      return lenses(catalog);
    },
  },
};

const table = {};
for (const [name, { warm, work }] of Object.entries(MEASURES)) {
  const runs = [];
  for (let run = 0; run < RUNS; run++) {
    const catalog = new Catalog({ folders: [repo.root], checkouts: [repo.checkout] });
    await warm?.(catalog);
    runs.push(await time(catalog, work));
  }
  const median = (key) => Math.round(runs.map((run) => run[key]).sort((a, b) => a - b)[RUNS >> 1]);
  table[name] = Object.fromEntries(Object.keys(runs[0]).map((key) => [key, median(key)]));
}
const megabytes = Object.values(files).reduce((sum, text) => sum + text.length, 0) / 2 ** 20;
console.log(`${FILES} files, ${megabytes.toFixed(1)} MB, seed ${seed}, medians of ${RUNS}`);
console.table(table);
