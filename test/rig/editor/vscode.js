import { createRequire } from 'node:module';

/** The editor's API, for suites in the extension host. Under mocha's loader, `import 'vscode'` deadlocks the host. */
export const vscode = createRequire(import.meta.url)('vscode');
