// code-server on a free loopback port, with a throw-away profile.
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { promisify } from 'node:util';
import { codeServer, listeningUrl } from '../../../scripts/code-server.js';

const DEFAULT_SETTINGS = {
  'chat.disableAIFeatures': true,
  'extensions.autoCheckUpdates': false,
  'extensions.autoUpdate': false,
  'extensions.ignoreRecommendations': true,
  'git.openRepositoryInParentFolders': 'never',
  'json.schemaDownload.enable': false,
  'npm.fetchOnlinePackageInfo': false,
  'security.workspace.trust.startupPrompt': 'never',
  'telemetry.telemetryLevel': 'off',
  // The DOM renderer keeps terminal text readable; WebGL paints it on a canvas.
  'terminal.integrated.gpuAcceleration': 'off',
  'terminal.integrated.localEchoEnabled': 'off',
  'workbench.enableExperiments': false,
  'workbench.secondarySideBar.defaultVisibility': 'hidden',
  'workbench.startupEditor': 'none',
  'workbench.tips.enabled': false,
};

// Waits for its standard input to close, which happens however we end, then removes the server and the profile.
const GUARD = 'set -m; "$@" </dev/null & exec >/dev/null 2>&1; read -r _; kill -KILL -- "-$!"; wait; rm -rf "$0"';

/** `onClose` is given what must be undone. */
export async function startServer({ vsix, kubeconfig, settings, env, trusted = true }, onClose) {
  const home = fs.mkdtempSync(path.join(os.tmpdir(), 'syncsleuth-editor-'));
  onClose(() => fs.rmSync(home, { recursive: true, force: true, maxRetries: 5 }));
  fs.mkdirSync(path.join(home, 'data', 'User'), { recursive: true });
  fs.writeFileSync(
    path.join(home, 'data', 'User', 'settings.json'),
    JSON.stringify({ ...DEFAULT_SETTINGS, ...settings }),
  );
  fs.writeFileSync(path.join(home, 'config.yaml'), 'auth: none\n');
  fs.cpSync(path.join(import.meta.dirname, 'companion'), path.join(home, 'extensions', 'companion'), {
    recursive: true,
  });

  const socket = path.join(home, 'companion.sock');
  const launch = codeServer(home, {
    // A private home and kubeconfig, so that a test can never reach the developer's own clusters.
    HOME: home,
    XDG_DATA_HOME: undefined,
    XDG_CONFIG_HOME: undefined,
    KUBECONFIG: kubeconfig ?? path.join(home, 'no-kubeconfig'),
    EXTENSIONS_GALLERY: '{}',
    COMPANION_SOCKET: socket,
  });
  const serverEnv = { ...launch.env, ...env };
  for (const file of vsix) {
    await promisify(execFile)(launch.program, [...launch.args, '--install-extension', file], { env: serverEnv });
  }

  const args = [...launch.args, '--bind-addr', '127.0.0.1:0', ...(trusted ? ['--disable-workspace-trust'] : [])];
  const server = spawn('bash', ['-c', GUARD, home, launch.program, ...args], { env: serverEnv, detached: true });
  const exited = once(server, 'exit');
  onClose(() => {
    server.stdin.destroy();
    return exited;
  });

  let log = '';
  for (const stream of [server.stdout, server.stderr]) stream.on('data', (chunk) => (log += chunk));
  const serverLog = () => log;
  return {
    url: await listeningUrl(server),
    home,
    socket,
    logsDir: path.join(home, 'data', 'logs'),
    serverLog,
  };
}
