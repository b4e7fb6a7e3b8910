import * as vscode from 'vscode';
import { clockTime } from '../../model/format.ts';
import { describe } from '../../model/resource.ts';
import { type LogTarget, sourcesOf } from '../../operations/logs/sources.ts';
import type { Services } from '../services.ts';
import { oneLine } from '../text.ts';
import { uriOf } from './address.ts';

const MAX_LINKS = 12;

export interface Heading {
  lines: string[];
  links: vscode.DocumentLink[];
}

/** Names the context, and links to the target's single containers. */
export function headingOf({ fleet, model }: Services, { ref, container }: LogTarget): Heading {
  const frozenAtMs = fleet.find(ref.context)?.frozenAtMs;
  const place =
    frozenAtMs === undefined ? `context ${ref.context}` : `snapshot ${ref.context}, as of ${clockTime(frozenAtMs)}`;
  const sources = sourcesOf(model, { ref });
  const elsewhere = sources.find(({ pod }) => pod.context !== ref.context)?.pod.context;
  const what = `${container ? `container ${container} of ` : ''}${describe(ref)}`;
  const title = oneLine(`# Logs of ${what} in ${place}${elsewhere ? `, whose pods run in ${elsewhere}` : ''}`);
  const names = [...new Set(sources.map((source) => source.container))];
  if (names.length < 2) return { lines: [title], links: [] };

  let line = '# Containers:';
  const links = [undefined, ...names.slice(0, MAX_LINKS)].map((name) => {
    const start = line.length + 2;
    line += `  ${name ?? '(all)'}`;
    return new vscode.DocumentLink(new vscode.Range(1, start, 1, line.length), uriOf({ ref, container: name }));
  });
  return { lines: [title, line], links };
}
