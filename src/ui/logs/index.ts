import * as vscode from 'vscode';
import { registerCommands } from '../commands/register.ts';
import type { Services } from '../services.ts';
import { SCHEME } from './address.ts';
import type { LogDocuments } from './log-documents.ts';

// Files, not virtual documents: the editor applies a file's growth as an append, which keeps selection and search.
export function registerLogs(services: Services): void {
  const changes = new vscode.EventEmitter<vscode.FileChangeEvent[]>();
  let documents: Promise<LogDocuments> | undefined;
  const load = async () => new (await import('./log-documents.ts')).LogDocuments(services, changes);
  const fileAt = async (uri: vscode.Uri) => await (await (documents ??= load())).fileAt(uri);
  const refuse = (uri: vscode.Uri): never => {
    throw vscode.FileSystemError.NoPermissions(uri);
  };
  const provider: vscode.FileSystemProvider = {
    onDidChangeFile: changes.event,
    watch: () => new vscode.Disposable(() => {}),
    stat: async (uri) => (await fileAt(uri)).stat,
    readFile: async (uri) => (await fileAt(uri)).bytes,
    readDirectory: () => [],
    createDirectory: refuse,
    writeFile: refuse,
    delete: refuse,
    rename: refuse,
  };
  const options = { isReadonly: true, isCaseSensitive: true };
  services.keep(changes, vscode.workspace.registerFileSystemProvider(SCHEME, provider, options));
  registerCommands(services, ['openLogs'], () => import('./open-logs.ts'));
}
