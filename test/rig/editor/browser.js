import path from 'node:path';
import { chromium } from 'playwright-core';
import { findChromium } from '../../../scripts/machine.js';

const HOST = '127.0.0.1';
const LOAD_TIMEOUT_MS = 180_000;
const ACTION_TIMEOUT_MS = 60_000;

const CHROMIUM_ARGS = [
  '--disable-gpu',
  '--disable-quic',
  '--no-first-run',
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
  `--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE ${HOST}`,
];

function workbenchUrl(base, folder, { extensionDevelopmentPath = [], extensionTestsPath }) {
  const url = new URL(base);
  const remote = (file) => `vscode-remote://${url.host}${encodeURI(path.resolve(file))}`;
  const payload = [extensionDevelopmentPath].flat().map((dir) => ['extensionDevelopmentPath', remote(dir)]);
  if (extensionTestsPath) payload.push(['extensionTestsPath', remote(extensionTestsPath)]);
  url.searchParams.set('folder', folder);
  if (payload.length > 0) url.searchParams.set('payload', JSON.stringify(payload));
  return url.href;
}

/** Opens the workbench in headless Chromium, which can look up no host. */
export async function openWorkbench(url, folder, options, onClose) {
  const { viewport = { width: 1400, height: 900 }, contextOptions, beforeLoad } = options;
  const browser = await chromium.launch({ executablePath: findChromium(), args: CHROMIUM_ARGS });
  onClose(() => browser.close());
  const context = await browser.newContext({
    viewport,
    permissions: ['clipboard-read', 'clipboard-write'],
    ...contextOptions,
  });
  onClose(() => context.close());
  context.setDefaultTimeout(ACTION_TIMEOUT_MS);
  // tsx wraps the named functions that a test gives to page.evaluate in calls of __name.
  await context.addInitScript('globalThis.__name ??= (fn) => fn');
  const page = await context.newPage();
  await beforeLoad?.(page);
  await page.goto(workbenchUrl(url, folder, options), { timeout: LOAD_TIMEOUT_MS });
  await page.locator('.monaco-workbench .part.statusbar').waitFor({ timeout: LOAD_TIMEOUT_MS });
  return page;
}
