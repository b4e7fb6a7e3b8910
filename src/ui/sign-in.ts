import { stripVTControlCharacters } from 'node:util';
import * as vscode from 'vscode';
import type { Host } from '../kube/client.ts';
import { runCommand } from './commands/subject.ts';
import { notify, withProgress } from './notify.ts';
import { oneLine } from './text.ts';

const SHOWN_PROMPT_CHARACTERS = 600;

/** Shows what a sign-in plugin prints, such as a device code, for as long as it runs. */
export const showSignIn: Host['onSignIn'] = (run) => {
  void withProgress(`Signing in to ${run.context}`, async (signal, report) => {
    let output = '';
    let hasOfferedPage = false;
    report(run.command);
    signal.addEventListener('abort', () => run.cancel());
    run.onOutput((text) => {
      output = (output + text).slice(-SHOWN_PROMPT_CHARACTERS);
      const prompt = stripVTControlCharacters(output);
      report(oneLine(prompt));
      const page = /(?:open|visit|browser|go to)[^]*?(https?:\/\/\S+)\s/i.exec(prompt)?.[1];
      if (!page || hasOfferedPage) return;
      hasOfferedPage = true;
      notify('info', `To sign in to ${run.context}, open ${page}`, {
        'Open in Browser': () => vscode.env.openExternal(vscode.Uri.parse(page)),
      });
    });
    // A failure shows as the context's state.
    await Promise.allSettled([run.done]);
  });
};

export function askAboutNewServer(context: string, server: string): void {
  notify(
    'warning',
    `SyncSleuth disconnected from ${context}: its server or certificate authority has changed. It now leads to ${server}.`,
    {
      Connect: () => runCommand('connect', { options: { context } }),
    },
  );
}
