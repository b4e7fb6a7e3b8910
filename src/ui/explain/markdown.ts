import type { Finding } from '../../diagnosis/finding.ts';
import { statusWords } from '../../fleet/shown-state.ts';
import { describe, type Ref } from '../../model/resource.ts';
import type { Services } from '../services.ts';
import { oneLine } from '../text.ts';

const MAX_AFFECTED = 20;

/** Also breaks up what trackers would turn into a link or a mention. */
const plain = (text: string): string => oneLine(text).replace(/[\\`*_[\]<>&#|~@!]|:(?=\/\/)|(?<=www)\./g, '\\$&');

function fenced(text: string): string {
  const longestRun = Math.max(2, ...(text.match(/`+/g) ?? []).map((run) => run.length));
  const fence = '`'.repeat(longestRun + 1);
  return `${fence}text\n${text}\n${fence}`;
}

/** A finding for a ticket. Redact it first. */
export function explanationMarkdown({ fleet, model }: Pick<Services, 'fleet' | 'model'>, finding: Finding): string {
  const { title, severity, cause, chain, affects, evidence, nextSteps } = finding;
  const named = (refs: Ref[]) => refs.map((ref) => plain(describe(ref)));
  const status = fleet.find(cause.context)?.status();
  const asOf = new Date(status?.staleSinceMs ?? model.now(cause.context)).toISOString();
  const more = affects.length > MAX_AFFECTED ? `, and ${affects.length - MAX_AFFECTED} more` : '';
  const facts = [
    `- **Cause (${severity}):** ${plain(describe(cause))}`,
    `- **Context:** ${plain(cause.context)} (${status ? statusWords(status) : 'disconnected'}), as of ${asOf}`,
    chain.length > 1 && `- **Chain:** ${named(chain).join(' → ')}`,
    affects.length > 0 && `- **Affects:** ${named(affects.slice(0, MAX_AFFECTED)).join(', ')}${more}`,
  ];
  const blocks = [
    `## ${plain(title)}`,
    facts.filter(Boolean).join('\n'),
    evidence.length > 0 && '### Evidence',
    ...evidence.map(
      ({ from, text, whole, isLog, isKept }) =>
        `${isLog ? 'Log of ' : ''}${plain(describe(from))}${isKept ? ', as it last was' : ''}:\n\n${fenced(whole ?? text)}`,
    ),
    nextSteps.length > 0 &&
      `### Next steps\n\n${nextSteps.map((step, index) => `${index + 1}. ${plain(step)}`).join('\n')}`,
  ];
  return `${blocks.filter(Boolean).join('\n\n')}\n`;
}
