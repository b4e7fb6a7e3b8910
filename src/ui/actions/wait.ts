import * as vscode from 'vscode';
import { unlessAborted } from '../../kube/timing.ts';
import { NODE } from '../../model/kinds.ts';
import type { Ref } from '../../model/resource.ts';
import { Deadline, subjectOf } from '../../operations/actions/attempt.ts';
import * as waits from '../../operations/wait.ts';
import { type Call, orCancel } from '../commands/call.ts';
import type { Wanted } from '../commands/pick-target.ts';
import { withProgress } from '../notify.ts';
import { partsOf, showFailure, showSuccess } from './outcome.ts';

/** Returns the object that is ready, which for a prefix tells its name. */
export async function waitUntilReady(call: Call): Promise<Ref | undefined> {
  const timeoutSeconds = call.option('timeoutSeconds', 'number');
  let isPrefix = call.option('namePrefix', 'string') !== undefined;
  if (isPrefix && call.option('name', 'string') !== undefined)
    throw new Error('Give "name" or "namePrefix", not both.');
  const wanted: Wanted = {
    prompt: 'Wait until this is ready…',
    among: ['deployer', 'workload', 'node', 'source', 'pod'],
    mayBeMissing: true,
    orElse: {
      label: '$(add) A node that is yet to join…',
      ask(typed) {
        isPrefix = true;
        return askForNode(call, typed);
      },
    },
  };

  // The clock runs while a plain target's context loads, but not while the user picks.
  let deadline = call.isInteractive ? undefined : new Deadline(timeoutSeconds);
  const ref = await (deadline ? targetWithin(call, wanted, deadline) : call.target(wanted));
  deadline ??= new Deadline(timeoutSeconds);
  try {
    const ready = await withProgress(waits.waitingFor(ref, isPrefix), (signal, report) =>
      waits.waitUntilReady(partsOf(call, ref.context), ref, isPrefix, { signal, report, deadline }),
    );
    showSuccess(call, ready, `${subjectOf(ready)} is ready.`);
    return ready;
  } catch (error) {
    return showFailure(call, error);
  }
}

async function targetWithin(call: Call, wanted: Wanted, deadline: Deadline): Promise<Ref> {
  const cluster = await call.cluster('');
  const doing = `Waiting for ${cluster.name} to load`;
  try {
    return await withProgress(doing, (signal) =>
      unlessAborted(call.target(wanted), AbortSignal.any([signal, deadline.signal])),
    );
  } catch (error) {
    throw deadline.signal.aborted ? new Error(deadline.missed(doing, cluster.status().error)) : error;
  }
}

async function askForNode(call: Call, typed: string): Promise<Ref> {
  const cluster = await call.cluster('Wait for a node in…');
  const prefix = await vscode.window.showInputBox({
    prompt: `Wait for a node in ${cluster.name} whose name starts with`,
    value: typed,
    validateInput: (text) => (/^[a-z0-9][a-z0-9.-]*$/.test(text.trim()) ? undefined : 'Type the start of a node name.'),
  });
  return { context: cluster.name, group: NODE.group, kind: NODE.kind, name: orCancel(prefix).trim() };
}
