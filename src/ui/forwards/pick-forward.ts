import * as vscode from 'vscode';
import type { Entry, Forwards } from '../../operations/forwards/forwards.ts';
import { type Call, orCancel } from '../commands/call.ts';
import { withoutIcons } from '../text.ts';
import { addressOf, destinationOf } from './rows.ts';

const TARGET_FIELDS = ['context', 'group', 'kind', 'namespace', 'name'] as const;

/** The row's forward, the user's pick, or the one that `{ localPort }` or a plain target names. */
export async function pickForward(call: Call, forwards: Forwards, state?: 'running' | 'stopped'): Promise<Entry> {
  const isInState = ({ running }: Entry) => !state || !!running === (state === 'running');
  if (!call.isInteractive) return namedForward(call, forwards.all(), isInState);
  const id = call.option('forward', 'string');
  if (id) return orCancel(forwards.find(id));
  const items = forwards
    .all()
    .filter(isInState)
    .map((entry) => ({ label: addressOf(entry.saved), description: withoutIcons(destinationOf(entry.saved)), entry }));
  if (items.length === 0) throw new Error(`There is no ${state ? `${state} ` : ''}forward.`);
  const options = { placeHolder: 'Which forward?', matchOnDescription: true };
  return orCancel(await vscode.window.showQuickPick(items, options)).entry;
}

function namedForward(call: Call, entries: Entry[], isInState: (entry: Entry) => boolean): Entry {
  const localPort = call.option('localPort', 'number');
  const { port } = call.options;
  if (localPort === undefined && !call.option('name', 'string'))
    throw new Error('Name the forward as { localPort }, or by its target.');
  const named = entries.filter(
    ({ saved }) =>
      (localPort ?? saved.localPort) === saved.localPort &&
      (port ?? saved.port) === saved.port &&
      TARGET_FIELDS.every((field) => {
        const wanted = call.option(field, 'string')?.toLowerCase();
        return wanted === undefined || wanted === saved.target[field]?.toLowerCase();
      }),
  );
  const [only, other] = named.some(isInState) ? named.filter(isInState) : named;
  if (!only) throw new Error(`There is no forward that matches ${JSON.stringify(call.options)}.`);
  if (!other) return only;
  const listed = named.map(({ saved }) => `${addressOf(saved)} to ${destinationOf(saved)}`).join('; ');
  throw new Error(`Several forwards match: ${listed}. Give both the target and "localPort".`);
}
