import type { FieldAtFault } from '../../diagnosis/finding.ts';
import { get, itemsOf, textOf, walk, type Step, type Traced } from '../yaml/traced.ts';

export type Field = Exclude<FieldAtFault, { type: 'build' }>;

const CONTAINER_LISTS = ['containers', 'initContainers'];

export const pathOf = (field: Field): string[] => (field.type === 'image' ? ['image'] : field.path);

/** Pod templates sit at different depths in different kinds, custom ones included, so they are searched for. */
function startOf(tree: Traced, field: Field): Traced | undefined {
  if (field.type === 'object') return tree;
  for (const [node] of walk(tree)) {
    const containers = CONTAINER_LISTS.flatMap((list) => itemsOf(get(node, list)));
    if (field.type === 'podSpec' && containers.length) return node;
    const container = 'container' in field && containers.find((item) => textOf(item, 'name') === field.container);
    if (container) return container;
  }
  return undefined;
}

/** A path from a finding names an item of a list by its index or its name. */
const stepInto = (node: Traced, step: string): Step =>
  Array.isArray(node.value) && !/^\d+$/.test(step) ? { name: step } : step;

/** The field or, where the manifest doesn't set it, the nearest thing that would hold it. */
export function nearest(tree: Traced, field: Field): { node: Traced; isExact: boolean } {
  let node = startOf(tree, field);
  if (!node) return { node: tree, isExact: false };
  for (const step of pathOf(field)) {
    const next: Traced | undefined = get(node, stepInto(node, step));
    if (!next) return { node, isExact: false };
    node = next;
  }
  return { node, isExact: true };
}
