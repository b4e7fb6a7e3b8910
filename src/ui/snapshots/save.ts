import path from 'node:path';
import * as vscode from 'vscode';
import { counted } from '../../model/format.ts';
import type { Ref } from '../../model/resource.ts';
import { saveSnapshot as save } from '../../operations/snapshots/save.ts';
import { type Call, orCancel } from '../commands/call.ts';
import { runCommand } from '../commands/subject.ts';
import { notify, withProgress } from '../notify.ts';
import { withoutIcons } from '../text.ts';
import { defaultFolder, pathOption } from './paths.ts';

const APPLICATIONS = { prompt: 'Save a snapshot of…', among: ['deployer', 'workload'] } as const;

export async function saveSnapshot(call: Call): Promise<{ path: string; objects: number }> {
  const given = pathOption(call);
  const { context, target } = await scopeOf(call);
  const includeLogs = call.option('includeLogs', 'boolean') ?? (call.isInteractive && (await askAboutLogs()));
  const file = given ?? (await askForFile(target?.name ?? context));
  const objects = await withProgress(`Saving a snapshot of ${target?.name ?? context}`, (signal) =>
    save(call.services, { context, target, path: file, includeLogs, signal }),
  );
  if (call.isInteractive) {
    const contents = `${counted(objects, 'object')}, redacted, ${includeLogs ? 'with' : 'without'} logs`;
    notify('info', `Saved ${file} (${contents}).`, {
      'Open Snapshot': () => runCommand('openSnapshot', { options: { path: file } }),
      'Read the File': () => vscode.commands.executeCommand('vscode.open', vscode.Uri.file(file)),
    });
  }
  return { path: file, objects };
}

async function scopeOf(call: Call): Promise<{ context: string; target?: Ref }> {
  const { fleet } = call.services;
  const ofTarget = async () => {
    const target = await call.target(APPLICATIONS);
    return { context: fleet.live(target.context).name, target };
  };
  if (call.about.ref || (call.options.kind ?? call.options.name) != null) return await ofTarget();
  const context = fleet.live((await call.cluster(APPLICATIONS.prompt)).name).name;
  if (!call.isInteractive || call.about.context) return { context };
  const items = [
    { label: `All of ${withoutIcons(context)}`, isWhole: true },
    { label: 'One application or workload…', description: 'with what it depends on', isWhole: false },
  ];
  const { isWhole } = orCancel(await vscode.window.showQuickPick(items, { placeHolder: APPLICATIONS.prompt }));
  call.about.context = context;
  return isWhole ? { context } : await ofTarget();
}

async function askAboutLogs(): Promise<boolean> {
  const items = [
    {
      label: 'Without logs',
      detail: 'Objects and events. No Secrets, env values, arguments or Helm values.',
      isWith: false,
    },
    {
      label: 'With logs',
      detail: "Also the last lines of crashed containers' logs, which can hold anything.",
      isWith: true,
    },
  ];
  return orCancel(await vscode.window.showQuickPick(items, { placeHolder: 'What should the snapshot hold?' })).isWith;
}

async function askForFile(subject: string): Promise<string> {
  const time = new Date().toISOString().replace(/:(\d+):.*/, '$1Z');
  const name = `${subject.replace(/[^\w.-]+/g, '-')}-${time}.json`;
  const defaultUri = vscode.Uri.file(path.join(defaultFolder(), name));
  return orCancel(
    await vscode.window.showSaveDialog({ title: 'Save Snapshot', defaultUri, filters: { JSON: ['json'] } }),
  ).fsPath;
}
