import { type Ref, refOf } from '../model/resource.ts';
import type { Evidence } from './finding.ts';

const MAX_QUOTE_LENGTH = 320;
const MAX_GIST_LENGTH = 90;
const MIN_GIST_LENGTH = 25;

/** Drops what differs from one retry to the next: the folding prefix of events, and a controller's scratch directory. */
export const tidy = (message: string): string =>
  message
    .replace('(combined from similar events): ', '')
    .replace(/\/tmp\/(?:kustomization-\d+|_argocd-repo\/[\w-]+)\/?|<path to cached source>\/?/g, '')
    .trim();

/** Cuts between words: half of a secret would get past the redaction that knows the whole. */
export const clip = (text: string, maxLength: number): string =>
  text.length > maxLength ? `${text.slice(0, maxLength - 1).replace(/\s*[^\s,"]*$/, '')}…` : text;

const oneLine = (text: string): string => text.replace(/rpc error: code = \w+ desc = /g, '').replace(/\s+/g, ' ');

/** Errors are wrapped from the outside in, so a long one keeps its start and, above all, its end. */
function shorten(text: string): string {
  if (text.length <= MAX_QUOTE_LENGTH) return text;
  const line = oneLine(text);
  if (line.length <= MAX_QUOTE_LENGTH) return line;
  const headLength = MAX_QUOTE_LENGTH / 4;
  const tailStart = line.indexOf(' ', line.length + headLength - MAX_QUOTE_LENGTH);
  return clip(line, headLength) + (tailStart < 0 ? '' : line.slice(tailStart));
}

/** The part of a long message that surrounds a match, from the start of a clause. A short message is left whole. */
export function around(message: string, start: number, length: number): string {
  if (message.length <= MAX_QUOTE_LENGTH) return message;
  const earliest = Math.max(0, start - Math.max(0, MAX_QUOTE_LENGTH - length) / 2);
  const boundary = earliest === 0 ? -1 : message.slice(earliest, start).indexOf(': ');
  const from = earliest === 0 ? 0 : boundary < 0 ? start : earliest + boundary + 2;
  return clip(message.slice(from), Math.max(MAX_QUOTE_LENGTH, start - from + length + MIN_GIST_LENGTH));
}

/** A message as evidence, cut down to `clause` if that is given. None for an empty message. */
export function quote(from: Ref, message: string | undefined, clause?: string): Evidence[] {
  const whole = message?.trim();
  if (!whole) return [];
  const text = shorten(clause ?? tidy(whole));
  return [text === whole ? { from: refOf(from), text } : { from: refOf(from), text, whole }];
}

/** The line that says most: what a mount command printed, the first of several errors, or else the first. */
function mainLineOf(message: string): string {
  const text = tidy(message).replace(/\d+ errors? occurred:\s+\* /, '');
  return /^Output: (.+)/m.exec(text)?.[1] ?? text.split('\n', 1)[0] ?? '';
}

/** The innermost clauses of a message, short enough for a title. */
export function gist(message: string): string {
  const line = oneLine(mainLineOf(message)).replace(/^Helm \w+ failed[^:]*: /, '');
  const clauses = line.split(': ');
  let text = clauses.pop() ?? '';
  for (const clause of clauses.toReversed()) {
    // A last clause that is short, or is no phrase, means little without the one before it.
    const standsAlone = text.length >= MIN_GIST_LENGTH && /^["a-z]/i.test(text);
    if (standsAlone || text.length + clause.length + 2 > MAX_GIST_LENGTH) break;
    text = `${clause}: ${text}`;
  }
  return clip(text.replace(/[.:\s]+$/, ''), MAX_GIST_LENGTH);
}

/** `headline: the gist of the message`, or the headline alone. */
export function titled(headline: string, message: string | undefined): string {
  const clauses = gist(message ?? '').split(': ');
  const repeated = clauses.findLastIndex((clause) => clause.toLowerCase().endsWith(headline.toLowerCase()));
  return [headline, ...clauses.slice(repeated + 1)].filter(Boolean).join(': ');
}

/** `Deployment web`: the row beside a title has the namespace. */
export const named = ({ kind, name }: Pick<Ref, 'kind' | 'name'>): string => `${kind} ${name}`;

export const nodeLabelOf = ({ spec }: { spec: { nodeName?: string } }): string =>
  spec.nodeName ? `node ${spec.nodeName}` : 'its node';

export const lasting = (state: string, since: string | undefined): string =>
  since ? `${state} since ${since}` : state;

/** `a, b and 3 more` */
export function listed(items: string[], shownCount = 3): string {
  const parts =
    items.length > shownCount ? [...items.slice(0, shownCount), `${items.length - shownCount} more`] : items;
  return parts.length > 1 ? `${parts.slice(0, -1).join(', ')} and ${parts.at(-1)}` : parts.join('');
}
