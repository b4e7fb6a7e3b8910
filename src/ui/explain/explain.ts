import { EVERYTHING } from '../../fleet/candidates.ts';
import { redactFinding } from '../../model/redaction/findings.ts';
import { describe } from '../../model/resource.ts';
import type { Call } from '../commands/call.ts';
import { copyAsMarkdown, showExplanation } from './panel.ts';

export async function explain(call: Call): Promise<void> {
  const ref = await call.target({ prompt: 'Explain…', among: EVERYTHING });
  showExplanation(call.services, { ref, findingId: call.about.findingId });
}

export async function copyExplanation(call: Call): Promise<void> {
  const ref = await call.target({ prompt: 'Copy the explanation of…', among: ['cause'] });
  const findings = call.finding ? [call.finding] : call.services.diagnosis.concerning(ref);
  if (findings.length === 0) throw new Error(`No failure is known of ${describe(ref)} in ${ref.context}.`);
  await copyAsMarkdown(
    call.services,
    findings.map((finding) => redactFinding(call.services.model, finding)),
  );
}
