// Argo CD's operations, through the Kubernetes API: sync, terminate and refresh.
import { fetchedRevisionsOf, isFinalPhase, REFRESH_ANNOTATION, sourceIdOf, whole } from '../../model/argo/actions.ts';
import { type Application, applicationDestination, applicationOrigins } from '../../model/argo/application.ts';
import { counted, shortRevision } from '../../model/format.ts';
import { describe, type RawObject, type Ref } from '../../model/resource.ts';
import { follow, quote } from './follow.ts';
import { Failure, FIELD_MANAGER, type Plan, type Run, type Seen } from './run.ts';

const MAX_NAMED_OBJECTS = 10;
const NO_ANSWER = 'Waiting for Argo CD to answer';

export async function planSync(run: Run, ref: Ref, prune: boolean): Promise<Plan> {
  const [seen, username] = await Promise.all([run.read<Application>(ref), usernameOf(run)]);
  assertIdle(seen);
  // Pinned, so that what is synced is what was confirmed, whatever is pushed meanwhile.
  const pinned = fetchedRevisionsOf(seen.raw);
  const revisions = pinned.revisions ?? [pinned.revision];
  const origins = applicationOrigins(seen.resource).map(({ url, chart, follows }, index) => {
    const revision = revisions[index];
    const name = revision && revision !== follows ? `${shortRevision(revision)} (${follows})` : follows;
    return `Revision ${shortRevision(name ?? '')} of ${chart ?? url}`;
  });
  const destination = applicationDestination(seen.resource);
  const notes = [
    origins.join('\n'),
    revisions[0] && 'That is what Argo CD last fetched. For anything newer, refresh first.',
    destination && `It deploys to another cluster, ${destination.label}.`,
    prune ? pruningOf(seen.raw) : 'Nothing is pruned.',
  ];
  return {
    confirmation: { action: prune ? 'Sync and prune' : 'Sync', notes },
    async carryOut(run) {
      const { resource } = await run.patch(seen, (current) => {
        assertIdle(current);
        const { spec } = whole(current.raw);
        if (sourceIdOf(spec) !== sourceIdOf(whole(seen.raw).spec))
          throw new Error('Its source has changed meanwhile. Sync again to see the new revision.');
        // The controller takes these from the operation alone.
        const { syncOptions, retry } = spec.syncPolicy ?? {};
        const sync = { ...pinned, prune: prune || undefined, syncOptions };
        return { operation: { initiatedBy: { username }, sync, retry }, status: { operationState: null } };
      });
      return await followSync(run, resource);
    },
  };
}

function assertIdle({ raw, resource }: Seen<Application>): void {
  if (resource.deletionTimestamp) throw new Error('It is being deleted.');
  if (whole(raw).operation) throw new Error('Another sync is under way. Wait for it, or use Terminate Sync.');
}

/** For Argo CD's history. Servers before Kubernetes 1.28 don't say who we are. */
async function usernameOf({ parts, signal }: Run): Promise<string> {
  const path = '/apis/authentication.k8s.io/v1/selfsubjectreviews';
  const review = await parts.cluster.client
    .request<{ status?: { userInfo?: { username?: string } } }>({ path, method: 'POST', body: {}, signal })
    .catch(() => undefined);
  return review?.status?.userInfo?.username ?? FIELD_MANAGER;
}

function pruningOf(raw: RawObject): string {
  const doomed = whole(raw).status?.resources?.filter(({ requiresPruning }) => requiresPruning) ?? [];
  if (doomed.length === 0) return 'Objects that are no longer in Git are deleted. Argo CD lists none just now.';
  const more = doomed.length > MAX_NAMED_OBJECTS ? ` and ${doomed.length - MAX_NAMED_OBJECTS} more` : '';
  const names = doomed.slice(0, MAX_NAMED_OBJECTS).map(describe).join(', ');
  return `This deletes ${counted(doomed.length, 'object')} no longer in Git: ${names}${more}.`;
}

function followSync(run: Run, application: Application): Promise<string> {
  return follow(run, application, ({ raw, resource }) => {
    const { phase, message, finishedAt, syncResult } = resource.status.operationState ?? {};
    if (whole(raw).operation || !isFinalPhase(phase))
      return { awaiting: quote(phase === 'Running' && finishedAt ? 'Waiting to retry' : phase, message) || NO_ANSWER };
    if (phase !== 'Succeeded') throw new Failure(quote(phase === 'Error' && phase, message) || 'Failed', resource);
    const kept = syncResult?.resources?.filter(({ status }) => status === 'PruneSkipped').length;
    const revisions = (syncResult?.revisions ?? [syncResult?.revision ?? '']).map(shortRevision).join(', ');
    const notes = [revisions && `Revision ${revisions}`, kept && `${counted(kept, 'object')} left unpruned`];
    return { done: notes.filter(Boolean).join(', ') };
  });
}

export async function planTermination(run: Run, ref: Ref): Promise<Plan> {
  const seen = await run.read<Application>(ref);
  const { startedAt, message } = seen.resource.status.operationState ?? {};
  const isSameSync = ({ resource }: Seen<Application>) => resource.status.operationState?.startedAt === startedAt;
  const isRunning = ({ raw, resource: { status } }: Seen<Application>) =>
    !!whole(raw).operation && !!status.operationState && !isFinalPhase(status.operationState.phase);
  if (!isRunning(seen))
    throw new Error(whole(seen.raw).operation ? 'Argo CD has not started the sync yet.' : 'No sync is under way.');
  const notes = [
    message && `It is at: ${quote(message)}`,
    'Running hooks are deleted. What has been applied stays, so the Application may be left half synced.',
  ];
  return {
    confirmation: { action: 'Terminate the sync of', notes },
    async carryOut(run) {
      const { resource } = await run.patch(seen, (current) => {
        if (!isRunning(current) || !isSameSync(current)) throw new Error('That sync has ended meanwhile.');
        return { status: { operationState: { phase: 'Terminating' } } };
      });
      return await follow(run, resource, (current) => {
        const { phase } = current.resource.status.operationState ?? {};
        if (!isSameSync(current)) return { done: 'Another sync has started since' };
        if (!isFinalPhase(phase)) return { awaiting: NO_ANSWER };
        return { done: phase === 'Succeeded' ? 'It had already succeeded' : '' };
      });
    },
  };
}

export async function planRefresh(run: Run, ref: Ref, hard: boolean): Promise<Plan> {
  const seen = await run.read<Application>(ref);
  return {
    async carryOut(run) {
      const written = await run.patch(seen, ({ resource }) => {
        const isHard = hard || resource.annotations[REFRESH_ANNOTATION] === 'hard';
        return { metadata: { annotations: { [REFRESH_ANNOTATION]: isHard ? 'hard' : 'normal' } } };
      });
      return await follow(run, written.resource, ({ resource }) => {
        if (REFRESH_ANNOTATION in resource.annotations) return { awaiting: NO_ANSWER };
        const { conditions, sync, health } = resource.status;
        const error = conditions?.find(({ type }) => /^(Comparison|InvalidSpec|Unknown)Error$/.test(type));
        if (error) throw new Failure(quote(error.type, error.message), resource);
        return { done: `It is ${sync?.status ?? 'Unknown'} and ${health?.status ?? 'Unknown'}` };
      });
    },
  };
}
