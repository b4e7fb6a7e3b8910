import * as vscode from 'vscode';
import { Forwards, type Started } from '../../operations/forwards/forwards.ts';
import { parsePort } from '../../operations/forwards/ports.ts';
import { idOf, type SavedForward } from '../../operations/forwards/saved.ts';
import type { Call } from '../commands/call.ts';
import { runCommand } from '../commands/subject.ts';
import { notify, withProgress } from '../notify.ts';
import type { Services } from '../services.ts';
import { pickForward } from './pick-forward.ts';
import { type PickedPort, pickPort } from './pick-port.ts';
import { addressOf, destinationOf, rowOf } from './rows.ts';

const SECURE_PORT = /https|^\d?443$/;
const LOOPBACK = /^(localhost|127\.0\.0\.1):\d+$/;
const COPIED_NOTE_MS = 3000;

export function startForwards(services: Services) {
  const forwards = new Forwards(services, services.extension.workspaceState);
  services.keep(forwards);

  const runningUrl = async (call: Call) => {
    const { saved, running } = await pickForward(call, forwards, 'running');
    if (!running) throw new Error(`The forward from ${addressOf(saved)} is stopped. Start it first.`);
    return urlOf(saved);
  };

  const commands = {
    async forwardPort(call: Call) {
      const { target, port, localPort } = await wantedBy(call);
      return announce(await forwards.add(target, port, localPort), call.isInteractive);
    },
    async startForward(call: Call) {
      const { saved } = await pickForward(call, forwards, 'stopped');
      return announce(
        await withProgress(`Forwarding to ${destinationOf(saved)}`, (signal) => forwards.start(saved, signal)),
        false,
      );
    },
    stopForward: async (call: Call) => forwards.stop(await pickForward(call, forwards, 'running')),
    removeForward: async (call: Call) => forwards.remove(await pickForward(call, forwards)),
    // In a remote window, the editor forwards the port in turn for both of these.
    openForward: async (call: Call) => void (await vscode.env.openExternal(await runningUrl(call))),
    async copyForwardAddress(call: Call) {
      const url = await vscode.env.asExternalUri(await runningUrl(call));
      const address = LOOPBACK.test(url.authority) && url.path.length <= 1 ? url.authority : url.toString(true);
      await vscode.env.clipboard.writeText(address);
      vscode.window.setStatusBarMessage(`Copied ${address}`, COPIED_NOTE_MS);
      return address;
    },
  };
  return { commands, listRows: () => forwards.all().map((entry) => rowOf(services, entry)) };
}

const urlOf = (saved: SavedForward): vscode.Uri =>
  vscode.Uri.parse(`${SECURE_PORT.test(String(saved.port)) ? 'https' : 'http'}://${addressOf(saved)}/`);

async function wantedBy(call: Call): Promise<PickedPort> {
  const port = call.options.port == null ? undefined : parsePort(call.options.port);
  const localPort = call.option('localPort', 'number');
  const target = await call.target({ prompt: 'Forward a port of…', among: ['service', 'workload', 'deployer', 'pod'] });
  call.services.fleet.live(target.context);
  if (port === undefined && call.isInteractive) return await pickPort(call.services.model, target);
  return { target, port, localPort };
}

/** Another port than the expected one is always announced. */
function announce({ saved, swappedBecause }: Started, isWanted: boolean): { localPort: number } {
  const run = (id: string) => () => runCommand(id, { options: { forward: idOf(saved) } });
  if (isWanted || swappedBecause) {
    const why = swappedBecause ? `, as local ${swappedBecause}` : '';
    notify('info', `Forwarding ${destinationOf(saved)} to ${addressOf(saved)}${why}.`, {
      'Open in Browser': run('openForward'),
      'Copy Address': run('copyForwardAddress'),
    });
  }
  return { localPort: saved.localPort };
}
