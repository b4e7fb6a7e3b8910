import fs from 'node:fs';
import path from 'node:path';

const PACKAGE_DIR = /^.*node_modules\/(@[^/]+\/)?[^/]+/;
const LICENCE_FILE = /^(licen[cs]e|copying|notice)/i;

function noticeOf(dir) {
  const { name, version, license } = JSON.parse(fs.readFileSync(path.join(dir, 'package.json'), 'utf8'));
  const files = fs.readdirSync(dir).filter((file) => LICENCE_FILE.test(file));
  const texts = files.map((file) => fs.readFileSync(path.join(dir, file), 'utf8').trim());
  return [`${name} ${version} (${license ?? 'see below'})`, ...texts].join('\n\n');
}

/** The licences of the packages that have code in the bundles that these esbuild metafiles describe. */
export function thirdPartyNotices(metafiles) {
  const inputs = metafiles.flatMap(({ outputs }) => Object.values(outputs).flatMap((it) => Object.keys(it.inputs)));
  const dirs = new Set(inputs.flatMap((file) => PACKAGE_DIR.exec(file)?.[0] ?? []));
  const notices = [...dirs].sort().map(noticeOf);
  return `${['SyncSleuth includes the following packages.', ...notices].join(`\n\n${'-'.repeat(80)}\n\n`)}\n`;
}
