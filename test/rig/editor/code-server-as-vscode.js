#!/usr/bin/env node
// Stands in for the VS Code executable in @vscode/test-electron:
//   runTests({ vscodeExecutablePath: '<this file>', extensionDevelopmentPath, extensionTestsPath })
// It runs the suite in code-server's extension host, prints its output and exits with its status.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { launchEditor } from './index.js';

const TIMEOUT_MS = 120_000;
const NOISE =
  /^(Resolv\w+ connection token|Creating a socket|\[reconnection-|\[lifecycle\]|Attempted to report in-progress|\[Service Worker\]|\w+ .*additional builtin ext)/;
const args = process.argv.slice(2);
const flag = (name) => args.filter((arg) => arg.startsWith(`--${name}=`)).map((arg) => arg.slice(name.length + 3));

// The workbench reports status 0 when the extension host dies in the middle of a run,
// so a pass also needs a receipt, which is written only once run() has resolved.
const scratch = fs.mkdtempSync(path.join(os.tmpdir(), 'editor-tests-'));
process.on('exit', () => fs.rmSync(scratch, { recursive: true, force: true }));
const entry = path.join(scratch, 'index.cjs');
const receipt = path.join(scratch, 'passed');
fs.writeFileSync(
  entry,
  `exports.run = async () => {
    await require(${JSON.stringify(path.resolve(flag('extensionTestsPath')[0]))}).run();
    require('node:fs').writeFileSync(${JSON.stringify(receipt)}, '');
  };`,
);

let finish;
const finished = new Promise((resolve) => (finish = resolve));
setTimeout(() => finish(`the tests did not finish within ${TIMEOUT_MS} ms`), TIMEOUT_MS);
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => finish(`stopped by ${signal}`));

const editor = await launchEditor({
  vsix: [],
  extensionDevelopmentPath: flag('extensionDevelopmentPath'),
  extensionTestsPath: entry,
  async beforeLoad(page) {
    // In an extension test run the workbench calls these two globals, if they exist.
    await page.exposeFunction('codeAutomationLog', (level, parts) => {
      if (!NOISE.test(parts[0])) console[level]?.(...parts);
    });
    await page.exposeFunction('codeAutomationExit', (code) => {
      if (code !== 0) finish('the suite failed');
      else finish(fs.existsSync(receipt) ? undefined : 'the extension host ended before the suite did');
    });
    page.on('crash', () => finish('the browser crashed'));
  },
});
const failure = await finished;
await editor.close();
if (failure) console.error(`Failed: ${failure}.`);
process.exit(failure ? 1 : 0);
