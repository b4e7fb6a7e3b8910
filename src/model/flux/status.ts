import type { Health } from '../health/health.ts';
import { type Condition, conditionOf, isTrue } from '../resource.ts';
import { EXTENSIONS_GROUP, type FluxObject, IMAGE_GROUP, NOTIFICATION_GROUP, OPERATOR_GROUP } from './types.ts';

export function isSuspended({ group, spec, annotations }: FluxObject): boolean {
  const usesAnnotation = group === OPERATOR_GROUP || group === EXTENSIONS_GROUP;
  return usesAnnotation ? annotations[`${group}/reconcile`] === 'disabled' : spec.suspend === true;
}

/** Has no status by design, and can't be reconciled. */
export function isStatic(resource: FluxObject): boolean {
  if (resource.status.conditions?.length) return false;
  if (resource.kind === 'HelmRepository') return resource.spec.type === 'oci';
  return resource.group === NOTIFICATION_GROUP && resource.kind !== 'Receiver';
}

/** On a source these are bad when True, and they stay while a retry runs. */
const SOURCE_FAILURES = ['FetchFailed', 'BuildFailed', 'StorageOperationFailed', 'IncludeUnavailable'];

/** Failures that come of waiting for what was applied. They say nothing about the next revision. */
const OUTCOME_REASONS = /^(HealthCheck|Install|Upgrade|Test|Rollback|Uninstall)/;

/** The failed Ready condition, also while a retry hides it behind Unknown. */
export function failureOf(resource: FluxObject): Condition | undefined {
  const ready = conditionOf(resource, 'Ready');
  if (ready?.status === 'False' && ready.reason !== 'Progressing') return ready;
  const { lastFailure, conditions } = resource.status;
  return lastFailure ?? conditions?.find(({ type, status }) => status === 'True' && SOURCE_FAILURES.includes(type));
}

const AFTERMATH = /^(Rollback|Uninstall|RetriesExceeded|MissingRollbackTarget)|retries exhausted$/;

/** The condition that says what went wrong. After a Helm rollback, Ready only reports the rollback's success. */
export function errorOf(resource: FluxObject): Condition | undefined {
  const stalled = isTrue(resource, 'Stalled') ? conditionOf(resource, 'Stalled') : undefined;
  const failure = failureOf(resource) ?? stalled;
  if (!AFTERMATH.test(`${failure?.reason} ${failure?.message}`)) return failure;
  const outcomes = [conditionOf(resource, 'Released'), conditionOf(resource, 'TestSuccess')];
  return outcomes.find((outcome) => outcome?.status === 'False') ?? failure;
}

/** Its controller has yet to look at the current spec. `status.observedGeneration` alone lags while it fails. */
export function isUnobserved(resource: Pick<FluxObject, 'generation' | 'status'>): boolean {
  const { conditions = [], observedGeneration } = resource.status;
  if (conditions.length === 0) return true;
  const seen = [observedGeneration, ...conditions.map((condition) => condition.observedGeneration)]
    .map(Number)
    .filter((generation) => generation > 0);
  return seen.length > 0 && Math.max(...seen) < (resource.generation ?? 0);
}

export const isCheckingHealth = (resource: FluxObject): boolean =>
  conditionOf(resource, 'Healthy')?.status === 'Unknown';

function outlastsRetry(failure: Condition, before: FluxObject, after: FluxObject): boolean {
  // A wait is over once the run starts.
  if (failure.reason === 'DependencyNotReady' || failure.reason === 'SourceNotReady') return false;
  const isSameSpec = before.generation === after.generation;
  if (!OUTCOME_REASONS.test(failure.reason ?? '')) return isSameSpec && !isCheckingHealth(after);
  return isSameSpec && before.status.lastAttemptedRevision === after.status.lastAttemptedRevision;
}

export function carryOver(before: FluxObject, after: FluxObject): void {
  const failure = conditionOf(after, 'Ready')?.status === 'Unknown' ? failureOf(before) : undefined;
  if (failure && outlastsRetry(failure, before, after)) after.status = { ...after.status, lastFailure: failure };

  const { lastAppliedRevision, previousRevision } = before.status;
  const previous = lastAppliedRevision === after.status.lastAppliedRevision ? previousRevision : lastAppliedRevision;
  if (previous) after.status = { ...after.status, previousRevision: previous };
}

export function fluxHealth(resource: FluxObject): Health {
  if (isSuspended(resource)) return { state: 'suspended', summary: 'suspended' };
  if (isStatic(resource)) return { state: 'static', summary: '' };

  const ready = conditionOf(resource, 'Ready');
  const error = errorOf(resource);
  if (error?.reason === 'DependencyNotReady' && resource.group !== IMAGE_GROUP)
    return { state: 'progressing', summary: 'waiting for a dependency', message: error.message };
  if (error) {
    const summary = [error.reason ?? 'not ready', isTrue(resource, 'Stalled') && 'stalled'].filter(Boolean).join(', ');
    return { state: 'failing', summary, message: error.message };
  }

  if (!ready) return { state: 'progressing', summary: 'no status yet' };
  if (ready.status !== 'True' || isUnobserved(resource)) {
    return { state: 'progressing', summary: 'progressing', message: ready.message };
  }
  return { state: 'healthy', summary: isTrue(resource, 'Drifted') ? 'Drifted' : '', message: ready.message };
}
