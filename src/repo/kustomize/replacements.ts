import { pacedFlatMap } from '../../pace.ts';
import { get, itemsOf, placesOf, put, textOf, type Traced } from '../yaml/traced.ts';
import { changeLater, changeNow, type Resource } from './resource.ts';
import { selectorOf } from './select.ts';

type Path = (string | number)[];

/** The paths that `spec.containers.[name=web].image` or `spec.containers.*.image` stands for in a tree. */
function expand(tree: Traced, fieldPath = 'metadata.name'): Path[] {
  let paths: Path[] = [[]];
  for (const [step, bracketed] of fieldPath.matchAll(/\[([^\]]*)\]|[^.]+/g)) {
    const [key = '', value] = bracketed?.split('=') ?? [];
    paths = paths.flatMap((path) => {
      if (step !== '*' && value === undefined) return [[...path, bracketed ?? step]];
      const isWanted = (item: Traced) => step === '*' || textOf(key ? get(item, key) : item) === value;
      return itemsOf(get(tree, ...path)).flatMap((item, index) => (isWanted(item) ? [[...path, index]] : []));
    });
  }
  return paths;
}

function sourceValue(resources: Resource[], replacement: Traced): Traced | undefined {
  const source = get(replacement, 'source');
  if (!source) return get(replacement, 'sourceValue');
  const tree = resources.find(selectorOf(source))?.tree();
  const [path] = tree ? expand(tree, textOf(source, 'fieldPath')) : [];
  const value = path && get(tree, ...path);
  const delimiter = textOf(source, 'options', 'delimiter');
  if (!value || !delimiter) return value;
  return { ...value, value: textOf(value)?.split(delimiter)[Number(textOf(source, 'options', 'index') ?? 0)] ?? '' };
}

function replaced(old: Traced | undefined, value: Traced, options?: Traced): Traced {
  const delimiter = textOf(options, 'delimiter');
  if (!delimiter) return value;
  const parts = (textOf(old) ?? '').split(delimiter);
  const index = Number(textOf(options, 'index') ?? 0);
  parts.splice(Math.max(index, 0), index < 0 ? 0 : 1, textOf(value) ?? '');
  const [at, ...alsoAt] = [...placesOf(value), ...placesOf(old)];
  return { value: parts.join(delimiter), at, alsoAt };
}

/** Copies a field of one object into others. The line that wins is then the one that set the source. */
export async function applyReplacement(resources: Resource[], replacement: Traced): Promise<Resource[]> {
  const value = sourceValue(resources, replacement);
  if (!value) return resources;
  for (const target of itemsOf(get(replacement, 'targets'))) {
    const [isSelected, rejections] = [
      selectorOf(get(target, 'select')),
      itemsOf(get(target, 'reject')).map(selectorOf),
    ];
    const listed = itemsOf(get(target, 'fieldPaths')).map((path) => textOf(path) ?? '');
    const fieldPaths = listed.length ? listed : ['metadata.name'];
    const change = (original: Traced) =>
      fieldPaths
        .flatMap((fieldPath) => expand(original, fieldPath))
        .filter((path) => get(original, ...path) ?? textOf(target, 'options', 'create') === 'true')
        .reduce((tree, path) => put(tree, path, replaced(get(tree, ...path), value, get(target, 'options'))), original);
    const renames = fieldPaths.some((path) => /^metadata\.name(space)?$/.test(path));
    resources = await pacedFlatMap(resources, (resource) => {
      if (!isSelected(resource) || rejections.some((rejects) => rejects(resource))) return resource;
      return renames ? changeNow(resource, change(resource.tree())) : changeLater(resource, change);
    });
  }
  return resources;
}
