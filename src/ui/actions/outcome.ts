import * as vscode from 'vscode';
import type { Finding } from '../../diagnosis/finding.ts';
import { isDeployer } from '../../model/gitops.ts';
import { type Ref, refOf } from '../../model/resource.ts';
import { Abandoned, BadOutcome, findingOf } from '../../operations/actions/attempt.ts';
import type { Parts } from '../../operations/actions/run.ts';
import type { Call } from '../commands/call.ts';
import { runCommand } from '../commands/subject.ts';
import { notify } from '../notify.ts';
import { withoutIcons } from '../text.ts';

const SUCCESS_SHOWN_MS = 8000;

export function partsOf({ services: { fleet, model, diagnosis } }: Call, context: string): Parts {
  return { cluster: fleet.live(context), model, diagnosis };
}

const explaining = (finding: Finding) => ({
  Explain: () => runCommand('explain', { ref: finding.cause, findingId: finding.id }),
});

/** Flux calls a Kustomization ready while pods crash beneath it, so a success comes with whatever is still wrong. */
export function showSuccess(call: Call, ref: Ref, message: string): void {
  if (!call.isInteractive)
    return void vscode.window.setStatusBarMessage(`$(check) ${withoutIcons(message)}`, SUCCESS_SHOWN_MS);
  const parts = partsOf(call, ref.context);
  if (!isDeployer(ref) || parts.diagnosis.severityOf(ref) !== 'error') return notify('info', message);
  void findingOf(parts, ref).then((finding) => {
    if (finding?.severity === 'error')
      notify('warning', `${message} Still failing: ${finding.title}`, explaining(finding));
    else notify('info', message);
  });
}

/** Shows the errors that come with a button or are no failure. It rethrows the rest, and all for a plain target. */
export function showFailure(call: Call, error: unknown): undefined {
  if (error instanceof Abandoned) {
    notify('info', error.message);
    throw new vscode.CancellationError();
  }
  if (!(error instanceof BadOutcome) || !call.isInteractive) throw error;
  const { message, finding, ref } = error;
  call.services.log.warn(message);
  const canLook = call.services.model.get(ref);
  const looking = canLook && { 'Open Events': () => runCommand('openEvents', { ref: refOf(ref) }) };
  notify('error', message, finding ? explaining(finding) : looking);
  return undefined;
}
