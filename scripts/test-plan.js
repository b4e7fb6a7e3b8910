import fs from 'node:fs';
import path from 'node:path';
import { ROOT } from './paths.js';
import { SetupError } from './setup.js';

// In the order in which they run. A file belongs to the last suite whose folder holds it.
const SUITES = [
  { name: 'unit', dir: 'test', needs: ['kubectl'] },
  { name: 'cluster', dir: 'test/cluster', needs: ['cluster'] },
  { name: 'editor', dir: 'test/editor', needs: ['cluster', 'editor', 'browser'] },
  { name: 'host', dir: 'test/editor/host', needs: ['editor', 'browser'] },
];
const PARTS = ['lint', 'unit', 'cluster', 'editor'];

const suiteOf = (file) => SUITES.findLast(({ dir }) => file.startsWith(path.join(ROOT, dir, path.sep))) ?? SUITES[0];

function testsIn(location) {
  if (!fs.statSync(location).isDirectory()) return [location];
  const files = fs.readdirSync(location, { recursive: true }).filter((file) => file.endsWith('.test.js'));
  return files.sort().map((file) => path.join(location, file));
}

function filesOf(arg) {
  const isPart = PARTS.includes(arg);
  const location = isPart ? path.join(ROOT, 'test', arg) : path.resolve(process.env.INIT_CWD ?? '', arg);
  const files = fs.existsSync(location) ? testsIn(location) : [];
  if (files.length === 0)
    throw new SetupError(`No tests in ${location}. Usage: npm test -- [${PARTS.join('|')}|FILE]...`);
  return files;
}

/** Turns the arguments of `npm test` into the parts to run: `{ name, needs, files }`. */
export function planTests(args) {
  const files = new Set(
    (args.length > 0 ? args : [path.join(ROOT, 'test')]).filter((arg) => arg !== 'lint').flatMap(filesOf),
  );
  const suites = SUITES.map((suite) => ({ ...suite, files: [...files].filter((file) => suiteOf(file) === suite) }));
  const lint = args.length === 0 || args.includes('lint') ? [{ name: 'lint', needs: [] }] : [];
  return [...lint, ...suites.filter((suite) => suite.files.length > 0)];
}
