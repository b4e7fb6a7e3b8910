import * as vscode from 'vscode';
import { isAbort, messageOf } from '../../kube/errors.ts';
import { notify } from '../notify.ts';
import type { Services } from '../services.ts';
import { withoutLinks } from '../text.ts';
import { Call } from './call.ts';

/** Commands throw, and the wrapper here shows or passes on the error. */
export type Command = (call: Call) => unknown;

/** Registers the named exports of a module as commands. The module loads when the first of them runs. */
export function registerCommands<Id extends string>(
  services: Services,
  ids: readonly Id[],
  load: () => Promise<Record<NoInfer<Id>, Command>>,
): void {
  for (const id of ids) {
    const handler = async (argument: unknown) => {
      const call = new Call(services, argument);
      try {
        const [commands] = await Promise.all([load(), services.restored]);
        return await commands[id](call);
      } catch (error) {
        const isCancelled = isAbort(error) || error instanceof vscode.CancellationError;
        if (!isCancelled) services.log.warn(`${id} failed: ${messageOf(error)}`);
        // The editor shows a key binding's error in a notification of its own, and keeps quiet about a cancellation.
        if (!call.isInteractive)
          throw isCancelled
            ? new vscode.CancellationError()
            : new Error(withoutLinks(messageOf(error)), { cause: error });
        if (!isCancelled) notify('error', messageOf(error));
        return undefined;
      }
    };
    services.keep(vscode.commands.registerCommand(`syncsleuth.${id}`, handler));
  }
}
