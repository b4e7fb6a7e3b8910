import * as vscode from 'vscode';
import { refOf } from '../../model/resource.ts';
import type { LogTarget } from '../../operations/logs/sources.ts';

export const SCHEME = 'syncsleuth-logs';

/** The last part of the path is the tab's title, so it names the context. */
export function uriOf({ ref, container }: LogTarget): vscode.Uri {
  const title = `${ref.name}${container ? ` ${container}` : ''} (${ref.context.replaceAll('/', '∕')}).log`;
  const path = ['', ref.namespace, ref.kind, title].filter((part) => part !== undefined).join('/');
  return vscode.Uri.from({ scheme: SCHEME, path, query: JSON.stringify({ ref: refOf(ref), container }) });
}

export const targetIn = (uri: vscode.Uri): LogTarget => JSON.parse(uri.query) as LogTarget;
