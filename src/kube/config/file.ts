import { messageOf } from '../errors.ts';
import { Fields } from './fields.ts';
import { readYamlFile } from './yaml-file.ts';

export const SECTIONS = ['cluster', 'user', 'context'] as const;
export type Entries = Record<(typeof SECTIONS)[number], Map<string, Fields>>;

export interface KubeconfigFile {
  path: string;
  currentContext?: string;
  entries: Entries;
  problems: string[];
}

/** Keeps whatever is sound. An entry's content is checked only when a context needs it. */
export async function readKubeconfigFile(path: string): Promise<KubeconfigFile | undefined> {
  const entries: Entries = { cluster: new Map(), user: new Map(), context: new Map() };
  let content: unknown;
  try {
    content = await readYamlFile(path);
  } catch (error) {
    return { path, entries, problems: [`Can't read the kubeconfig ${path}: ${messageOf(error)}.`] };
  }
  if (content === undefined) return undefined;

  const problems = new Set<string>();
  const attempt = <T>(read: () => T): T | undefined => {
    try {
      return read();
    } catch (error) {
      problems.add(`Part of a kubeconfig was skipped: ${messageOf(error)}`);
    }
  };
  const root = new Fields(content, path, 'the top level');
  attempt(() => {
    if ((root.text('kind') ?? 'Config') !== 'Config') throw root.fault('is not of kind Config');
  });
  for (const section of SECTIONS) {
    for (const item of attempt(() => root.children(`${section}s`)) ?? []) {
      attempt(() => {
        const name = item.text('name');
        if (!name) throw item.fault('has an entry without a name');
        // Choosing between the two could mean the wrong cluster, and kubectl refuses too.
        const flaw = entries[section].has(name) ? 'is defined twice' : undefined;
        entries[section].set(name, new Fields(item.raw(section), path, `${section} "${name}"`, flaw));
      });
    }
  }
  const currentContext = attempt(() => root.text('current-context'));
  return { path, currentContext, entries, problems: [...problems] };
}
