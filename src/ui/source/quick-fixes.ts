import * as vscode from 'vscode';
import { ask, questionsAbout } from '../../repo/live.ts';
import { restoreImage } from '../../repo/locate/restore-image.ts';
import { Subject } from '../commands/subject.ts';
import type { Services } from '../services.ts';
import type { Problem } from './problems.ts';
import { locationOf, workspaceOf } from './workspace.ts';

function quickFix(title: string, { diagnostic }: Problem, rest: Partial<vscode.CodeAction>): vscode.CodeAction {
  return Object.assign(
    new vscode.CodeAction(title, vscode.CodeActionKind.QuickFix),
    { diagnostics: [diagnostic] },
    rest,
  );
}

async function restoring(services: Services, problem: Problem): Promise<vscode.CodeAction[]> {
  const { finding } = problem;
  const { field } = finding;
  if (field?.type !== 'image' || !field.lastGoodImage) return [];
  // Asked again, as the diagnostic lags behind typing and an edit must not.
  const { catalog } = await workspaceOf(services);
  const { value, sure } = await ask(catalog, questionsAbout(services.model, finding.cause, finding));
  const edit = new vscode.WorkspaceEdit();
  for (const { at, text } of sure ? restoreImage(value, field.image, field.lastGoodImage) : []) {
    const { uri, range } = locationOf(at);
    edit.replace(uri, range, text);
  }
  return edit.size
    ? [quickFix(`Restore ${field.lastGoodImage}, which still runs`, problem, { edit, isPreferred: true })]
    : [];
}

function explaining(problem: Problem): vscode.CodeAction {
  const { id, cause } = problem.finding;
  const command = { title: '', command: 'syncsleuth.explain', arguments: [new Subject({ ref: cause, findingId: id })] };
  return quickFix(`Explain why ${cause.name} fails in ${cause.context}`, problem, { command });
}

export function offerFixes(services: Services, problems: ReadonlyMap<string, Problem>): vscode.Disposable {
  async function provideCodeActions(document: vscode.TextDocument, { start, end }: vscode.Range) {
    const here = [...problems.values()].filter(({ uri, diagnostic: { range } }) => {
      return uri.fsPath === document.uri.fsPath && range.start.line >= start.line && range.start.line <= end.line;
    });
    return [
      ...(await Promise.all(here.map((problem) => restoring(services, problem)))).flat(),
      ...here.map(explaining),
    ];
  }
  const metadata = { providedCodeActionKinds: [vscode.CodeActionKind.QuickFix] };
  return vscode.languages.registerCodeActionsProvider({ scheme: 'file' }, { provideCodeActions }, metadata);
}
