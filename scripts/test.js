import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { ROOT } from './paths.js';
import { planTests } from './test-plan.js';

const TS_PROJECTS = ['tsconfig.json', 'src/ui/graph/page/tsconfig.json'].filter((file) => fs.existsSync(file));
const COUNTS_FILE = path.join(ROOT, '.cache', `test-counts-${process.pid}.json`);
const env = { ...process.env, KUBECONFIG: os.devNull, SYNCSLEUTH_TEST_COUNTS: COUNTS_FILE };

const total = { passed: 0, failed: 0, skipped: 0 };
const failedSteps = [];
const failures = [];
let interrupted = false;
let child;

/** Runs a Node program. `count` turns whether it exited well into `{ passed, failed, skipped, failures }`. */
async function step(title, args, count) {
  if (interrupted) return;
  console.log(`\n== ${title}`);
  const startedMs = Date.now();
  child = spawn(process.execPath, args, { env, stdio: 'inherit' });
  const [code] = await once(child, 'exit');
  const counts = count(code === 0);
  for (const outcome of Object.keys(total)) total[outcome] += counts[outcome] ?? 0;
  if (counts.failed) failedSteps.push(title);
  failures.push(...(counts.failures ?? []));
  console.log(`== ${title} ${counts.failed ? 'failed' : 'passed'} in ${Math.round((Date.now() - startedMs) / 1000)} s`);
}

const countCheck = (exitedWell) => (exitedWell ? { passed: 1 } : { failed: 1 });

/** Mocha can exit with 0 before its last test, and badly after it. Either is a failure. */
function countTests(exitedWell) {
  if (!fs.existsSync(COUNTS_FILE)) return { failed: 1 };
  const counts = JSON.parse(fs.readFileSync(COUNTS_FILE, 'utf8'));
  fs.rmSync(COUNTS_FILE);
  return { ...counts, failed: counts.failed || Number(!exitedWell) };
}

const bin = (name) => path.join('node_modules', '.bin', name);

async function lint() {
  await step('eslint', [bin('eslint'), '--max-warnings', '0', '.'], countCheck);
  await step('prettier', [bin('prettier'), '--check', '--log-level', 'warn', '.'], countCheck);
  for (const project of TS_PROJECTS) await step(`tsc ${project}`, [bin('tsc'), '--project', project], countCheck);
}

for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) {
  process.on(signal, () => {
    interrupted = true;
    child?.kill(signal);
  });
}

fs.mkdirSync(path.dirname(COUNTS_FILE), { recursive: true });
for (const { name, files } of planTests(process.argv.slice(2))) {
  if (name === 'lint') await lint();
  else if (name === 'host') await step(name, ['test/rig/editor/host.js', ...files], countTests);
  else await step(name, [bin('mocha'), '--reporter', './scripts/reporter.cjs', ...files], countTests);
}

const skippedInCi = Boolean(process.env.CI) && total.skipped > 0;
console.log();
// The end of a long log may be all that is kept of it.
for (const failure of failures) console.log(`${failure}\n`);
if (interrupted) console.log('Interrupted.');
if (skippedInCi) console.log('No test may be skipped in CI.');
if (failedSteps.length > 0) console.log(`Failed: ${failedSteps.join(', ')}`);
console.log(`${total.passed} passed, ${total.failed} failed, ${total.skipped} skipped`);
process.exitCode = total.failed > 0 || skippedInCi || interrupted ? 1 : 0;
