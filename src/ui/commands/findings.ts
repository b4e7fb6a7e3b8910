import * as vscode from 'vscode';
import type { Finding } from '../../diagnosis/finding.ts';
import { EVERYTHING } from '../../fleet/candidates.ts';
import { type Report, reportOf, settled } from '../../fleet/report.ts';
import { whenCaughtUp } from '../../model/reactive.ts';
import { redactFinding } from '../../model/redaction/findings.ts';
import type { Call } from './call.ts';

export async function findings({ services: { fleet, model, diagnosis } }: Call): Promise<Report> {
  await settled(fleet);
  const redacted = new Map<string, Finding>();
  // Redaction strikes what the model holds, so each finding is read together with the objects that it quotes.
  const redact = (id: string) => {
    const finding = diagnosis.get(id);
    if (finding) redacted.set(id, redactFinding(model, finding, { includeLogs: true }));
  };
  // Meanwhile a finding may give way to another, which must not be missed.
  for (let due; (due = diagnosis.ids().filter((id) => !redacted.has(id))).length > 0;)
    await Promise.all(due.map((id) => whenCaughtUp(() => redact(id))));
  return reportOf(
    fleet,
    diagnosis.ids().flatMap((id) => redacted.get(id) ?? []),
  );
}

async function findingsOf(call: Call, prompt: string): Promise<Finding[]> {
  if (call.finding) return [call.finding];
  return call.services.diagnosis.concerning(await call.target({ prompt, among: ['cause'] }));
}

export async function mute(call: Call): Promise<void> {
  for (const finding of await findingsOf(call, 'Mute the failures of…')) call.services.mutes.add(finding);
}

export async function unmute(call: Call): Promise<void> {
  for (const finding of await findingsOf(call, 'Unmute the failures of…')) call.services.mutes.delete(finding.id);
}

export async function copyName(call: Call): Promise<void> {
  const name = call.about.context ?? (await call.target({ prompt: 'Copy the name of…', among: EVERYTHING })).name;
  await vscode.env.clipboard.writeText(name);
}
