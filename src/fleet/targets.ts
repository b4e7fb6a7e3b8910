// Turns the plain targets of key bindings and other extensions into refs.
import type { Cluster, ServedKind } from '../cluster/cluster.ts';
import { isNotFound, messageOf } from '../kube/errors.ts';
import { ROLLOUT } from '../model/argo/rollout.ts';
import { ADAPTERS } from '../model/gitops.ts';
import { BUILT_IN_KINDS } from '../model/kinds.ts';
import type { Model } from '../model/model.ts';
import { caughtUp, until } from '../model/reactive.ts';
import { describe, isKind, keyOf, type Ref, refOf } from '../model/resource.ts';
import type { Fleet } from './fleet.ts';
import { hasLoadedOrFailed } from './report.ts';

const KNOWN_KINDS = [...BUILT_IN_KINDS, ...ADAPTERS, ROLLOUT];
/** How long an object that the server has may take to reach us through its watch. */
const WATCH_LAG_MS = 3000;

/** Waits until the context has loaded. `namePrefix` stands in for a missing `name`. */
export async function resolveTarget(fleet: Fleet, target: Record<string, unknown>): Promise<Ref> {
  const text = (field: string): string | undefined => {
    const value = target[field] ?? undefined;
    if (value === undefined || typeof value === 'string') return value;
    throw new Error(`The target's "${field}" must be a string, not ${JSON.stringify(value)}.`);
  };
  const [kind, name, namespace] = [text('kind'), text('name') ?? text('namePrefix'), text('namespace')];
  if (!kind || !name)
    throw new Error('A target needs a "kind" and a "name": { context?, group?, kind, namespace?, name }.');
  const invalid = [name, namespace].find((part) => part && /^\.\.?$|[/%]/.test(part));
  if (invalid) throw new Error(`"${invalid}" can't be the name of a Kubernetes object or namespace.`);

  const cluster = fleet.get(text('context'));
  await whenLoaded(fleet, cluster.name);
  const { group, kind: servedKind, namespaced } = servedKindOf(cluster, kind, text('group'));
  return refOf({
    context: cluster.name,
    group,
    kind: servedKind,
    name,
    namespace: namespaced ? namespace || cluster.defaultNamespace : undefined,
  });
}

export async function whenLoaded(fleet: Fleet, context: string): Promise<void> {
  await until(() => hasLoadedOrFailed(fleet.get(context)));
}

function servedKindOf(cluster: Cluster, kind: string, group: string | undefined): ServedKind {
  const kinds = cluster.kinds();
  if (!kinds)
    throw new Error(
      `Can't reach ${cluster.name}: ${cluster.status().error ?? 'it has not said which kinds it serves.'}`,
    );
  const named = kinds.filter(
    (served) =>
      [served.kind.toLowerCase(), served.plural].includes(kind.toLowerCase()) &&
      (group ?? served.group) === served.group,
  );
  const [only, other] = named;
  const served = other
    ? named.find((one) => one.group === '' || KNOWN_KINDS.some((known) => isKind(one, known)))
    : only;
  if (served) return served;
  if (other)
    throw new Error(
      `${cluster.name} has several kinds named ${kind}. Give one of these as "group": ${named.map((one) => one.group).join(', ')}.`,
    );
  throw new Error(`${cluster.name} has no kind ${kind}${group ? ` in group ${group}` : ''}.`);
}

/** Throws unless the object exists. One that was made a moment ago is waited for. */
export async function locate({ fleet, model }: { fleet: Fleet; model: Model }, ref: Ref): Promise<void> {
  if (model.get(ref) || model.findRefs('owner', keyOf(ref)).length > 0) return;
  await fleet
    .get(ref.context)
    .read(ref)
    .catch((error: unknown) => {
      const reason = isNotFound(error) ? 'does not exist' : "can't be read";
      throw new Error(
        `${describe(ref)} ${reason} in ${ref.context}${isNotFound(error) ? '.' : `: ${messageOf(error)}`}`,
        { cause: error },
      );
    });
  const hasArrived = () => !!model.need(ref) || !['loading', 'loaded'].includes(model.coverage(ref));
  await Promise.allSettled([until(hasArrived, AbortSignal.timeout(WATCH_LAG_MS))]);
  await caughtUp();
}
