// Which of a build's files and entries an error message speaks of.
import { basename, dirname, relative } from 'node:path';
import type { Entry } from '../kustomize/context.ts';
import { withSlashes } from '../paths.ts';
import { escapeRegExp, type Rendering } from '../render/rendering.ts';

const QUOTED = /(?:resources from|in File:|\[path:) ['"]?([^'"\s]+)/g;

/**
 * Higher the later a message names a path, and negative if it doesn't. The controller's own directory may stand
 * before the path, so only the end can be compared, and of two that end together the longer is meant.
 */
export function mentionOf({ checkout }: Rendering, message: string, path: string): number {
  const ending = withSlashes(relative(checkout?.root ?? '', path));
  if (!ending || !message.includes(ending)) return -1;
  const mention = new RegExp(`(?<=[/\\s'"])${escapeRegExp(ending)}(?=[\\s'":]|$)`, 'g');
  const start = [...message.matchAll(mention)].at(-1)?.index;
  return start === undefined ? -1 : start + ending.length + ending.length / message.length;
}

/** The items with the highest score, leaving out negative ones. */
export function withMost<T>(items: T[], score: (item: T) => number): T[] {
  const scores = items.map(score);
  const top = scores.reduce((most, one) => Math.max(most, one), 0);
  return items.filter((_, index) => scores[index] === top);
}

/** The message wraps the fault once for each overlay, so the entry that it quotes last is the one that is meant. */
export function quotedEntries(rendering: Rendering, message: string): Entry[] {
  const bare = (text: string) => text.replace(/^\.\/|[:;,]$/g, '');
  const innermost = bare([...message.matchAll(QUOTED)].at(-1)?.[1] ?? '');
  const named = rendering.build.entries.filter(({ text }) => bare(text) === innermost);
  // Many directories have a deployment.yaml: take the one whose path, else whose folder, the message names.
  if (message.includes(`/${basename(innermost)}`)) {
    return withMost(named, ({ target }) => mentionOf(rendering, message, target));
  }
  const byFolder = withMost(named, ({ at }) => (at ? mentionOf(rendering, message, dirname(at.path)) : -1));
  return byFolder.length ? byFolder : named;
}
