// node host.js FILE...: runs mocha files inside an extension host that has the checkout's build loaded.
import path from 'node:path';
import { runTests } from '@vscode/test-electron';
import { build } from '../../../scripts/build.js';
import { ROOT } from '../../../scripts/paths.js';

await build();
await runTests({
  vscodeExecutablePath: path.join(import.meta.dirname, 'code-server-as-vscode.js'),
  extensionDevelopmentPath: ROOT,
  extensionTestsPath: path.join(import.meta.dirname, 'host-main.cjs'),
  extensionTestsEnv: { HOST_TEST_FILES: JSON.stringify(process.argv.slice(2).map((file) => path.resolve(file))) },
}).catch((error) => {
  console.error(error.message);
  process.exitCode = 1;
});
