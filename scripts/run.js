// The entry point of every npm script. It runs on Node 20: sets up what the task needs, then runs it under Node 22.
import { spawn } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { findDesktopEditor } from './machine.js';
import { ROOT, tool } from './paths.js';
import { ensureConda, ensureNodeModules, NEEDS, SetupError } from './setup.js';
import { planTests } from './test-plan.js';

const EVERYTHING = ['cluster', 'editor', 'browser'];

const TASKS = {
  build: { script: 'scripts/build.js' },
  package: { script: 'scripts/package.js' },
  test: { script: 'scripts/test.js', needs: (args) => planTests(args).flatMap((part) => part.needs) },
  start: {
    script: 'scripts/start.js',
    needs: (args) => [...(args.includes('--sandbox') ? ['cluster'] : []), ...(findDesktopEditor() ? [] : ['editor'])],
  },
  bench: { script: 'test/bench/main.js', needs: () => [...EVERYTHING, 'k9s'], importsSource: true },
  screenshots: { script: 'scripts/screenshots.js', needs: () => EVERYTHING, importsSource: true },
  'record-demo': { script: 'scripts/record-demo.js', needs: () => EVERYTHING, importsSource: true },
};

function recentNode() {
  const [major, minor] = process.versions.node.split('.').map(Number);
  if (major > 24 || (major === 24 && minor >= 2) || (major === 22 && minor >= 19)) return process.execPath;
  ensureConda('editor');
  return tool('editor', 'node');
}

const prependToPath = (program) => (process.env.PATH = path.dirname(program) + path.delimiter + process.env.PATH);

function run(name, args) {
  if (!Object.hasOwn(TASKS, name)) throw new SetupError(`Usage: node scripts/run.js ${Object.keys(TASKS).join('|')}`);
  const task = TASKS[name];
  if (!fs.existsSync(path.join(ROOT, task.script))) throw new SetupError(`${task.script} is missing.`);
  const needs = new Set(task.needs?.(args));
  for (const need of needs) NEEDS[need]();
  if (needs.has('k9s')) prependToPath(tool('k9s', 'k9s'));
  const node = recentNode();
  prependToPath(node);
  ensureNodeModules();

  const flags = ['--disable-warning=ExperimentalWarning', ...(task.importsSource ? ['--import', 'tsx'] : [])];
  const child = spawn(node, [...flags, task.script, ...args], { cwd: ROOT, stdio: 'inherit' });
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => child.kill(signal));
  child.on('exit', (code, signal) => process.exit(code ?? 128 + os.constants.signals[signal]));
}

try {
  run(process.argv[2], process.argv.slice(3));
} catch (error) {
  if (!(error instanceof SetupError)) throw error;
  console.error(error.message);
  process.exitCode = 1;
}
