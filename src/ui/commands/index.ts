import * as vscode from 'vscode';
import type { Services } from '../services.ts';
import * as connections from './connect.ts';
import { registerCommands } from './register.ts';
import { runCommand } from './subject.ts';

export function registerCoreCommands(services: Services): void {
  registerCommands(services, ['connect', 'disconnect', 'refresh', 'linkContext'], () => Promise.resolve(connections));
  registerCommands(services, ['findings', 'mute', 'unmute', 'copyName'], () => import('./findings.ts'));
  registerCommands(services, ['explain', 'copyExplanation'], () => import('../explain/explain.ts'));
  // A view's title passes whichever row has the focus, which is not what the user means.
  for (const id of ['disconnect', 'saveSnapshot', 'forwardPort']) {
    services.keep(vscode.commands.registerCommand(`syncsleuth.${id}FromTitle`, () => runCommand(id)));
  }
}
