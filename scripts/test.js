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
let interrupted = false;
let child;

/** A step that reports no counts is one check. One that fails without a failing test counts as a failure too. */
async function step(title, ...args) {
  if (interrupted) return;
  console.log(`\n== ${title}`);
  const startedMs = Date.now();
  child = spawn(process.execPath, args, { env, stdio: 'inherit' });
  const [code] = await once(child, 'exit');
  const counts = fs.existsSync(COUNTS_FILE) ? JSON.parse(fs.readFileSync(COUNTS_FILE, 'utf8')) : {};
  fs.rmSync(COUNTS_FILE, { force: true });
  const failed = counts.failed || Number(code !== 0);
  total.passed += counts.passed ?? Number(!failed);
  total.failed += failed;
  total.skipped += counts.skipped ?? 0;
  if (failed) failedSteps.push(title);
  console.log(`== ${title} ${failed ? 'failed' : 'passed'} in ${Math.round((Date.now() - startedMs) / 1000)} s`);
}

const bin = (name) => path.join('node_modules', '.bin', name);

async function lint() {
  await step('eslint', bin('eslint'), '--max-warnings', '0', '.');
  await step('prettier', bin('prettier'), '--check', '--log-level', 'warn', '.');
  for (const project of TS_PROJECTS) await step(`tsc ${project}`, bin('tsc'), '--project', project);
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
  else if (name === 'host') await step(name, 'test/rig/editor/host.js', ...files);
  else await step(name, bin('mocha'), '--reporter', './scripts/reporter.cjs', ...files);
}

const skippedInCi = Boolean(process.env.CI) && total.skipped > 0;
console.log();
if (interrupted) console.log('Interrupted.');
if (skippedInCi) console.log('No test may be skipped in CI.');
if (failedSteps.length > 0) console.log(`Failed: ${failedSteps.join(', ')}`);
console.log(`${total.passed} passed, ${total.failed} failed, ${total.skipped} skipped`);
process.exitCode = total.failed > 0 || skippedInCi || interrupted ? 1 : 0;
