// Opens an editor that has the extension installed, in a profile of its own.
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { spawn, spawnSync } from 'cross-spawn';
import { parse } from 'yaml';
import { hiddenPod, namespace } from '../test/rig/fixtures/index.js';
import { startCluster, stopAll } from '../test/rig/index.js';
import { codeServer, listeningUrl } from './code-server.js';
import { findDesktopEditor, isPortFree, whyNoNodes } from './machine.js';
import { packageExtension } from './package.js';
import { CACHE, VSIX } from './paths.js';

const USUAL_PORT = 8080;

function fail(message) {
  console.error(message);
  process.exit(1);
}

async function startSandbox() {
  if (whyNoNodes()) fail(`The sandbox can't run here: ${whyNoNodes()}. Plain \`npm start\` needs none of that.`);
  console.log('Starting the sandbox cluster...');
  const cluster = await startCluster({ nodes: 2 });
  await cluster.apply(namespace('flux-system'), namespace('shop'));
  const story = await hiddenPod(cluster, { fluxNamespace: 'flux-system', namespace: 'shop', replicas: 3 });
  await story.pushBadImage();
  console.log(`The sandbox has a failing rollout. For kubectl: export KUBECONFIG=${cluster.kubeconfig}`);
  return { KUBECONFIG: cluster.kubeconfig };
}

function ownClustersOrDemo() {
  const files = (process.env.KUBECONFIG || path.join(os.homedir(), '.kube', 'config'))
    .split(path.delimiter)
    .filter(Boolean)
    .map((file) => path.resolve(process.env.INIT_CWD ?? '', file));
  if (files.some((file) => fs.existsSync(file))) return { KUBECONFIG: files.join(path.delimiter) };
  console.log(`There is no kubeconfig at ${files.join(' or ')}, so the editor opens the demo.`);
  return { SYNCSLEUTH_OPEN_DEMO: '1' };
}

function installInto({ program, args, env }) {
  const { status, output, error } = spawnSync(program, [...args, '--install-extension', VSIX, '--force'], { env });
  if (status !== 0) fail(`${program} could not install ${VSIX}:\n${error?.message ?? output.join('')}`);
}

function openDesktop(program, profile, env) {
  const args = ['--user-data-dir', path.join(profile, 'data'), '--extensions-dir', path.join(profile, 'extensions')];
  const launch = { program, args, env: { ...process.env, ...env } };
  installInto(launch);
  console.log('SyncSleuth is in the activity bar of the new VS Code window. Close the window to stop.');
  return spawn(program, [...args, '--new-window', '--wait'], { env: launch.env, stdio: 'inherit' });
}

async function openInBrowser(profile, env) {
  const config = path.join(profile, 'config.yaml');
  if (!fs.existsSync(config))
    fs.writeFileSync(config, `password: "${randomBytes(16).toString('hex')}"\n`, { mode: 0o600 });
  const launch = codeServer(profile, { PASSWORD: undefined, HASHED_PASSWORD: undefined, ...env });
  installInto(launch);
  // The browser keeps the workbench's state by port, so the same one is better.
  const port = process.env.PORT || ((await isPortFree(USUAL_PORT)) ? USUAL_PORT : 0);
  const args = [...launch.args, '--auth', 'password', '--bind-addr', `127.0.0.1:${port}`];
  const server = spawn(launch.program, args, { env: launch.env, stdio: ['ignore', 'pipe', 'inherit'] });
  const url = await listeningUrl(server);
  const { password } = parse(fs.readFileSync(config, 'utf8'));
  console.log(`\nOpen ${url} with the password ${password}\nSyncSleuth is in the activity bar. Ctrl+C stops it.`);
  return server;
}

const args = process.argv.slice(2);
if (args.some((arg) => arg !== '--sandbox')) fail('Usage: npm start [-- --sandbox]');
const sandbox = args.length > 0;

await packageExtension();
const env = sandbox ? await startSandbox() : ownClustersOrDemo();
const desktop = findDesktopEditor();
const profile = path.join(CACHE, 'profiles', `${desktop ? 'desktop' : 'browser'}${sandbox ? '-sandbox' : ''}`);
fs.mkdirSync(profile, { recursive: true, mode: 0o700 });
const editor = desktop ? openDesktop(desktop, profile, env) : await openInBrowser(profile, env);
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => editor.kill());
const [code] = await once(editor, 'exit');
await stopAll();
process.exit(code ?? 0);
