import { secretMadeBy } from './custom.ts';
import { isEvent, subjectKeysOf } from './events.ts';
import { adapterFor, claimsOf, marksOf } from './gitops.ts';
import { nodeHealth } from './health/node.ts';
import { isWorkloadKind, NODE, POD, REPLICA_SET } from './kinds.ts';
import { Multimap } from './multimap.ts';
import { volumeClaimsOf } from './pod-status.ts';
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
  about: (resource) => (isEvent(resource) ? subjectKeysOf(resource) : NONE),
  role: (resource) => {
    const role = adapterFor(resource)?.role ?? (topsBuiltInChain(resource) ? 'workload' : undefined);
    return role ? [within(resource.context, role)] : NONE;
  },
  /** By context. */
  unwellNode: (resource) => (NODE.is(resource) && nodeHealth(resource).state === 'failing' ? [resource.context] : NONE),
  /** By the key of a PersistentVolumeClaim. */
  mounts: (resource) => (POD.is(resource) && resource.spec.volumes ? volumeClaimsOf(resource).map(keyOf) : NONE),
  /** By the key of a Secret. */
  makes: (resource) => {
    const secret = secretMadeBy(resource);
    return secret ? [keyOf(secret)] : NONE;
  },
  /** By namespace. */
  deleting: ({ deletionTimestamp, context, namespace }) =>
    deletionTimestamp && namespace ? [within(context, namespace)] : NONE,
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
  /** By the context of the objects, so that a context can be dropped at once. */
  private readonly parts = new Map<string, Multimap>();
  private readonly changes = new Changes();

  constructor(private readonly valuesOf: (resource: Resource) => readonly string[]) {}

  keys(value: string): string[] {
    this.changes.read(value);
    let keys: string[] = [];
    for (const part of this.parts.values()) keys = [...keys, ...part.get(value)];
    return keys;
  }

  drop(context: string): void {
    if (this.parts.delete(context)) this.changes.changedAll();
  }

  update({ context, key }: Resource, before: Resource | undefined, after: Resource | undefined): void {
    const [old, current] = [before ? this.valuesOf(before) : NONE, after ? this.valuesOf(after) : NONE];
    if (old.length + current.length === 0) return;
    let part = this.parts.get(context);
    if (!part) this.parts.set(context, (part = new Multimap(this.changes)));
    part.move(key, old, current);
  }
}

export const createIndexes = () =>
  Object.fromEntries(Object.entries(INDEXES).map(([name, valuesOf]) => [name, new Index(valuesOf)])) as Record<
    IndexName,
    Index
  >;
