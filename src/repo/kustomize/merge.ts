import { distinctLines, entriesOf, get, isScalar, itemsOf, placesOf, textOf, type Traced } from '../yaml/traced.ts';

/** The lists of built-in kinds that merge item by item, and the fields that tell items apart. Others are replaced. */
const MERGE_KEYS = new Map(
  Object.entries({
    containers: ['name'],
    initContainers: ['name'],
    ephemeralContainers: ['name'],
    env: ['name'],
    volumes: ['name'],
    imagePullSecrets: ['name'],
    secrets: ['name'],
    webhooks: ['name'],
    resourceClaims: ['name'],
    schedulingGates: ['name'],
    volumeMounts: ['mountPath'],
    volumeDevices: ['devicePath'],
    ports: ['containerPort', 'port'],
    hostAliases: ['ip'],
    topologySpreadConstraints: ['topologyKey'],
  }),
);

/** kustomize has schemas for the kinds of Kubernetes itself only, and without one it replaces every list. */
export const hasMergeKeys = (group: string) =>
  !group.includes('.') || /^(rbac\.authorization|admissionregistration|storage)\.k8s\.io$/.test(group);

const directiveOf = (node: Traced) => textOf(node, '$patch');

function mergeItems(base: Traced[], patch: Traced[], keys: string[]): Traced[] {
  const identity = (item: Traced) => {
    const protocol = keys.includes('port') ? (textOf(item, 'protocol') ?? 'TCP') : '';
    return [...keys.map((key) => textOf(item, key)), protocol].join('/');
  };
  const untouched = new Set(base);
  const patched = patch.flatMap((item) => {
    const original = base.find((candidate) => identity(candidate) === identity(item));
    if (original) untouched.delete(original);
    return strategicMerge(original, item, true) ?? [];
  });
  // The patch's items come first, which decides what an index in a later JSON patch means.
  return [...patched, ...untouched];
}

/** Merges a patch into a value; gives nothing where the patch deletes it. */
export function strategicMerge(
  base: Traced | undefined,
  patch: Traced,
  mergesLists: boolean,
  field = '',
): Traced | undefined {
  if (patch.value === null || directiveOf(patch) === 'delete') return undefined;
  if (isScalar(patch)) return patch;
  const over = (under: Traced | undefined, value: Traced['value']) => {
    return { value, at: patch.at, alsoAt: distinctLines(placesOf(under)) };
  };

  if (Array.isArray(patch.value)) {
    const keys = mergesLists ? MERGE_KEYS.get(field) : undefined;
    if (!keys) return patch;
    const directives = patch.value.filter((item) => get(item, '$patch') && entriesOf(item).size === 1);
    const under = directives.some((item) => directiveOf(item) === 'replace') ? undefined : base;
    const items = patch.value.filter((item) => !directives.includes(item));
    return over(under, mergeItems(itemsOf(under), items, keys));
  }

  const under = directiveOf(patch) === 'replace' ? undefined : base;
  const entries = new Map(entriesOf(under));
  for (const [key, value] of entriesOf(patch)) {
    const merged = key === '$patch' ? undefined : strategicMerge(entries.get(key), value, mergesLists, key);
    if (merged) entries.set(key, merged);
    else entries.delete(key);
  }
  return over(under, entries);
}
