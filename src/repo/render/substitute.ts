import { changeLater, type Resource } from '../kustomize/resource.ts';
import { isScalar, mapChildren, placesOf, textOf, type Traced } from '../yaml/traced.ts';

const VARIABLE = /\$\$|\$\{([A-Za-z_]\w*)(?::?[=-]([^}]*))?\}/g;
const SWITCH = 'kustomize.toolkit.fluxcd.io/substitute';

export interface Variables {
  values: Map<string, Traced>;
  /** False if some come from a Secret, or from a ConfigMap that isn't in the workspace. */
  areAllKnown: boolean;
}

function substituteText(node: Traced, { values, areAllKnown }: Variables): Traced {
  const written = textOf(node);
  if (!written?.includes('$')) return node;
  const [last, earlier]: [Traced[], Traced[]] = [[], []];
  let { doubt } = node;
  const value = written.replace(
    VARIABLE,
    (whole, name: string | undefined, fallback: string | undefined, at: number) => {
      if (!name) return '$';
      const variable = values.get(name);
      if (variable && (textOf(variable) ?? fallback === undefined)) {
        (at + whole.length === written.length ? last : earlier).push(variable);
        return textOf(variable) ?? '';
      }
      if (areAllKnown) return fallback ?? whole;
      doubt = `The value of ${name} may come from a Secret or a ConfigMap that is not in the workspace.`;
      return whole;
    },
  );
  // In `shop:${TAG}` the variable has the last word; in `${REGISTRY}/shop:2.1` the line that uses it has.
  const [winner = node] = last;
  const alsoAt = [...placesOf(winner).slice(1), ...earlier.flatMap(placesOf)];
  return { ...node, value, at: winner.at, alsoAt, doubt: doubt ?? winner.doubt };
}

export const isExempt = (tree: Traced) =>
  ['labels', 'annotations'].some((field) => textOf(tree, 'metadata', field, SWITCH) === 'disabled');

/** Flux's post-build substitution. */
export function substitute(resource: Resource, variables: Variables): Resource {
  const visit = (node: Traced): Traced => (isScalar(node) ? substituteText(node, variables) : mapChildren(node, visit));
  const expand = (text?: string) => textOf(visit({ value: text ?? null }));
  const { name, namespace } = resource.id;
  return {
    ...changeLater(resource, (tree) => (isExempt(tree) ? tree : visit(tree))),
    id: { ...resource.id, name: expand(name) ?? name, namespace: expand(namespace) },
  };
}
