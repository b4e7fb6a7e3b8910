// From Argo CD 3.0 an Application does not say which of its objects is unwell, so they are read and judged.
import { type Application, hasSyncFailed, isSyncing } from '../../../model/argo/application.ts';
import type { Model } from '../../../model/model.ts';
import { after, type Description, type Fault, GRACE_MS, type Level, sinceCreation } from '../../fault.ts';
import { listed, named, quote, titled } from '../../text.ts';
import { MAX_QUOTED_MEMBERS, needMembers, remoteStep, unsettledMembersOf } from '../members.ts';
import { refresh, terminateSync } from './remedies.ts';

/** It is Degraded, or it is Progressing or syncing and may be doing so for too long. */
export function healthFaults(model: Model, application: Application): Fault[] {
  const { health = {}, operationState: operation } = application.status;
  const isDegraded = health.status === 'Degraded';
  const isWaiting =
    isSyncing(application) && !hasSyncFailed(application) && !operation?.message?.includes('sync window');
  if (!isDegraded && !isWaiting && health.status !== 'Progressing') return [];

  const since = (isWaiting ? operation?.startedAt : health.lastTransitionTime) ?? operation?.finishedAt;
  if (isDegraded || model.isOlderThan(application.context, since, GRACE_MS.podStart)) needMembers(model, application);
  let level: Level = isDegraded ? 'error' : 'early';
  if (!isDegraded && since)
    level = after(model, application, sinceCreation(application, since), GRACE_MS.verySlow, 'warning');
  const waiting = { evidence: quote(application, operation?.message), remedies: [terminateSync(application)] };
  return [
    {
      id: `${application.key}#health`,
      level,
      isSymptom: true,
      waitsOnMembers: true,
      aside: isWaiting ? waiting : undefined,
      describe() {
        const description = describeHealth(model, application);
        if (!isWaiting || isDegraded) return description;
        const title = titled('Sync does not finish', operation?.message);
        return { ...description, ...waiting, title, evidence: [...waiting.evidence, ...description.evidence] };
      },
    },
  ];
}

function describeHealth(model: Model, application: Application): Description {
  const { health: { status, message } = {}, resources = [] } = application.status;
  const unwell = status === 'Healthy' ? [] : resources.filter(({ health }) => health?.status === status);
  const subject = listed(unwell.map(named), 2) || named(application);
  return {
    title: titled(
      `${subject} is ${status === 'Degraded' ? '' : 'still '}${status}`,
      unwell[0]?.health?.message ?? message,
    ),
    cause: application,
    evidence: [
      ...quote(application, message ?? `Health: ${status ?? 'Unknown'}`),
      ...unwell
        .slice(0, MAX_QUOTED_MEMBERS)
        .flatMap((one) => quote(application, `${named(one)}: ${one.health?.message ?? status}`)),
      ...unsettledMembersOf(model, application),
    ],
    nextSteps: [
      remoteStep(model, application) ??
        "None of its objects that can be read gives a reason. Argo CD's own health check for one of their kinds may be stricter.",
    ],
    remedies: [refresh(application)],
  };
}
