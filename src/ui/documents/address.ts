import * as vscode from 'vscode';
import { type Ref, refOf } from '../../model/resource.ts';

export const SCHEME = 'syncsleuth';

export interface Address {
  type: 'yaml' | 'events';
  ref: Ref;
  /** Shows the pod that is most worth looking at, ahead of the object itself. */
  withPod?: boolean;
}

/** The last part of the path is the tab's title, so it names the context. */
export function uriOf({ type, ref, withPod }: Address): vscode.Uri {
  const title = `${ref.name}${withPod ? ' pod' : ''} (${ref.context.replaceAll('/', '∕')}).${type}`;
  const path = ['', ref.namespace, ref.kind, title].filter((part) => part !== undefined).join('/');
  return vscode.Uri.from({ scheme: SCHEME, path, query: JSON.stringify({ type, ref: refOf(ref), withPod }) });
}

export const addressIn = (uri: vscode.Uri): Address => JSON.parse(uri.query) as Address;
