/** Names an object, which need not exist. */
export interface Ref {
  context: string;
  group: string;
  kind: string;
  namespace?: string;
  name: string;
}

export interface Kind {
  group: string;
  kind: string;
}

export type Labels = Readonly<Record<string, string>>;

export interface Condition {
  type: string;
  status?: string;
  reason?: string;
  message?: string;
  lastTransitionTime?: string;
  observedGeneration?: number;
}

export interface CommonStatus {
  conditions?: Condition[];
  observedGeneration?: number | string;
  phase?: string;
}

/** An object as the model keeps it: metadata flattened, spec and status trimmed. Never changed once stored. */
export interface Resource<Spec = object, Status = CommonStatus> extends Ref {
  key: string;
  apiVersion: string;
  uid: string;
  generation?: number;
  creationTimestamp?: string;
  deletionTimestamp?: string;
  finalizers?: string[];
  labels: Labels;
  annotations: Labels;
  /** The controlling owner, else the first. */
  owner?: Ref & { key: string; uid: string };
  /** Literal env and Helm values, kept only so that they can be struck from text that leaves the editor. */
  literals?: string[];
  spec: Spec;
  status: Status;
}

/** An object as the server sends it. */
export interface RawObject {
  apiVersion: string;
  kind: string;
  metadata: {
    name: string;
    namespace?: string;
    uid?: string;
    resourceVersion?: string;
    generation?: number;
    creationTimestamp?: string;
    deletionTimestamp?: string;
    finalizers?: string[];
    labels?: Labels;
    annotations?: Labels;
    ownerReferences?: { apiVersion: string; kind: string; name: string; uid: string; controller?: boolean }[];
    managedFields?: unknown;
  };
  [field: string]: unknown;
}

export const groupOf = (apiVersion: string): string => apiVersion.slice(0, Math.max(0, apiVersion.indexOf('/')));

/** `Deployment.apps`, or `Pod` in the core group. */
export const kindId = ({ group, kind }: Kind): string => (group ? `${kind}.${group}` : kind);

export const isKind = (ref: Kind, kind: Kind): boolean => ref.kind === kind.kind && ref.group === kind.group;

/** Unique within one context. */
export const addressOf = (ref: Omit<Ref, 'context'>): string => `${kindId(ref)}/${ref.namespace ?? ''}/${ref.name}`;

/** Unique among all contexts. */
export const keyOf = (ref: Ref & { key?: string }): string => ref.key ?? `${ref.context}|${addressOf(ref)}`;

/** Just the naming fields. Use it before spreading a resource into another ref, or its key would come along. */
export function refOf({ context, group, kind, namespace, name }: Ref): Ref {
  return namespace ? { context, group, kind, namespace, name } : { context, group, kind, name };
}

export const qualifiedName = (ref: Pick<Ref, 'namespace' | 'name'>): string =>
  ref.namespace ? `${ref.namespace}/${ref.name}` : ref.name;

/** `Deployment shop/web` */
export const describe = (ref: Omit<Ref, 'context' | 'group'>): string => `${ref.kind} ${qualifiedName(ref)}`;

export function uniqueRefs<T extends Ref>(refs: Iterable<T>): T[] {
  const byKey = new Map<string, T>();
  for (const ref of refs) if (!byKey.has(keyOf(ref))) byKey.set(keyOf(ref), ref);
  return [...byKey.values()];
}

/** Not localeCompare: it is several times slower, and Kubernetes names are ASCII. */
export const compareText = (a: string, b: string): number => (a < b ? -1 : a > b ? 1 : 0);

export const byName = (a: Ref, b: Ref): number => compareText(a.name, b.name) || compareText(keyOf(a), keyOf(b));

export const conditionOf = (resource: { status: CommonStatus }, type: string): Condition | undefined =>
  resource.status.conditions?.find((condition) => condition.type === type);

export const isTrue = (resource: { status: CommonStatus }, type: string): boolean =>
  conditionOf(resource, type)?.status === 'True';
