// Kinds that we know only by the conventions that most operators follow.
import { conditions, SECRET } from './kinds.ts';
import type { CommonStatus, Condition, Kind, RawObject, Ref, Resource } from './resource.ts';
import { fields, pick } from './shape.ts';

interface Reference {
  group?: string;
  kind?: string;
  name?: string;
}

interface CustomSpec {
  suspend?: boolean;
  paused?: boolean;
  secretName?: string;
  target?: { name?: string };
  issuerRef?: Reference;
  secretStoreRef?: Reference;
}

interface CustomStatus extends CommonStatus {
  message?: string;
  reason?: string;
  state?: string;
  loadBalancer?: { ingress?: object[] };
}

export type CustomObject = Resource<CustomSpec, CustomStatus>;

const SPEC = {
  ...fields('replicas', 'suspend', 'paused', 'secretName', 'issuerRef', 'secretStoreRef'),
  target: fields('name'),
};

const STATUS = {
  ...fields('observedGeneration', 'phase', 'state', 'message', 'reason', 'replicas', 'readyReplicas', 'loadBalancer'),
  conditions,
  // Gateway API routes report once for each gateway.
  parents: { conditions },
};

const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

const listOf = (value: unknown) => (Array.isArray(value) ? value.filter(isObject) : []);

/** No schema vouches for these fields, so whatever is not of the expected type is dropped. */
function keepText<T>(holder: Record<string, unknown>, ...names: string[]): T {
  for (const name of names) if (name in holder && typeof holder[name] !== 'string') delete holder[name];
  return holder as T;
}

export function trimCustom(raw: RawObject): { spec?: CustomSpec; status?: CustomStatus } {
  const spec = isObject(raw.spec) ? (pick(raw.spec, SPEC) as CustomSpec) : undefined;
  if (!isObject(raw.status)) return { spec };
  const { conditions, parents, ...rest } = pick(raw.status, STATUS) as Record<string, unknown>;
  const status = keepText<CustomStatus>(rest, 'phase', 'state', 'message', 'reason');
  const all = [conditions, ...listOf(parents).map((parent) => parent.conditions)]
    .flatMap(listOf)
    .map((condition) => keepText<Condition>(condition, 'type', 'status', 'reason', 'message', 'lastTransitionTime'))
    .filter(({ type }) => type);
  if (all.length > 0) status.conditions = all;
  return { spec, status };
}

export const SECRET_MAKERS: readonly Kind[] = [
  { group: 'external-secrets.io', kind: 'ExternalSecret' },
  { group: 'cert-manager.io', kind: 'Certificate' },
  { group: 'bitnami.com', kind: 'SealedSecret' },
];

export function secretMadeBy({ context, group, kind, namespace, name, spec }: CustomObject): Ref | undefined {
  if (!SECRET_MAKERS.some((maker) => maker.kind === kind && maker.group === group)) return undefined;
  return { ...SECRET, context, namespace, name: spec.secretName ?? spec.target?.name ?? name };
}

/** The issuer or secret store that an object can't do without. */
export function providerOf({ context, group, namespace, spec }: CustomObject): Ref | undefined {
  const reference = spec.issuerRef ?? spec.secretStoreRef;
  if (!reference?.name) return undefined;
  const kind = reference.kind || (spec.issuerRef ? 'Issuer' : 'SecretStore');
  return {
    context,
    group: reference.group || (spec.issuerRef ? 'cert-manager.io' : group),
    kind,
    namespace: kind.includes('Cluster') ? undefined : namespace,
    name: reference.name,
  };
}
