import os from 'node:os';
import path from 'node:path';
import * as vscode from 'vscode';
import type { Call } from '../commands/call.ts';

export const defaultFolder = (): string => vscode.workspace.workspaceFolders?.[0]?.uri.fsPath ?? os.homedir();

/** The `path` option, made absolute. Undefined when the user is to be asked. */
export function pathOption(call: Call): string | undefined {
  const given = call.option('path', 'string');
  if (given) return path.resolve(defaultFolder(), given.replace(/^~(?=[/\\])/, os.homedir()));
  if (!call.isInteractive) throw new Error('Name the file as "path".');
  return undefined;
}
