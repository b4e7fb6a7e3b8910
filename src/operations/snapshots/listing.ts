// The model has only trimmed objects, so a snapshot lists them again, whole.
import pLimit from 'p-limit';
import type { LiveCluster } from '../../cluster/live-cluster.ts';
import type { KindRecord } from '../../cluster/snapshot/format.ts';
import type { ResourceType } from '../../kube/api.ts';
import { isForbidden, isNotFound } from '../../kube/errors.ts';
import { eventNamespaceOf } from '../../model/events.ts';
import { ADAPTERS } from '../../model/gitops.ts';
import { BUILT_IN_KINDS, EVENT, isUnjudged } from '../../model/kinds.ts';
import { isKind, type Kind, kindId, type RawObject, type Ref } from '../../model/resource.ts';

const PARALLEL_LISTS = 8;
const EVERYWHERE = [undefined];

export interface Listing {
  cluster: LiveCluster;
  /** Without it, all that the model has. */
  selection?: Ref[];
  signal: AbortSignal;
  onObjects: (objects: RawObject[]) => Promise<void>;
}

/** Lists each kind that is watched, and events. Returns how much of each kind that gave. */
export async function listAll(listing: Listing): Promise<KindRecord[]> {
  const { cluster, selection = [] } = listing;
  const limit = pLimit(PARALLEL_LISTS);
  const isWatched = (type: Kind) => isKind(type, EVENT) || ['loaded', 'forbidden'].includes(cluster.coverage(type));
  const types = (cluster.kinds() ?? []).filter((type) => !isUnjudged(type) && isWatched(type));
  const records = types.map(async (type): Promise<KindRecord> => {
    const { group, kind, plural, namespaced } = type;
    const asked = namespacesFor(listing, type);
    const answers = await Promise.all(asked.map((namespace) => limit(() => list(listing, type, namespace))));
    const namespaces = asked.filter((_, index) => answers[index] === 'loaded');
    const coverage = namespaces.length > 0 ? 'loaded' : (answers[0] ?? 'unknown');
    return { group, kind, plural, namespaced, coverage, ...(namespaces[0] && { namespaces: namespaces as string[] }) };
  });
  const expected = new Map(
    [...ADAPTERS, ...selection].map(({ group, kind }) => [kindId({ group, kind }), { group, kind }]),
  );
  const uninstalled = [...expected.values()]
    .filter((kind) => cluster.coverage(kind) === 'not-installed')
    .map((kind): KindRecord => ({ ...kind, namespaced: true, coverage: 'not-installed' }));
  return [...(await Promise.all(records)), ...uninstalled];
}

function namespacesFor({ cluster, selection }: Listing, type: ResourceType): (string | undefined)[] {
  const distinct = (namespaces: (string | undefined)[]) => [...new Set(namespaces)].sort();
  if (isKind(type, EVENT) && selection) return distinct(selection.map(eventNamespaceOf));
  if (selection) {
    // That a workload has no pods is worth knowing too.
    const isBuiltIn = BUILT_IN_KINDS.some((kind) => kind.is(type));
    const refs = selection.filter((ref) => isKind(ref, type) || (isBuiltIn && ref.namespace));
    return distinct(refs.map(({ namespace }) => (type.namespaced ? namespace : undefined)));
  }
  const confined = type.namespaced && cluster.confinedTo();
  if (!confined) return EVERYWHERE;
  return distinct([...confined, ...cluster.model.ofKind(cluster.name, type).map(({ namespace }) => namespace)]);
}

/** Through a watch, which pages and parses in small batches. It ends with its list. */
async function list(
  { cluster, signal, onObjects }: Listing,
  type: ResourceType,
  namespace: string | undefined,
): Promise<KindRecord['coverage']> {
  signal.throwIfAborted();
  const { promise, resolve, reject } = Promise.withResolvers<KindRecord['coverage']>();
  const done = new AbortController();
  let handled = Promise.resolve();
  signal.addEventListener('abort', () => reject(signal.reason), { signal: done.signal });
  cluster.client.watch<RawObject>({
    type,
    namespace,
    signal: AbortSignal.any([signal, done.signal]),
    onListStart() {},
    onDeleted() {},
    onObjects: (objects) => void (handled = handled.then(() => onObjects(objects)).catch(reject)),
    onListEnd: () => void handled.then(() => resolve('loaded')),
    onTrouble(error) {
      if (isForbidden(error)) resolve('forbidden');
      else if (isNotFound(error)) resolve('not-installed');
      else if (error) reject(error);
    },
  });
  return await promise.finally(() => done.abort());
}
