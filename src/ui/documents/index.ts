import * as vscode from 'vscode';
import { registerCommands } from '../commands/register.ts';
import type { Services } from '../services.ts';
import { SCHEME } from './address.ts';
import type { LiveDocuments } from './live-documents.ts';

export function registerDocuments(services: Services): void {
  const changes = new vscode.EventEmitter<vscode.Uri>();
  let documents: Promise<LiveDocuments> | undefined;
  const load = async () => new (await import('./live-documents.ts')).LiveDocuments(services, changes);
  const provider = {
    onDidChange: changes.event,
    provideTextDocumentContent: async (uri: vscode.Uri) => await (await (documents ??= load())).textOf(uri),
  };
  services.keep(changes, vscode.workspace.registerTextDocumentContentProvider(SCHEME, provider));
  registerCommands(services, ['openYaml', 'openEvents'], () => import('./commands.ts'));
}
