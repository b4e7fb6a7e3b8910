import fs from 'node:fs';
import path from 'node:path';
import * as esbuild from 'esbuild';
import { bundleForNode, COMMON_OPTIONS } from './bundle.js';
import { thirdPartyNotices } from './notices.js';
import { DIST, ROOT } from './paths.js';

const GRAPH_PAGE = path.join(ROOT, 'src/ui/graph/page/main.ts');

async function bundleGraphPage() {
  const { metafile } = await esbuild.build({
    ...COMMON_OPTIONS,
    entryPoints: { graph: GRAPH_PAGE },
    outdir: DIST,
    platform: 'browser',
    format: 'iife',
    target: 'es2023',
    loader: { '.ttf': 'file', '.woff': 'file', '.woff2': 'file', '.svg': 'file' },
  });
  return metafile;
}

export async function build(options) {
  fs.rmSync(DIST, { recursive: true, force: true });
  const workers = fs.globSync(path.join(ROOT, 'src/**/*.worker.ts')).map((file) => [path.basename(file, '.ts'), file]);
  const programs = [['extension', path.join(ROOT, 'src/extension.ts')], ...workers];
  const bundles = [...programs.map(([name, source]) => bundleForNode(name, source, DIST, options)), bundleGraphPage()];
  fs.writeFileSync(path.join(DIST, 'THIRD-PARTY-NOTICES.txt'), thirdPartyNotices(await Promise.all(bundles)));
}

if (import.meta.main) await build({ sourcemap: process.argv.includes('--debug') });
