// kubectl and k9s, on the benchmark's kubeconfig alone.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import xterm from '@xterm/headless';
import { tool } from '../../../scripts/paths.js';
import { until } from '../../rig/index.js';

const K9S_PATIENCE_MS = 180_000;
/** Two of its refreshes. */
const K9S_SETTLE_MS = 4000;
const [ROWS, COLUMNS] = [50, 200];

/** The milliseconds until all of these kubectl calls, started together, have ended. Their output is discarded. */
export async function timeKubectl(kubeconfig, ...calls) {
  const common = ['--kubeconfig', kubeconfig, '--cache-dir', path.join(path.dirname(kubeconfig), 'cache')];
  const start = performance.now();
  const run = async (args) => {
    const child = spawn(tool('kubernetes', 'kubectl'), [...common, ...args], {
      stdio: ['ignore', 'ignore', 'inherit'],
    });
    const [code] = await once(child, 'exit');
    if (code !== 0) throw new Error(`kubectl ${args.join(' ')} ended with ${code}.`);
  };
  await Promise.all(calls.map(run));
  return performance.now() - start;
}

/** The time until k9s shows all pods, and its resident memory then. Linux only. */
export async function measureK9s(kubeconfig, podCount) {
  const home = fs.mkdtempSync(path.join(os.tmpdir(), 'syncsleuth-k9s-'));
  fs.writeFileSync(path.join(home, 'config.yaml'), 'k9s:\n  skipLatestRevCheck: true\n');
  const env = { PATH: process.env.PATH, TERM: 'xterm-256color', HOME: home, KUBECONFIG: kubeconfig };
  Object.assign(env, { K9S: tool('k9s', 'k9s'), K9S_CONFIG_DIR: home, K9S_LOGS_DIR: home });
  const command = `stty rows ${ROWS} cols ${COLUMNS}; echo $$ >"$HOME/pid"; exec "$K9S" --readonly --splashless -A -c pods`;
  const start = performance.now();
  const terminal = spawn('script', ['--quiet', '--flush', '--command', command, '/dev/null'], { env });
  const exited = once(terminal, 'exit');
  // It redraws only the cells that change, so its output has to be put on a screen.
  const screen = new xterm.Terminal({ rows: ROWS, cols: COLUMNS, allowProposedApi: true });
  const lines = () => Array.from({ length: ROWS }, (_, row) => screen.buffer.active.getLine(row).translateToString());
  let shownAt;
  screen.onWriteParsed(() => {
    if (lines().some((line) => line.replaceAll(',', '').includes(`[${podCount}]`))) shownAt ??= performance.now();
  });
  terminal.stdout.on('data', (chunk) => screen.write(chunk));
  try {
    await until('k9s to show every pod', () => shownAt, K9S_PATIENCE_MS);
    await sleep(K9S_SETTLE_MS);
    const pid = Number(fs.readFileSync(path.join(home, 'pid'), 'utf8'));
    const rssKb = /VmRSS:\s*(\d+)/.exec(fs.readFileSync(`/proc/${pid}/status`, 'utf8'))[1];
    return { ms: shownAt - start, rss: rssKb / 1024 };
  } finally {
    terminal.kill();
    await exited;
    fs.rmSync(home, { recursive: true, force: true, maxRetries: 5 });
  }
}
