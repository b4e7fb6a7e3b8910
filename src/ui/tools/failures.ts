import type { Finding } from '../../diagnosis/finding.ts';
import { allFindings } from '../../fleet/report.ts';
import { shownStateOf } from '../../fleet/shown-state.ts';
import { counted } from '../../model/format.ts';
import { isDeployer } from '../../model/gitops.ts';
import { redactFinding } from '../../model/redaction/findings.ts';
import { POD } from '../../model/kinds.ts';
import { describe, isKind, refOf } from '../../model/resource.ts';
import { explanationMarkdown } from '../explain/markdown.ts';
import { describeSource } from '../source/index.ts';
import { oneLine } from '../text.ts';
import { fitting, type ToolCall } from './tool-call.ts';

const MAX_DEPLOYERS_NAMED = 5;

export async function listFailures(call: ToolCall): Promise<string> {
  const { fleet, model, diagnosis } = call.services;
  const named = call.text('context');
  const clusters = named === undefined && fleet.all().length > 0 ? fleet.all() : [fleet.get(named)];
  await call.settle();
  const findings = allFindings(diagnosis).filter(({ cause }) => clusters.some(({ name }) => name === cause.context));
  const entryOf = (finding: Finding) => {
    const { severity, title, cause, affects } = redactFinding(model, finding);
    const deployers = affects.filter(isDeployer).slice(0, MAX_DEPLOYERS_NAMED).map(describe);
    const among = deployers.length > 0 ? `, including ${deployers.join(', ')}` : '';
    return `- ${severity}: ${oneLine(title)}\n  Cause: ${JSON.stringify(refOf(cause))}\n  Affects ${counted(affects.length, 'object')}${among}`;
  };
  return [
    ...clusters.map((cluster) => call.standingOf(cluster)),
    findings.length > 0 ? `${counted(findings.length, 'failure')}, worst first:` : 'No failures are known.',
    ...fitting(findings, entryOf, 'failures'),
  ].join('\n');
}

export async function explainFailure(call: ToolCall): Promise<string> {
  const { services } = call;
  const ref = await call.target();
  const standing = call.standingOf(services.fleet.get(ref.context));
  const findings = services.diagnosis.concerning(ref);
  const explain = (finding: Finding) => explanationMarkdown(services, redactFinding(services.model, finding));
  if (findings.length > 0) return [standing, ...fitting(findings, explain, 'failures')].join('\n\n');
  const { state, summary, message } = shownStateOf(services, ref);
  // A pod's message can be the end of its log.
  const said = isKind(ref, POD) ? undefined : message;
  const words = (await call.redactorFor([ref])).redact([state, summary, said].filter(Boolean).join('; '));
  return `${standing}\nNo known failure concerns ${describe(ref)}. Its state: ${words}`;
}

export async function locateSource(call: ToolCall): Promise<string> {
  const ref = await call.target();
  const [finding] = call.services.diagnosis.concerning(ref);
  const [source, redactor] = await Promise.all([
    describeSource(call.services, ref, finding),
    call.redactorFor(finding ? [ref, finding.cause] : [ref]),
  ]);
  return redactor.redact(source) || `No file in the workspace is known to declare ${describe(ref)}.`;
}
