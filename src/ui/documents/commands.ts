import * as vscode from 'vscode';
import { EVERYTHING } from '../../fleet/candidates.ts';
import { POD, SERVICE } from '../../model/kinds.ts';
import { isWorkload, podsOf } from '../../model/ownership.ts';
import { isKind } from '../../model/resource.ts';
import type { Call } from '../commands/call.ts';
import { type Address, uriOf } from './address.ts';

/** On a workload or Service, that is its pod's YAML followed by its own. A click on its row shows its own alone. */
export async function openYaml(call: Call): Promise<void> {
  const { model } = call.services;
  const ref = await call.target({ prompt: 'Open the YAML of…', among: EVERYTHING });
  const hasPods =
    !isKind(ref, POD) && (isKind(ref, SERVICE) || isWorkload(model, ref)) && podsOf(model, ref).length > 0;
  await show(call, { type: 'yaml', ref, withPod: (hasPods && !call.options.clicked) || undefined });
}

export async function openEvents(call: Call): Promise<void> {
  await show(call, { type: 'events', ref: await call.target({ prompt: 'Open the events of…', among: EVERYTHING }) });
}

async function show(call: Call, address: Address): Promise<void> {
  const uri = uriOf(address);
  const options = { preview: true, preserveFocus: call.options.clicked === true };
  // The tab is drawn while the server answers. `showTextDocument` would do one after the other.
  await Promise.all([
    vscode.workspace.openTextDocument(uri),
    vscode.commands.executeCommand('vscode.openWith', uri, 'default', options),
  ]);
}
