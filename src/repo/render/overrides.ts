import { relative } from 'node:path';
import { kustomize, kustomizationIn, readKustomization } from '../kustomize/build.ts';
import type { Build } from '../kustomize/context.ts';
import { get, itemsOf, put, textOf, type Traced } from '../yaml/traced.ts';

export type Overrides = Record<string, Traced | undefined>;

/**
 * Neither controller wraps the kustomization in one of its own. Both edit it, so a name prefix or an image entry
 * takes the place of the file's instead of adding to it.
 */
function override(kustomization: Traced, overrides: Overrides): Traced {
  for (const [field, node] of Object.entries(overrides)) {
    if (!node?.value) continue;
    const given = itemsOf(node);
    const isReplaced = (own: Traced) =>
      field === 'images' && given.some((entry) => textOf(entry, 'name') === textOf(own, 'name'));
    const kept = itemsOf(get(kustomization, field)).filter((own) => !isReplaced(own));
    kustomization = put(kustomization, [field], Array.isArray(node.value) ? { value: [...kept, ...given] } : node);
  }
  return kustomization;
}

/** Builds a directory by its kustomization or, where it has none, from the paths that `scan` finds. */
export async function buildDirectory(
  build: Build,
  directory: string,
  overrides: Overrides,
  scan: () => Promise<string[]>,
) {
  const file = await kustomizationIn(build, directory);
  const listing = async () => (await scan()).map((path) => ({ value: `./${relative(directory, path)}` }));
  const own = file ? await readKustomization(build, file) : put(undefined, ['resources'], { value: await listing() });
  return kustomize(build, { directory, file, outer: [] }, override(own, overrides));
}
