import * as vscode from 'vscode';
import type { Ref } from '../../model/resource.ts';
import type { Call } from '../commands/call.ts';

const SCHEME = 'syncsleuth-run';
const GONE = 'The output of a run is not kept once it has been closed.\n';

/** Each text is here only until the editor has taken it. */
const reports = new Map<string, string>();
let provider: vscode.Disposable | undefined;

export async function showRunReport(call: Call, scope: Ref, text: string): Promise<void> {
  if (!provider) {
    const provideTextDocumentContent = (uri: vscode.Uri) => reports.get(uri.query) ?? GONE;
    provider = vscode.workspace.registerTextDocumentContentProvider(SCHEME, { provideTextDocumentContent });
    call.services.keep(provider);
  }
  const query = crypto.randomUUID();
  const path = `/Run on ${scope.name} (${scope.context.replaceAll('/', '∕')})`;
  reports.set(query, text);
  try {
    const document = await vscode.workspace.openTextDocument(vscode.Uri.from({ scheme: SCHEME, path, query }));
    // A user's output can't be had again without running the command again, so no other preview may replace it.
    await vscode.window.showTextDocument(document, {
      preview: !call.isInteractive,
      preserveFocus: !call.isInteractive,
    });
  } finally {
    reports.delete(query);
  }
}
