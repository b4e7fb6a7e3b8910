import { joinImage, splitImage } from '../image.ts';
import type { Place, Traced } from '../yaml/traced.ts';

export interface Edit {
  at: Place;
  text: string;
}

/** Unquoted, YAML would read a tag such as 2.0 as a number. */
const needsQuotes = (text: string) => /^([\d.+-][\d._e+-]*|0[xo]\w+|true|false|null|yes|no|on|off|y|n)$/i.test(text);

function rewrite(at: Place | undefined, from: string, to: string): Edit | undefined {
  if (!from || !to || !at?.text?.endsWith(from)) return undefined;
  const before = at.text.slice(0, -from.length);
  if (before && !/[:=]$/.test(before)) return undefined;
  const quotes = at.end - at.start - at.text.length;
  if (quotes === 0) return { at, text: needsQuotes(before + to) ? `"${before}${to}"` : before + to };
  return quotes === 2 ? { at: { ...at, start: at.start + 1, end: at.end - 1 }, text: before + to } : undefined;
}

/** The edits that turn the failing image back into the good one, or none if the lines don't spell out the failing one. */
export function restoreImage(value: Traced | undefined, failing: string, good: string): Edit[] {
  // The images come from the cluster, and must not be able to write YAML of their own.
  if (!value || failing === good || !/^\w[\w./:@-]*\w$/.test(good)) return [];
  const whole = rewrite(value.at, failing, good);
  if (whole) return [whole];

  const [from, to] = [splitImage(failing), splitImage(good)];
  const versionOf = (parts: typeof from) => joinImage({ ...parts, name: '' }).slice(1);
  const edits: (Edit | undefined)[] = [];
  if (versionOf(from) !== versionOf(to)) {
    // A tag's line can't take a digest, nor a digest's line a tag.
    const isSameSort = !from.tag === !to.tag;
    const digestOnly = from.tag === to.tag ? rewrite(value.at, from.digest ?? '', to.digest ?? '') : undefined;
    edits.push(isSameSort ? (rewrite(value.at, versionOf(from), versionOf(to)) ?? digestOnly) : undefined);
  }
  if (from.name !== to.name) edits.push(rewrite(value.nameAt, from.name, to.name));
  return edits.every((edit) => edit !== undefined) ? edits : [];
}
