import { execFile } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import { ROOT, VSIX } from '../../../scripts/paths.js';
import { sharedCluster } from '../cluster/index.js';
import { stopAtEnd } from '../running.js';
import { until } from '../until.js';
import { connectCompanion } from './companion.js';
import { faultsOf } from './faults.js';
import { startServer } from './server.js';
import { workbenchHelpers } from './workbench.js';

const HOST_START_TIMEOUT_MS = 180_000;
const THEMES = { dark: 'Dark Modern', light: 'Light Modern', contrast: 'Default High Contrast' };

let packaged;

function packageOnce() {
  return (packaged ??= promisify(execFile)(process.execPath, [path.join(ROOT, 'scripts', 'package.js')]));
}

/** The server and a browser on it. Closing rejects if the extension host crashed or our extension let an error go. */
export async function launchEditor(options) {
  const { openWorkbench } = await import('./browser.js'); // Cluster tests need not load playwright.
  const cleanups = [];
  const onClose = (cleanup) => cleanups.push(cleanup);
  let server;
  const close = stopAtEnd(async () => {
    const faults = server ? faultsOf(server) : [];
    const errors = [];
    while (cleanups.length > 0) await Promise.resolve(cleanups.pop()()).catch((error) => errors.push(error));
    if (faults.length > 0) throw new Error(`Faults in the extension host:\n${faults.join('\n')}`);
    if (errors.length > 0) throw errors[0];
  });

  try {
    server = await startServer(options, onClose);
    const folder = path.resolve(options.folder ?? path.join(server.home, 'workspace'));
    fs.mkdirSync(folder, { recursive: true });
    return { ...server, folder, close, page: await openWorkbench(server.url, folder, options, onClose) };
  } catch (error) {
    await close();
    throw error;
  }
}

export async function startEditor({ theme = 'dark', settings, ...options } = {}) {
  if (!options.vsix) await packageOnce();
  settings = { 'workbench.colorTheme': THEMES[theme], ...settings };
  const launched = await launchEditor({ vsix: [VSIX], ...options, settings });
  const { page } = launched;
  const workbench = workbenchHelpers(page);
  const { evaluate, execute } = connectCompanion(launched.socket);
  const hostPid = () => evaluate(() => process.pid);
  await until('the extension host', hostPid, HOST_START_TIMEOUT_MS);

  const configure = (key, value) =>
    evaluate((vscode, change) => vscode.workspace.getConfiguration().update(change.key, change.value, true), {
      key,
      value,
    });

  async function setTheme(name) {
    await configure('workbench.colorTheme', THEMES[name]);
    const className = { dark: 'vs-dark', light: 'vs', contrast: 'hc-black' }[name];
    await page.locator(`.monaco-workbench.${className}`).waitFor();
  }

  async function reload() {
    const before = await hostPid();
    // The command saves the editor's storage first, which reloading the page would not.
    await Promise.all([page.waitForEvent('load'), workbench.runCommand('Developer: Reload Window')]);
    await until('a new extension host', async () => (await hostPid()) !== before, HOST_START_TIMEOUT_MS);
  }

  async function reset() {
    await workbench.dismiss();
    await evaluate(async ({ commands, window }) => {
      for (const terminal of window.terminals) terminal.dispose();
      // Closing an editor with changes would ask about saving.
      for (let tabs = window.tabGroups.all.flatMap((group) => group.tabs).length; tabs > 0; tabs--) {
        await commands.executeCommand('workbench.action.revertAndCloseActiveEditor');
      }
      for (const id of ['workbench.action.closeAllGroups', 'workbench.action.closePanel', 'notifications.clearAll']) {
        await commands.executeCommand(id);
      }
    });
    await until('terminals to close', () => evaluate(({ window }) => window.terminals.length === 0));
  }

  return { ...launched, ...workbench, evaluate, execute, configure, setTheme, reload, reset };
}

let shared;

export function sharedEditor() {
  shared ??= Promise.all([sharedCluster(), packageOnce()]).then(([{ kubeconfig }]) => startEditor({ kubeconfig }));
  return shared;
}
