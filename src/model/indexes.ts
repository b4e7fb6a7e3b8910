import { isEvent, subjectKeyOf } from './events.ts';
import { adapterFor, claimsOf, marksOf } from './gitops.ts';
import { isWorkloadKind, POD, REPLICA_SET } from './kinds.ts';
import { Changes } from './reactive.ts';
import { keyOf, kindId, type Resource } from './resource.ts';

const NONE: readonly string[] = [];

/** Values that aren't keys are prefixed with their context by `within`. */
export const within = (context: string, value: string): string => `${context}|${value}`;

/** For each index, the values under which an object is found. */
const INDEXES = {
  kind: (resource) => [within(resource.context, kindId(resource))],
  owner: (resource) => (resource.owner ? [resource.owner.key] : NONE),
  node: (resource) =>
    POD.is(resource) && resource.spec.nodeName ? [within(resource.context, resource.spec.nodeName)] : NONE,
  podNamespace: (resource) => (POD.is(resource) ? [within(resource.context, resource.namespace ?? '')] : NONE),
  about: (resource) => (isEvent(resource) ? [subjectKeyOf(resource)] : NONE),
  role: (resource) => {
    const role = adapterFor(resource)?.role ?? (topsBuiltInChain(resource) ? 'workload' : undefined);
    return role ? [within(resource.context, role)] : NONE;
  },
  claim: claimsOf,
  mark: (resource) => marksOf(resource).map((mark) => within(resource.context, mark)),
  source: (resource) => adapterFor(resource)?.sources(resource).map(keyOf) ?? NONE,
  dependency: (resource) => adapterFor(resource)?.dependencies(resource).map(keyOf) ?? NONE,
} satisfies Record<string, (resource: Resource) => readonly string[]>;

export type IndexName = keyof typeof INDEXES;

/** A pod or workload that no built-in workload owns: it stands alone, or under an operator's kind. */
function topsBuiltInChain(resource: Resource): boolean {
  const { owner } = resource;
  if (owner && (isWorkloadKind(owner) || REPLICA_SET.is(owner))) return false;
  return POD.is(resource) || REPLICA_SET.is(resource) || isWorkloadKind(resource);
}

export class Index {
  // Most values have one key, and a Set for each would double the memory.
  private readonly keysByValue = new Map<string, string | Set<string>>();
  private readonly changes = new Changes();

  constructor(private readonly valuesOf: (resource: Resource) => readonly string[]) {}

  keys(value: string): Iterable<string> {
    this.changes.read(value);
    const keys = this.keysByValue.get(value) ?? NONE;
    return typeof keys === 'string' ? [keys] : keys;
  }

  update(key: string, before: Resource | undefined, after: Resource | undefined): void {
    const old = before ? this.valuesOf(before) : NONE;
    const current = after ? this.valuesOf(after) : NONE;
    if (old.length > 0) {
      const kept = new Set(current);
      for (const value of old) if (!kept.has(value)) this.remove(value, key);
    }
    for (const value of current) this.add(value, key);
  }

  private add(value: string, key: string): void {
    const keys = this.keysByValue.get(value);
    if (keys === undefined) this.keysByValue.set(value, key);
    else if (typeof keys === 'string' ? keys === key : keys.has(key)) return;
    else if (typeof keys === 'string') this.keysByValue.set(value, new Set([keys, key]));
    else keys.add(key);
    this.changes.changed(value);
  }

  private remove(value: string, key: string): void {
    const keys = this.keysByValue.get(value);
    const isEmptied = typeof keys === 'object' ? keys.delete(key) && keys.size === 0 : keys === key;
    if (isEmptied) this.keysByValue.delete(value);
    this.changes.changed(value);
  }
}

export const createIndexes = () =>
  Object.fromEntries(Object.entries(INDEXES).map(([name, valuesOf]) => [name, new Index(valuesOf)])) as Record<
    IndexName,
    Index
  >;
