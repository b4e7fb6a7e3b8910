import { type Application, hasSyncFailed } from '../../../model/argo/application.ts';
import { healthOf } from '../../../model/health/health.ts';
import type { Model } from '../../../model/model.ts';
import type { Condition, Resource } from '../../../model/resource.ts';
import { type Fault, GRACE_MS } from '../../fault.ts';
import type { Memory } from '../../memory.ts';
import { interpret, MISSING_DATA, specField } from '../../messages/pattern.ts';
import { named, quote } from '../../text.ts';
import { needMembers } from '../members.ts';
import { faultFrom } from '../reported.ts';
import { healthFaults } from './health.ts';
import { meaningFor } from './meaning.ts';
import { hardRefresh, sync } from './remedies.ts';
import { syncFault } from './sync.ts';

/** The others, about orphaned and excluded resources, are bookkeeping. */
export const isTellingCondition = ({ type }: Condition): boolean =>
  type.endsWith('Error') || type === 'SharedResourceWarning' || type === 'RepeatedResourceWarning';

export function applicationFaults(model: Model, application: Application, memory: Memory): Fault[] {
  if (isUnseen(application)) return unseenFaults(model, application);
  const conditions = application.status.conditions?.filter(isTellingCondition) ?? [];
  // What can't be loaded can't be compared either, and Argo CD then sets several conditions for one error.
  const errors = conditions.filter(({ type }) => /^(InvalidSpec|Comparison|Unknown)Error$/.test(type));
  const error = errors.find(({ message }) => meaningFor(model, application, message)) ?? errors[0];
  // A sync can't succeed without manifests, and SyncError only repeats the operation's message.
  const isSyncFailing = hasSyncFailed(application) && !(error && application.status.operationState?.phase === 'Error');
  const faults = conditions
    .filter((one) => (errors.includes(one) ? one === error : one.type !== 'SyncError' || !isSyncFailing))
    .map((condition) => conditionFault(model, application, condition));
  if (isSyncFailing) faults.push(syncFault(model, application, memory));
  if (faults.length > 0) needMembers(model, application);
  return [...faults, ...healthFaults(model, application)];
}

export const isUnseen = ({ status }: Application): boolean => Object.keys(status).length === 0;

function unseenFaults(model: Model, application: Application): Fault[] {
  if (!model.isOlderThan(application.context, application.creationTimestamp, GRACE_MS.slow)) return [];
  const describe = () => ({
    title: `Argo CD has not picked up ${named(application)}`,
    cause: application,
    evidence: quote(application, 'It has no status'),
    nextSteps: [`Check that Argo CD runs, and that --application-namespaces includes ${application.namespace}.`],
  });
  return [
    {
      id: `${application.context}|${application.namespace}/Application#unobserved`,
      level: 'warning',
      isSymptom: true,
      describe,
    },
  ];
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
      remedies: [type === 'SyncError' ? sync(application) : hardRefresh(application)],
    }),
  });
  return type.endsWith('Warning') ? { ...fault, level: 'warning', isHarmless: true } : fault;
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
