// The commands of a row's context menu, read from the manifest, so that the graph offers just what the tree does.
import { compareText } from '../../model/resource.ts';
import type { MenuItem } from './messages.ts';

export interface Manifest {
  contributes: {
    commands: { command: string; title: string }[];
    menus: { 'view/item/context': { command: string; when: string; group: string }[] };
  };
}

const VIEW = 'syncsleuth.gitops';

/** `words` are those of `menuOf`. */
export function rowCommands({ contributes }: Manifest, words: string[]): MenuItem[] {
  const values = { view: VIEW, viewItem: ` ${words.join(' ')} ` };
  const titles = new Map(contributes.commands.map(({ command, title }) => [command, title]));
  return contributes.menus['view/item/context']
    .filter(({ when, group }) => !group.startsWith('inline') && when.split(' && ').every((it) => holds(it, values)))
    .map(({ command, group: place }) => {
      const [group = '', order] = place.split('@');
      return { command: command.replace('syncsleuth.', ''), title: titles.get(command) ?? command, group, order };
    })
    .sort((a, b) => compareText(a.group, b.group) || Number(a.order) - Number(b.order))
    .map(({ command, title, group }) => ({ command, title, group }));
}

/** The editor has no API that evaluates a `when` clause. Ours are all matches, some negated. */
function holds(clause: string, values: Record<string, string>): boolean {
  const [, negation, key = '', pattern] = /^(!\()?(view|viewItem) =~ \/(.*)\/\)?$/.exec(clause) ?? [];
  if (pattern === undefined) throw new Error(`The graph can't evaluate the menu condition "${clause}".`);
  return new RegExp(pattern).test(values[key] ?? '') !== !!negation;
}
