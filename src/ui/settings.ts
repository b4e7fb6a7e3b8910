import * as vscode from 'vscode';
import type { FleetSettings } from '../fleet/fleet.ts';

export const settings = (): vscode.WorkspaceConfiguration => vscode.workspace.getConfiguration('syncsleuth');

/** A lone string where a list belongs is taken as a list of one. */
const textsIn = (...values: unknown[]): string[] =>
  values.flat().filter((value): value is string => typeof value === 'string' && value !== '');

export const fleetSettings = (): FleetSettings => ({
  kubeconfig: settings().get<string>('kubeconfig') || undefined,
  namespaces: textsIn(settings().get('namespaces')),
});

/** A workspace can add to the user's list, never take from it. */
export function readOnlyGlobs(): string[] {
  const folders = vscode.workspace.workspaceFolders ?? [];
  const levels = [undefined, ...folders].map((scope) =>
    vscode.workspace.getConfiguration('syncsleuth', scope).inspect('readOnlyContexts'),
  );
  return textsIn(
    ...levels.flatMap((level) => [level?.globalValue, level?.workspaceValue, level?.workspaceFolderValue]),
  );
}

export function proxySettings() {
  const http = vscode.workspace.getConfiguration('http');
  const url = http.get('proxySupport') === 'off' ? undefined : http.get<string>('proxy') || undefined;
  return { url, noProxy: http.get<string[]>('noProxy'), strictSsl: http.get<boolean>('proxyStrictSSL') };
}
