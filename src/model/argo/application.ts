import type { Destination, Member, Origin } from '../gitops.ts';
import type { Health } from '../health/health.ts';
import { conditions, defineKind, type ResourceOf } from '../kinds.ts';
import { fields } from '../shape.ts';

interface Source {
  repoURL?: string;
  path?: string;
  chart?: string;
  targetRevision?: string;
  ref?: string;
}

interface Identity {
  group?: string;
  kind: string;
  namespace?: string;
  name: string;
}

interface Revisions {
  revision?: string;
  revisions?: string[];
}

interface RawApplication {
  spec?: {
    project?: string;
    source?: Source;
    sources?: Source[];
    sourceHydrator?: { drySource?: Source };
    destination?: { server?: string; name?: string; namespace?: string };
    syncPolicy?: { automated?: { enabled?: boolean; prune?: boolean; selfHeal?: boolean } };
  };
  status?: {
    controllerNamespace?: string;
    health?: { status?: string; message?: string; lastTransitionTime?: string };
    sync?: Revisions & { status?: string };
    resources?: (Identity & { status?: string; hook?: boolean; health?: { status?: string; message?: string } })[];
    history?: Revisions[];
    operationState?: {
      phase?: string;
      message?: string;
      startedAt?: string;
      finishedAt?: string;
      retryCount?: number;
      syncResult?: Revisions & {
        resources?: (Identity & { status?: string; message?: string; hookType?: string; hookPhase?: string })[];
      };
    };
  };
}

const source = {
  ...fields('repoURL', 'path', 'chart', 'targetRevision', 'ref', 'kustomize', 'directory', 'plugin'),
  helm: fields('valueFiles'),
};
const identity = fields('group', 'kind', 'namespace', 'name');
const revisions = fields('revision', 'revisions');

export const APPLICATION = defineKind<RawApplication>('argoproj.io', 'Application')(
  { ...fields('project', 'destination', 'syncPolicy'), source, sources: source, sourceHydrator: { drySource: source } },
  {
    conditions,
    ...fields('controllerNamespace', 'health'),
    sync: { ...revisions, status: true },
    resources: { ...identity, ...fields('status', 'hook', 'health') },
    history: revisions,
    operationState: {
      ...fields('phase', 'message', 'startedAt', 'finishedAt', 'retryCount'),
      syncResult: { ...revisions, resources: { ...identity, ...fields('status', 'message', 'hookType', 'hookPhase') } },
    },
  },
);

export type Application = ResourceOf<typeof APPLICATION>;

/** Before Argo CD 3.1, pausing removes `automated` and keeps it in this annotation. */
export const SAVED_AUTO_SYNC = 'syncsleuth/paused-auto-sync';

export const isAutoSyncPaused = ({ spec, annotations }: Application): boolean =>
  spec.syncPolicy?.automated ? spec.syncPolicy.automated.enabled === false : SAVED_AUTO_SYNC in annotations;

export const isSyncing = ({ status }: Application): boolean =>
  status.operationState?.phase === 'Running' || status.operationState?.phase === 'Terminating';

/** The hooks and objects that the last sync failed on. */
export const failedResultsOf = ({ status }: Application) =>
  status.operationState?.syncResult?.resources?.filter(
    ({ status, hookPhase }) => status === 'SyncFailed' || hookPhase === 'Failed' || hookPhase === 'Error',
  ) ?? [];

/** The last sync failed and that still matters, or the running one is retrying after a failure. */
export function hasSyncFailed(application: Application): boolean {
  const { operationState: { phase, retryCount, syncResult } = {}, sync } = application.status;
  if (phase === 'Running') return !!retryCount;
  if (phase !== 'Failed' && phase !== 'Error') return false;
  if (sync?.status !== 'Synced') return true;
  // The last operation stays for good. With nothing left to sync, only a hook that failed on this revision counts.
  const isSameRevision =
    String(syncResult?.revisions ?? syncResult?.revision) === String(sync.revisions ?? sync.revision);
  return isSameRevision && failedResultsOf(application).some(({ hookType }) => hookType);
}

export function applicationHealth(application: Application): Health {
  const { conditions, health, sync, operationState } = application.status;
  const notes = [sync?.status === 'OutOfSync' && 'OutOfSync', isAutoSyncPaused(application) && 'auto-sync paused'];
  const verdict = (state: Health['state'], word: string, message?: string): Health => ({
    state,
    summary: [word, ...notes].filter(Boolean).join(', '),
    message,
  });

  const error = conditions?.find(({ type }) => type.endsWith('Error'));
  if (error) return verdict('failing', error.type, error.message);
  if (hasSyncFailed(application)) return verdict('failing', 'sync failed', operationState?.message);
  if (isSyncing(application)) return verdict('progressing', 'syncing', operationState?.message);
  switch (health?.status) {
    case 'Healthy':
      return verdict('healthy', '');
    case 'Degraded':
      return verdict('failing', 'Degraded', health.message);
    case 'Suspended':
      return verdict('suspended', 'Suspended');
    case 'Progressing':
    case 'Missing':
      return verdict('progressing', health.status, health.message);
    default:
      return verdict('unknown', health?.status ?? 'no status yet');
  }
}

export function applicationMembers({ status }: Application): Member[] {
  const hooks = status.operationState?.syncResult?.resources?.filter(({ hookType }) => hookType) ?? [];
  return [...(status.resources ?? []), ...hooks].map(({ group = '', kind, namespace, name, status: sync }) => ({
    group,
    kind,
    namespace: namespace || undefined,
    name,
    note: sync === 'OutOfSync' ? sync : undefined,
  }));
}

export function applicationDestination({ spec }: Application): Destination | undefined {
  const { server, name } = spec.destination ?? {};
  const label = server?.replace(/\/$/, '') || name;
  const isLocal =
    !label || label === 'in-cluster' || /^https:\/\/kubernetes\.default\.svc(\.cluster\.local)?(:443)?$/.test(label);
  return isLocal ? undefined : { label, server, name };
}

export function applicationOrigins({ spec, status }: Application): Origin[] {
  const drySource = spec.sourceHydrator?.drySource;
  const sources = drySource ? [drySource] : spec.sources?.length ? spec.sources : spec.source ? [spec.source] : [];
  return sources.map(({ repoURL = '', path, chart, targetRevision }, index) => {
    const revisionIn = (holder: Revisions | undefined) => holder?.revisions?.[index] ?? holder?.revision;
    const fetched = revisionIn(status.sync);
    const history = status.history?.map(revisionIn) ?? [];
    // A commit that changes nothing here is Synced without ever entering the history.
    const applied = status.sync?.status === 'Synced' ? fetched : history.at(-1);
    return {
      type: chart ? 'helm' : repoURL.startsWith('oci://') ? 'oci' : 'git',
      url: repoURL,
      path,
      chart,
      follows: targetRevision || 'HEAD',
      fetched,
      attempted: revisionIn(status.operationState?.syncResult),
      applied,
      previous: history.findLast((revision) => revision !== history.at(-1)),
    };
  });
}
