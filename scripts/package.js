import fs from 'node:fs';
import path from 'node:path';
import { createVSIX } from '@vscode/vsce';
import { build } from './build.js';
import { DIST, ROOT, VSIX } from './paths.js';

const RELATIVE_LINK = /(!?)\[([^\]]*)\]\((?!https:|#)[^)]*\)/g;

/** The editor's page for an extension can show no image and follow no link that is relative to the repository. */
function writeStandaloneReadme() {
  const file = path.join(ROOT, 'README.md');
  const readme = fs.existsSync(file) ? fs.readFileSync(file, 'utf8') : '# SyncSleuth\n';
  const standalone = readme.replace(RELATIVE_LINK, (_, isImage, text) => (isImage ? '' : text));
  fs.writeFileSync(path.join(DIST, 'README.md'), standalone);
}

export async function packageExtension() {
  await build();
  writeStandaloneReadme();
  await createVSIX({
    cwd: ROOT,
    packagePath: VSIX,
    readmePath: 'dist/README.md',
    dependencies: false,
    allowMissingRepository: true,
    rewriteRelativeLinks: false,
  });
}

if (import.meta.main) await packageExtension();
