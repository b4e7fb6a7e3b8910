import path from 'node:path';
import * as vscode from 'vscode';
import { openSnapshot as open } from '../../operations/snapshots/open.ts';
import { type Call, orCancel } from '../commands/call.ts';
import { withProgress } from '../notify.ts';
import type { Services } from '../services.ts';
import { defaultFolder, pathOption } from './paths.ts';

export async function openSnapshot(call: Call): Promise<{ context: string }> {
  const opened = await load(call.services, pathOption(call) ?? (await askForFile()));
  if (call.isInteractive) await showFailures();
  return opened;
}

export async function openDemo({ services }: Call): Promise<{ context: string }> {
  const opened = await load(services, services.extension.asAbsolutePath('media/demo.snapshot'));
  await showFailures();
  return opened;
}

async function load(services: Services, file: string): Promise<{ context: string }> {
  const { name } = await withProgress(`Opening ${path.basename(file)}`, (signal) => open(services, file, signal));
  return { context: name };
}

/** Only once the snapshot is open: a sidebar that opens on nothing connects to the current context. */
const showFailures = () => vscode.commands.executeCommand('syncsleuth.failures.focus');

async function askForFile(): Promise<string> {
  const chosen = await vscode.window.showOpenDialog({
    title: 'Open a snapshot, or the output of kubectl get -o yaml or -o json',
    defaultUri: vscode.Uri.file(defaultFolder()),
    filters: { 'JSON and YAML': ['json', 'yaml', 'yml', 'txt'], 'All files': ['*'] },
  });
  return orCancel(chosen?.[0]).fsPath;
}
