import type { ApiRequest, Discovery, ResourceType } from './api.ts';
import { ApiError, isUnauthorized } from './errors.ts';

type Request = <T>(request: ApiRequest) => Promise<T>;

interface AggregatedGroup {
  metadata?: { name?: string };
  /** The preferred one first. */
  versions?: {
    version: string;
    freshness?: string;
    resources?: { resource: string; responseKind?: { kind?: string }; scope: string; verbs?: string[] }[];
  }[];
}

interface Root {
  items?: AggregatedGroup[];
  /** Before 1.27, `/api` has `versions` and `/apis` has `groups`. */
  versions?: string[];
  groups?: { name: string; versions: { version: string }[]; preferredVersion?: { version: string } }[];
}

interface ResourceList {
  resources?: { name: string; kind: string; namespaced: boolean; verbs?: string[] }[];
}

/** Without `types` if the server can't describe it. */
interface GroupVersion {
  group: string;
  types?: ResourceType[];
}

const ACCEPT = ['v2', 'v2beta1']
  .map((version) => `application/json;g=apidiscovery.k8s.io;v=${version};as=APIGroupDiscoveryList`)
  .concat('application/json')
  .join(',');
const LEGACY_CONCURRENCY = 20;

export async function discover(request: Request, signal: AbortSignal | undefined, groupMs: number): Promise<Discovery> {
  const roots = await Promise.all(
    ['/api', '/apis'].map(async (path) => {
      const root = await request<Root | undefined>({ path, accept: ACCEPT, signal });
      return root?.items ? root.items.flatMap(fromAggregated) : askEachGroup(root ?? {}, request, signal, groupMs);
    }),
  );
  const groupVersions = roots.flat();
  // A kind may be missing from its group's preferred version, so each takes the first version that serves it.
  const byKind = Map.groupBy(
    groupVersions.flatMap(({ types }) => types ?? []),
    ({ group, plural }) => `${plural}.${group}`,
  );
  return {
    types: [...byKind.values()].flatMap((versions) => versions.slice(0, 1)),
    brokenGroups: [...new Set(groupVersions.filter(({ types }) => !types).map(({ group }) => group))],
  };
}

function fromAggregated({ metadata, versions }: AggregatedGroup): GroupVersion[] {
  const group = metadata?.name ?? '';
  return (versions ?? []).map(({ version, freshness, resources }) => {
    if (freshness === 'Stale') return { group };
    const types = (resources ?? []).flatMap(({ resource: plural, responseKind, scope, verbs }) => {
      const kind = responseKind?.kind;
      return kind ? { group, version, kind, plural, namespaced: scope === 'Namespaced', verbs: verbs ?? [] } : [];
    });
    return { group, types };
  });
}

async function askEachGroup(root: Root, request: Request, signal: AbortSignal | undefined, groupMs: number) {
  const { default: pLimit } = await import('p-limit');
  const core = (root.versions ?? []).map((version) => ({ group: '', version }));
  const named = (root.groups ?? []).flatMap(({ name, versions, preferredVersion }) => {
    const preferredFirst = [preferredVersion ?? [], versions].flat().map(({ version }) => version);
    return [...new Set(preferredFirst)].map((version) => ({ group: name, version }));
  });
  return pLimit(LEGACY_CONCURRENCY).map([...core, ...named], async ({ group, version }): Promise<GroupVersion> => {
    const deadline = AbortSignal.timeout(groupMs);
    try {
      const { resources } = await request<ResourceList>({
        path: group ? `/apis/${group}/${version}` : `/api/${version}`,
        signal: group ? AbortSignal.any(signal ? [signal, deadline] : [deadline]) : signal,
      });
      const types = (resources ?? [])
        .filter(({ name }) => !name.includes('/'))
        .map(({ name, kind, namespaced, verbs }) => ({
          group,
          version,
          kind,
          plural: name,
          namespaced,
          verbs: verbs ?? [],
        }));
      return { group, types };
    } catch (error) {
      const isGroupsFault = error === deadline.reason || (error instanceof ApiError && !isUnauthorized(error));
      if (group && isGroupsFault) return { group };
      throw error;
    }
  });
}
