import { basename } from 'node:path';
import { entriesOf, fromPlain, get, itemsOf, put, textOf, type Place, type Traced } from '../yaml/traced.ts';
import type { Build } from './context.ts';
import { changeLater, resourceOf, wasEver, type Resource } from './resource.ts';
import { putAll } from './transformers.ts';

const GENERATORS = { configMapGenerator: 'ConfigMap', secretGenerator: 'Secret' };

function pairOf(text: string, at?: Place): [string, Traced][] {
  const [, key, value = ''] = /^\s*([^#=\s][^=]*)=(.*)$/s.exec(text) ?? [];
  return key ? [[key, { value: value.replace(/^(["'])(.*)\1$/s, '$2'), at }]] : [];
}

async function dataOf(build: Build, directory: string, generator: Traced, isSecret: boolean) {
  // A Secret's files only have to exist. What they hold is none of our business.
  const read = async (entry: Traced, name?: string) =>
    isSecret ? { ...(await build.follow(directory, entry, name)), text: '' } : build.readEntry(directory, entry, name);
  const data: [string, Traced][] = [];
  for (const entry of itemsOf(get(generator, 'envs'))) {
    const { path, text } = await read(entry);
    const lines = text.split(/\r?\n/);
    data.push(...lines.flatMap((text, line) => pairOf(text, { path, line, start: 0, end: text.length, text })));
  }
  if (!isSecret)
    data.push(...itemsOf(get(generator, 'literals')).flatMap((item) => pairOf(textOf(item) ?? '', item.at)));
  for (const entry of itemsOf(get(generator, 'files'))) {
    const [first = '', second] = (textOf(entry) ?? '').split('=');
    const { path, text } = await read(entry, second ?? first);
    data.push([
      second ? first : basename(first),
      { value: text, at: entry.at, inside: (inner) => ({ ...inner, path }) },
    ]);
  }
  return new Map(data);
}

/** Adds the ConfigMaps and Secrets that a kustomization generates, or merges them into those of its bases. */
export async function generate(build: Build, directory: string, kustomization: Traced, resources: Resource[]) {
  for (const [field, kind] of Object.entries(GENERATORS)) {
    for (const generator of itemsOf(get(kustomization, field))) {
      const [name, at] = [textOf(generator, 'name'), get(generator, 'name')?.at];
      if (!name || !at) continue;
      const id = { group: '', kind, namespace: textOf(generator, 'namespace'), name };
      const data = await dataOf(build, directory, generator, kind === 'Secret');
      const options = [get(kustomization, 'generatorOptions'), get(generator, 'options')];
      const hasHash = !options.some((option) => textOf(option, 'disableNameSuffixHash') === 'true');
      const fill = (tree: Traced, kept = new Map<string, Traced>()) => {
        for (const option of options) {
          for (const key of ['labels', 'annotations']) tree = putAll(tree, ['metadata', key], get(option, key));
        }
        return put(tree, ['data'], { value: new Map([...kept, ...data]), at });
      };

      const behavior = textOf(generator, 'behavior') ?? 'create';
      const base = behavior === 'create' ? undefined : resources.find((resource) => wasEver(resource, id));
      if (base) {
        const isMerge = behavior === 'merge';
        const changed = changeLater(base, (tree) => fill(tree, isMerge ? entriesOf(get(tree, 'data')) : undefined));
        const declared = isMerge ? { patchedBy: [...base.patchedBy, at] } : { at, firstLine: at.line };
        resources = resources.with(resources.indexOf(base), {
          ...changed,
          ...declared,
          hasHash: hasHash && base.hasHash,
        });
        continue;
      }
      if (behavior !== 'create') build.report('noBase', get(generator, 'name'));
      const empty = { ...fromPlain({ apiVersion: 'v1', kind, metadata: { name, namespace: id.namespace } }), at };
      const tree = fill(empty);
      resources = [
        ...resources,
        { ...resourceOf({ id, version: 'v1', at, firstLine: at.line, tree: () => tree }), hasHash },
      ];
    }
  }
  return resources;
}
