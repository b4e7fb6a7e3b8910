import * as vscode from 'vscode';
import type { Call } from '../commands/call.ts';
import { notify } from '../notify.ts';

export interface Remedy {
  when: new (message: string) => Error;
  /** Added to the error. */
  advice: string;
  buttons: Record<string, () => unknown>;
}

export const changeSetting = (when: Remedy['when'], wanted: string, setting: string): Remedy => ({
  when,
  advice: `Name ${wanted} in the syncsleuth.${setting} setting.`,
  buttons: {
    'Open Setting': () => vscode.commands.executeCommand('workbench.action.openSettings', `syncsleuth.${setting}`),
  },
});

/** Adds to a failure of `work` what to try. A user is offered that as a button; a caller gets it in the error. */
export async function withRemedies(call: Call, remedies: Remedy[], work: () => Promise<void>): Promise<void> {
  try {
    await work();
  } catch (error) {
    const remedy = error instanceof Error && remedies.find(({ when }) => error.cause instanceof when);
    if (!remedy) throw error;
    const message = `${error.message} ${remedy.advice}`;
    if (!call.isInteractive) throw new Error(message, { cause: error });
    call.services.log.warn(message);
    notify('error', message, remedy.buttons);
  }
}
