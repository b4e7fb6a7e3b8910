import { entriesOf, get, textOf, type Traced } from '../yaml/traced.ts';
import { idsOf, type Resource } from './resource.ts';

/** kustomize reads names and kinds in a target as regular expressions that must match in full. */
export function matcherOf(pattern: string | undefined, suffix = ''): (text: string) => boolean {
  if (!pattern) return () => true;
  try {
    const expression = new RegExp(`^(?:${pattern})${suffix}$`);
    return (text) => expression.test(text);
  } catch {
    return () => false;
  }
}

const REQUIREMENT = /(!?)\s*([\w./-]+)(?:\s*(==?|!=)\s*([^,\s]*)|\s+(in|notin)\s*\(([^)]*)\))?/g;

function satisfies(selector: string, labels: Map<string, Traced>): boolean {
  return selector.matchAll(REQUIREMENT).every(([, not, key = '', comparison, one, membership, several]) => {
    const operator = comparison ?? membership;
    if (!operator) return labels.has(key) === !not;
    const values = (one ?? several ?? '').split(',').map((value) => value.trim());
    const isListed = labels.has(key) && values.includes(textOf(labels.get(key)) ?? '');
    return isListed === (operator !== '!=' && operator !== 'notin');
  });
}

/** The test for a patch's `target` or a replacement's `select`. */
export function selectorOf(target: Traced | undefined): (resource: Resource) => boolean {
  const matcher = (field: string) => matcherOf(textOf(target, field));
  const [isGroup, isVersion, isKind] = [matcher('group'), matcher('version'), matcher('kind')];
  const [isName, isNamespace] = [matcher('name'), matcher('namespace')];
  const selectors = Object.entries({
    labels: textOf(target, 'labelSelector'),
    annotations: textOf(target, 'annotationSelector'),
  });
  return (resource) => {
    if (!isKind(resource.id.kind) || !isGroup(resource.id.group) || !isVersion(resource.version)) return false;
    const firstAndLast = [...idsOf(resource).slice(0, 1), resource.id];
    return (
      firstAndLast.some((id) => isName(id.name)) &&
      firstAndLast.some((id) => isNamespace(id.namespace ?? 'default')) &&
      selectors.every(([field, text]) => !text || satisfies(text, entriesOf(get(resource.tree(), 'metadata', field))))
    );
  };
}
