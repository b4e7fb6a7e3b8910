// Runs the `cluster` script: claims a port and a folder, and ties the cluster's life to this process.
import { execFile, spawn } from 'node:child_process';
import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { promisify } from 'node:util';
import { isPortFree } from '../../../scripts/machine.js';
import { environmentDir } from '../../../scripts/paths.js';

const SCRIPT = path.join(import.meta.dirname, 'cluster');
// Below the ephemeral range, so that nothing takes the port while the API server is stopped.
const FIRST_PORT = 20_000;
const PORT_BLOCKS = 3_000;
const PORTS_PER_BLOCK = 3;
const LOG_TAIL_LINES = 8;

export const clusterDir = (port) => path.join(os.tmpdir(), `syncsleuth-cluster-${port}`);

const scriptEnv = (port) => ({
  PATH: process.env.PATH,
  CLUSTER_DIR: clusterDir(port),
  CLUSTER_PORT: String(port),
  CLUSTER_TOOLS: environmentDir('kubernetes'),
});

/** Making the folder is the claim, which only one of several concurrent runs can win. */
async function claimPort() {
  for (;;) {
    const port = FIRST_PORT + randomInt(PORT_BLOCKS) * PORTS_PER_BLOCK;
    const free = await Promise.all(Array.from({ length: PORTS_PER_BLOCK }, (_, offset) => isPortFree(port + offset)));
    if (free.includes(false)) continue;
    try {
      fs.mkdirSync(clusterDir(port), { mode: 0o700 });
      return port;
    } catch (error) {
      if (error.code !== 'EEXIST') throw error;
    }
  }
}

/** The last lines of each daemon's log. */
export function logTails(port) {
  const dir = path.join(clusterDir(port), 'log');
  const tail = (file) => fs.readFileSync(path.join(dir, file), 'utf8').split('\n').slice(-LOG_TAIL_LINES).join('\n');
  return fs.existsSync(dir)
    ? fs
        .readdirSync(dir)
        .map((file) => `--- ${file}\n${tail(file)}`)
        .join('')
    : '';
}

export async function runScript(port, ...args) {
  return (await promisify(execFile)('bash', [SCRIPT, ...args], { env: scriptEnv(port) })).stdout;
}

/** Returns at once; `started` settles when the API server is ready and the other daemons are launched. */
export async function launch({ nodes, controllers, apiserverArgs }) {
  const port = await claimPort();
  const env = {
    ...scriptEnv(port),
    CLUSTER_NODES: String(nodes),
    CLUSTER_CONTROLLERS: controllers ? '1' : '0',
    CLUSTER_APISERVER_ARGS: [apiserverArgs].flat().join(' '),
  };
  // Detached, so that Ctrl+C ends only us, and the script is left to tidy up.
  const script = spawn('bash', [SCRIPT, 'run'], { env, detached: true });
  let errors = '';
  script.stderr.on('data', (chunk) => (errors += chunk));
  const exited = once(script, 'close');
  const failed = exited.then(() => Promise.reject(new Error(`The test cluster did not start:\n${errors}`)));

  async function stop() {
    script.stdin.destroy();
    await exited;
    if (fs.existsSync(clusterDir(port))) await runScript(port, 'down');
  }
  return { port, started: Promise.race([once(script.stdout, 'data'), failed]), stop };
}
