// What acting on an Application reads of it, beyond what the model keeps.
import type { RawObject } from '../resource.ts';

export const REFRESH_ANNOTATION = 'argocd.argoproj.io/refresh';

interface Source {
  repoURL?: string;
  path?: string;
  chart?: string;
  targetRevision?: string;
}

interface Sources {
  source?: Source;
  sources?: Source[];
}

interface WholeApplication extends RawObject {
  operation?: object;
  spec: Sources & { sourceHydrator?: object; syncPolicy?: { syncOptions?: string[]; retry?: object } };
  status?: {
    sync?: { revision?: string; revisions?: string[]; comparedTo?: Sources };
    resources?: { kind: string; namespace?: string; name: string; requiresPruning?: boolean }[];
  };
}

export const whole = (raw: RawObject) => raw as WholeApplication;

const sourcesIn = ({ source, sources }: Sources): Source[] => (sources?.length ? sources : source ? [source] : []);

/** Equal for holders of the same repositories, paths and revisions. */
export const sourceIdOf = (holder: Sources): string =>
  JSON.stringify(sourcesIn(holder).map((it) => [it.repoURL, it.path || '', it.chart || '', it.targetRevision || '']));

/** An Application has no observed generation, but its status names the sources that it was worked out from. */
export function isComparisonBehind(raw: RawObject): boolean {
  const { spec, status } = whole(raw);
  const compared = status?.sync?.comparedTo;
  return !!compared && !spec.sourceHydrator && sourceIdOf(compared) !== sourceIdOf(spec);
}

/** The revisions that Argo CD last fetched, as a sync operation names them. Empty if they aren't known. */
export function fetchedRevisionsOf(raw: RawObject): { revision?: string; revisions?: string[] } {
  const { spec, status } = whole(raw);
  const { revision, revisions } = status?.sync ?? {};
  if (isComparisonBehind(raw)) return {};
  if (spec.sourceHydrator || !spec.sources?.length) return revision ? { revision } : {};
  return revisions?.length === spec.sources.length ? { revisions } : {};
}

export const isFinalPhase = (phase: string | undefined): boolean =>
  ['Succeeded', 'Failed', 'Error'].includes(phase ?? '');
