// Times the workspace index on 5,000 YAML files: node --import tsx test/bench/repo.js [SEED]
import { readFileSync } from 'node:fs';
import { stringify } from 'yaml';
import { Catalog } from '../../src/repo/catalog.ts';
import { locate } from '../../src/repo/locate/locate.ts';
import { usesOf } from '../../src/repo/locate/reverse.ts';
import { generateLayout } from '../unit/repo/layouts.js';
import { fluxObject, imageField, kustomize, live, repository, web, WEB } from '../unit/repo/support.js';

const FILES = 5000;
const RUNS = 5;

function generate(seed) {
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
  return { repo, deployers };
}

async function time(catalog, work) {
  let [longestStallMs, lastTick] = [0, performance.now()];
  const tick = () => {
    longestStallMs = Math.max(longestStallMs, performance.now() - lastTick);
    lastTick = performance.now();
  };
  const [ticker, start, reads] = [setInterval(tick, 1), lastTick, catalog.files.reads];
  await work(catalog);
  tick();
  clearInterval(ticker);
  return {
    ms: lastTick - start,

    longestStallMs,
    filesRead: catalog.files.reads - reads,
  };
}

export async function measure({ seed = 1 } = {}) {
  const { repo, deployers } = generate(seed);
  const edited = repo.path('plain/web.yaml');
  const lenses = (catalog) => usesOf(catalog, edited, deployers);
  const findImage = (catalog) => locate(catalog, { id: WEB, deployer: deployers[0], field: imageField('shop:1.0') });
  const MEASURES = {
    'Index 5,000 YAML files': { work: (catalog) => catalog.search(WEB) },
    ['Resolve every Kustomization of 5,000 files']: { work: lenses },
    'Resolve one overlay, cold': {
      work: async (catalog) => (await catalog.render(deployers[1]))[0].resources.map(({ tree }) => tree()),
      peer: () => kustomize(repo.path(deployers[1].spec.path)),
    },
    'Go to Source among 2,500 files, cold': { work: findImage },
    'Go to Source, warm': { warm: findImage, work: findImage },
    'CodeLens after an edit': {
      warm: lenses,
      work(catalog) {
        repo.write({ 'plain/web.yaml': `${readFileSync(edited, 'utf8')}#\n` });
        catalog.changed(edited, 'edited');
        return lenses(catalog);
      },
    },
  };

  const rows = [];
  for (const [name, { warm, work, peer }] of Object.entries(MEASURES)) {
    const runs = [];
    for (let run = 0; run < RUNS; run++) {
      const catalog = new Catalog({ folders: [repo.root], checkouts: [repo.checkout] });
      await warm?.(catalog);
      runs.push({ ...(await time(catalog, work)), peerMs: peer && (await time(catalog, peer)).ms });
    }
    const median = (key) => Math.round(runs.map((run) => run[key]).sort((a, b) => a - b)[RUNS >> 1]);
    rows.push({
      name,
      unit: 'ms',
      ours: median('ms'),
      ...(peer && { peer: median('peerMs'), peerName: 'kubectl kustomize' }),
    });
    if (!warm && !peer) rows.push({ name: `${name}: longest stall`, unit: 'ms', ours: median('longestStallMs') });
    if (warm) rows.push({ name: `${name}: files read`, unit: 'files', ours: median('filesRead') });
  }
  return rows;
}

if (import.meta.main) console.table(await measure({ seed: Number(process.argv[2] ?? 1) }));
