import { get, itemsOf, put, textOf, type Traced } from '../yaml/traced.ts';

const stepsOf = (pointer = '') =>
  pointer
    .split('/')
    .slice(1)
    .map((step) => step.replaceAll('~1', '/').replaceAll('~0', '~'));

function add(tree: Traced, path: string[], value: Traced | undefined): Traced | undefined {
  const [parentPath, last] = [path.slice(0, -1), path.at(-1)];
  const parent = get(tree, ...parentPath);
  if (!parent || !value) return undefined;
  if (!Array.isArray(parent.value)) return put(tree, path, value);
  const items = itemsOf(parent).toSpliced(last === '-' ? Infinity : Number(last), 0, value);
  return put(tree, parentPath, { ...parent, value: items });
}

/** Applies one RFC 6902 operation; gives nothing where its path doesn't exist. */
export function applyOperation(tree: Traced, operation: Traced): Traced | undefined {
  const [path, from] = [stepsOf(textOf(operation, 'path')), stepsOf(textOf(operation, 'from'))];
  const value = get(operation, 'value');
  switch (textOf(operation, 'op')) {
    case 'add':
      return add(tree, path, value);
    case 'replace':
      // kustomize lets this one add a key to a map that exists.
      return get(tree, ...path.slice(0, -1)) && put(tree, path, value);
    case 'remove':
      return get(tree, ...path) && put(tree, path);
    case 'copy':
      return add(tree, path, get(tree, ...from));
    case 'move':
      return add(put(tree, from), path, get(tree, ...from));
    default:
      return tree;
  }
}

export const touchesIdentity = (operation: Traced) =>
  /^(\/metadata(\/name|\/namespace)?|\/kind|\/apiVersion)?$/.test(textOf(operation, 'path') ?? '');
