import {
  type Application,
  applicationOrigins,
  failedResultsOf,
  hasSyncFailed,
  isSyncing,
} from '../../model/argo/application.ts';
import { healthOf } from '../../model/health/health.ts';
import type { Model } from '../../model/model.ts';
import { memberContextOf } from '../../model/ownership.ts';
import { type Condition, type Ref, refOf, type Resource } from '../../model/resource.ts';
import { after, type Fault, GRACE_MS, sinceCreation } from '../fault.ts';
import type { Remedy } from '../finding.ts';
import type { Memory } from '../memory.ts';
import { APPLY_PATTERNS } from '../messages/apply.ts';
import { ARGO_PATTERNS } from '../messages/argo.ts';
import { BUILD_PATTERNS } from '../messages/build.ts';
import { fetchPatterns } from '../messages/fetch.ts';
import { interpret, type Meaning, MISSING_DATA, specField } from '../messages/pattern.ts';
import { listed, named, quote, titled } from '../text.ts';
import { isGone, keptFault } from './kept.ts';
import { atDestination, needMembers, remoteStep, unsettledMembersOf } from './members.ts';
import { faultFrom } from './reported.ts';

/** The others, about orphaned and excluded resources, are bookkeeping. */
export const isTellingCondition = ({ type }: Condition): boolean =>
  type.endsWith('Error') || type === 'SharedResourceWarning' || type === 'RepeatedResourceWarning';

const remedy = (title: string, command: Remedy['command'], target: Ref, options?: Remedy['options']): Remedy => ({
  title: `${title} ${target.name}`,
  command,
  target: refOf(target),
  options,
});

export function applicationFaults(model: Model, application: Application, memory: Memory): Fault[] {
  const conditions = application.status.conditions?.filter(isTellingCondition) ?? [];
  const hasError = conditions.some(({ type }) => type !== 'SyncError' && type.endsWith('Error'));
  // A sync can't succeed without manifests, and SyncError only repeats the operation's message.
  const isSyncFailing =
    hasSyncFailed(application) && !(hasError && application.status.operationState?.phase === 'Error');
  const faults = conditions
    .filter(({ type }) => type !== 'SyncError' || !isSyncFailing)
    .map((condition) => conditionFault(model, application, condition));
  if (isSyncFailing) faults.push(syncFault(model, application, memory));
  const health = healthFault(model, application);
  return health ? [...faults, health] : faults;
}

function meaningFor(model: Model, application: Application, message = ''): Meaning | undefined {
  const index = Number(/for source (\d+) of/.exec(message)?.[1] ?? 1) - 1;
  const sourcePath = application.spec.sources?.length ? ['sources', String(index)] : ['source'];
  const fetching = fetchPatterns({
    url: applicationOrigins(application)[index]?.url ?? '',
    client: {
      name: "Argo CD's repo server",
      trust: 'add it to ConfigMap argocd-tls-certs-cm',
      credentials: "the repository's Secret in Argo CD",
    },
    fields: {
      url: specField(...sourcePath, 'repoURL'),
      revision: specField(...sourcePath, 'targetRevision'),
      chart: specField(...sourcePath, 'targetRevision'),
    },
  });
  const isAboutSource = /target state|generate manifest|repositor|git client/i.test(message);
  const meaning =
    interpret([...ARGO_PATTERNS, ...BUILD_PATTERNS], message, application) ??
    atDestination(model, application, interpret(APPLY_PATTERNS, message, application)) ??
    interpret(isAboutSource ? fetching : MISSING_DATA, message, application);
  // The shared patterns name the fields of Flux's kinds.
  const last = meaning?.field?.type === 'object' ? meaning.field.path.at(-1) : undefined;
  if (!meaning || (last !== 'path' && last !== 'values')) return meaning;
  return { ...meaning, field: specField(...sourcePath, last === 'path' ? 'path' : 'helm') };
}

const HEADLINES: Record<string, string> = {
  ComparisonError: 'Manifests cannot be compared',
  InvalidSpecError: 'Invalid Application spec',
  SyncError: 'Sync failed',
  DeletionError: 'Deletion failed',
};

function conditionFault(model: Model, application: Application, { type, message = '' }: Condition): Fault {
  const isBuild = /generate manifest/.test(message);
  const fault = faultFrom(model, {
    id: `${application.key}#${type}`,
    from: application,
    message,
    meaning: meaningFor(model, application, message),
    headline: isBuild ? 'Manifests cannot be generated' : (HEADLINES[type] ?? type),
    nextStep: 'Correct what the message names.',
    amend: ({ field, nextSteps }) => ({
      field: field ?? (isBuild ? { type: 'build', message } : undefined),
      nextSteps: message.includes('(cached)')
        ? [...nextSteps, 'The error is cached: hard refresh after the fix.']
        : nextSteps,
      remedies: [
        type === 'SyncError'
          ? remedy('Sync', 'sync', application)
          : remedy('Hard refresh', 'refreshApplication', application, { hard: true }),
      ],
    }),
  });
  return type.endsWith('Warning') ? { ...fault, level: 'warning', isHarmless: true } : fault;
}

function syncFault(model: Model, application: Application, memory: Memory): Fault {
  const summary = application.status.operationState?.message;
  const results = failedResultsOf(application);
  const refused = results.find(({ status }) => status === 'SyncFailed');
  const message = refused?.message && !summary?.includes(refused.message) ? refused.message : summary;
  const remedies = [
    isSyncing(application)
      ? remedy('Terminate the sync of', 'terminateSync', application)
      : remedy('Sync', 'sync', application),
  ];
  const [failed] = results;
  const meaning = meaningFor(model, application, message);
  const evidence = [
    ...quote(application, summary),
    ...results
      .slice(0, 5)
      .flatMap((result) => quote(application, result.message && `${named(result)}: ${result.message}`)),
  ];
  const fault = faultFrom(model, {
    id: `${application.key}#SyncError`,
    from: application,
    message: !refused && failed?.message ? failed.message : message,
    meaning,
    headline: failed?.hookType
      ? `${failed.hookType} hook ${named(failed)} failed`
      : failed
        ? `Sync failed on ${named(failed)}`
        : 'Sync failed',
    nextStep: remoteStep(model, application) ?? 'Correct what the message names, then sync again.',
    amend: (description) => ({ remedies, evidence: meaning ? description.evidence : evidence }),
  });
  if (meaning || refused || !failed) return fault;

  // Everything was applied, and a hook or an object of an earlier wave then failed.
  const context = memberContextOf(model, application);
  const waitsOn =
    context === undefined ? [] : results.map(({ group = '', ...rest }) => refOf({ ...rest, group, context }));
  for (const ref of waitsOn) model.needKind(ref);
  const symptom = { ...fault, isSymptom: true, waitsOn, aside: { evidence, remedies } };
  const remains = memory.of(application);
  const isOfThisSync = remains && remains.endedAt >= (application.status.operationState?.startedAt ?? '');
  return isOfThisSync && isGone(model, remains.pod) ? keptFault(model, application, remains, symptom) : symptom;
}

/** From Argo CD 3.0 an Application does not say which of its objects is unwell, so they are read and judged. */
function healthFault(model: Model, application: Application): Fault | undefined {
  const { health = {}, operationState, resources = [] } = application.status;
  const isDegraded = health.status === 'Degraded';
  const isWaiting =
    isSyncing(application) && !hasSyncFailed(application) && !/sync window/.test(operationState?.message ?? '');
  if (!isDegraded && !isWaiting && health.status !== 'Progressing') return undefined;
  const since = (isWaiting ? operationState?.startedAt : health.lastTransitionTime) ?? operationState?.finishedAt;
  if (isDegraded || model.isOlderThan(application.context, since, GRACE_MS.podStart)) needMembers(model, application);
  const unwell = resources.filter((resource) => resource.health?.status === health.status);
  const said = isWaiting ? operationState?.message : health.message;
  return {
    id: `${application.key}#health`,
    level: isDegraded
      ? 'error'
      : since
        ? after(model, application, sinceCreation(application, since), GRACE_MS.verySlow, 'warning')
        : 'early',
    isSymptom: true,
    waitsOnMembers: true,
    aside: isWaiting
      ? {
          evidence: quote(application, said),
          remedies: [remedy('Terminate the sync of', 'terminateSync', application)],
        }
      : undefined,
    describe: () => ({
      title: isDegraded
        ? titled(
            `${listed(unwell.map(named), 2) || named(application)} is Degraded`,
            unwell[0]?.health?.message ?? said,
          )
        : titled(
            isWaiting
              ? 'Sync does not finish'
              : `${listed(unwell.map(named), 2) || named(application)} is still Progressing`,
            said,
          ),
      cause: application,
      evidence: [
        ...quote(application, said ?? `Health: ${health.status}`),
        ...unwell
          .slice(0, 5)
          .flatMap((one) => quote(application, `${named(one)}: ${one.health?.message ?? health.status}`)),
        ...unsettledMembersOf(model, application),
      ],
      nextSteps: [
        remoteStep(model, application) ??
          "None of its objects that can be read gives a reason. Argo CD's own health check for one of their kinds may be stricter.",
      ],
      remedies: [
        isWaiting
          ? remedy('Terminate the sync of', 'terminateSync', application)
          : remedy('Refresh', 'refreshApplication', application),
      ],
    }),
  };
}

export function applicationSetFaults(model: Model, set: Resource): Fault[] {
  const { state, summary, message } = healthOf(model, set);
  if (state !== 'failing') return [];
  return [
    faultFrom(model, {
      id: `${set.key}#generate`,
      from: set,
      message: message ?? summary,
      meaning: interpret(MISSING_DATA, message, set),
      headline: `${named(set)} cannot generate its Applications`,
      nextStep: 'Correct its generators or its template. The Applications that it made before stay as they are.',
      amend: () => ({ field: specField(/template|render|validation/i.test(summary) ? 'template' : 'generators') }),
    }),
  ];
}
