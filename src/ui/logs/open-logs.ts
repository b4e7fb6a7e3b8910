import * as vscode from 'vscode';
import { POD, SERVICE } from '../../model/kinds.ts';
import { isDeployer } from '../../model/gitops.ts';
import { isWorkload, podsOf } from '../../model/ownership.ts';
import { describe, isKind } from '../../model/resource.ts';
import { assertHasContainer, suspectContainerOf } from '../../operations/logs/containers.ts';
import type { Call } from '../commands/call.ts';
import { uriOf } from './address.ts';

export async function openLogs(call: Call): Promise<void> {
  const { model } = call.services;
  let container = call.option('container', 'string');
  const ref = await call.target({ prompt: 'Open the logs of…', among: ['workload', 'deployer', 'service', 'pod'] });
  const pods = podsOf(model, ref);
  const subject = `${describe(ref)} in ${ref.context}`;
  const mayGetPods = isKind(ref, POD) || isKind(ref, SERVICE) || isDeployer(ref) || isWorkload(model, ref);
  if (!pods[0] && !mayGetPods) throw new Error(`${subject} has no pods, and so no logs.`);
  if (pods[0] && container) assertHasContainer(subject, pods, container);
  if (pods[0] && isKind(ref, POD)) container ??= suspectContainerOf(pods[0], model.now(ref.context));
  await vscode.window.showTextDocument(uriOf({ ref, container }), { preview: false });
}
