import { pacedFlatMap } from '../../pace.ts';
import { identityOf } from '../yaml/documents.ts';
import { get, itemsOf, placesOf, put, textOf, type Traced } from '../yaml/traced.ts';
import type { Build } from './context.ts';
import { applyOperation, touchesIdentity } from './json-patch.ts';
import { hasMergeKeys, strategicMerge } from './merge.ts';
import { changeLater, changeNow, wasEver, type Resource } from './resource.ts';
import { selectorOf } from './select.ts';

function applyMergePatch(resource: Resource, patch: Traced, options?: Traced): Resource | [] {
  if (textOf(patch, '$patch') === 'delete') return [];
  const mayRename = textOf(options, 'allowNameChange') === 'true';
  const mayChangeKind = textOf(options, 'allowKindChange') === 'true';
  const kept = [['apiVersion'], ['metadata', 'namespace']];
  if (!mayRename) kept.push(['metadata', 'name']);
  if (!mayChangeKind) kept.push(['kind']);
  const change = (tree: Traced) => {
    const merged = strategicMerge(tree, patch, hasMergeKeys(resource.id.group)) ?? tree;
    return kept.reduce((result, path) => put(result, path, get(tree, ...path)), merged);
  };
  return mayRename || mayChangeKind ? changeNow(resource, change(resource.tree())) : changeLater(resource, change);
}

function applyJsonPatch(build: Build, resource: Resource, operations: Traced[]): Resource {
  const change = (original: Traced) =>
    operations.reduce((tree, operation) => {
      const result = applyOperation(tree, operation);
      if (!result) build.report('operation', get(operation, 'path') ?? operation);
      return result ?? tree;
    }, original);
  return operations.some(touchesIdentity)
    ? changeNow(resource, change(resource.tree()))
    : changeLater(resource, change);
}

/** Applies the documents of one entry of `patches`, `patchesStrategicMerge` or `patchesJson6902`. */
export async function applyPatch(build: Build, resources: Resource[], documents: Traced[], entry: Traced) {
  const target = get(entry, 'target');
  for (const patch of documents) {
    const named = identityOf(patch)?.id;
    const isTarget = target ? selectorOf(target) : (resource: Resource) => !!named && wasEver(resource, named);
    let matches = 0;
    resources = await pacedFlatMap(resources, (resource) => {
      if (!isTarget(resource)) return resource;
      matches++;
      const patched = { ...resource, patchedBy: [...resource.patchedBy, ...placesOf(patch)] };
      if (Array.isArray(patch.value)) return applyJsonPatch(build, patched, itemsOf(patch));
      return applyMergePatch(patched, patch, get(entry, 'options'));
    });
    if (!target && !matches) build.report('unmatched', get(patch, 'metadata', 'name'));
  }
  return resources;
}
