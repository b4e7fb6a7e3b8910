import { MIN_LITERAL_LENGTH } from '../literals.ts';
import { MASK } from '../mask.ts';
import { credentialSpans, type Span } from './patterns.ts';

/** Shorter values are struck only where they stand as a word, and are not looked for encoded. */
const DISTINCT_LENGTH = 8;
const MAX_NAME_LENGTH = 253;
const ELLIPSIS = /…|\.\.\./g;

/** An object that doesn't exist is known only from the message that names it. */
const NAMED_OBJECT =
  /\b(?:secret|configmap|serviceaccount|persistentvolumeclaim|storageclass|namespace|service)(?:e?s)?(?:\.[a-z\d.]+)? "([a-z\d./-]+)" not found/gi;

/** Strikes credentials from text: those known by their shape, and the literals that it was given. */
export class Redactor {
  private readonly literals = new Set<string>();
  /** The lengths of the literals that start alike, so that a search costs the same however many there are. */
  private readonly lengthsByStart = new Map<string, Set<number>>();
  private readonly names = new Set<string>();
  private sorted?: string[];

  strike(literals: Iterable<string> = []): void {
    for (const literal of literals) {
      if (literal.length < MIN_LITERAL_LENGTH || this.literals.has(literal)) continue;
      for (const form of formsOf(literal)) {
        const start = form.slice(0, MIN_LITERAL_LENGTH);
        this.literals.add(form);
        this.lengthsByStart.set(start, (this.lengthsByStart.get(start) ?? new Set<number>()).add(form.length));
      }
      this.sorted = undefined;
    }
  }

  /** Names and image references stay, even where a literal is the same. */
  spare(names: Iterable<string | undefined>): void {
    for (const name of names) {
      if (!name || this.names.has(name)) continue;
      this.names.add(name);
      for (const part of name.split(/[/:@]/)) this.names.add(part);
    }
  }

  redact(text: string): string {
    if (text.length < MIN_LITERAL_LENGTH) return text;
    const spans = [...credentialSpans(text), ...this.literalSpans(text)].sort((a, b) => a[0] - b[0]);
    let [result, position] = ['', 0];
    for (const [start, end] of spans) {
      if (start >= position) result += text.slice(position, start) + MASK;
      position = Math.max(position, end);
    }
    return result + text.slice(position);
  }

  private literalSpans(text: string): Span[] {
    if (this.literals.size === 0) return [];
    const spans: Span[] = [];
    const cuts = Array.from(text.matchAll(ELLIPSIS), ({ index }) => index);
    for (let start = 0; start + MIN_LITERAL_LENGTH <= text.length; start++) {
      const lengths = this.lengthsByStart.get(text.slice(start, start + MIN_LITERAL_LENGTH));
      if (!lengths) continue;
      for (const length of lengths) {
        const end = start + length;
        if (end > text.length || !this.literals.has(text.slice(start, end))) continue;
        if (length >= DISTINCT_LENGTH || !/[a-z\d]/i.test(text.charAt(start - 1) + text.charAt(end)))
          spans.push([start, end]);
      }
      const cut = cuts.find((index) => index >= start + DISTINCT_LENGTH);
      if (cut && this.startsLiteral(text.slice(start, cut))) spans.push([start, cut]);
    }
    if (spans.length === 0) return spans;
    const named = Array.from(text.matchAll(NAMED_OBJECT), ([, name = '']) => name.split('/')).flat();
    return spans.filter((span) => !this.isInName(text, span, named));
  }

  /** A message that was cut short may end in the first part of a literal. */
  private startsLiteral(part: string): boolean {
    const sorted = (this.sorted ??= [...this.literals].sort());
    let [low, high] = [0, sorted.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((sorted[middle] as string) < part) low = middle + 1;
      else high = middle;
    }
    return !!sorted[low]?.startsWith(part);
  }

  private isInName(text: string, [start, end]: Span, named: string[]): boolean {
    const isNameCharacter = (index: number) => /[a-z\d.-]/i.test(text.charAt(index));
    let [from, to] = [start, end];
    while (start - from < MAX_NAME_LENGTH && isNameCharacter(from - 1)) from--;
    while (to - end < MAX_NAME_LENGTH && isNameCharacter(to)) to++;
    const isName = (part: string) => this.names.has(part) || named.includes(part);
    const word = text.slice(from, to).replace(/\.$/, '');
    return isName(text.slice(start, end)) || word.split(/[/:@]/).every(isName);
  }
}

/** A value as it is, and as messages quote it. */
function formsOf(literal: string): string[] {
  const forms = [literal, JSON.stringify(literal).slice(1, -1), encodeURIComponent(literal.toWellFormed())];
  if (literal.length >= DISTINCT_LENGTH) forms.push(Buffer.from(literal).toString('base64').replace(/=+$/, ''));
  return forms;
}
