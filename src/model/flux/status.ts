import type { Health } from '../health/health.ts';
import { type Condition, conditionOf, isTrue } from '../resource.ts';
import { EXTENSIONS_GROUP, type FluxObject, NOTIFICATION_GROUP, OPERATOR_GROUP } from './types.ts';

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

/** The failed Ready condition, also while a retry hides it behind Unknown. */
export function failureOf(resource: FluxObject): Condition | undefined {
  const ready = conditionOf(resource, 'Ready');
  return ready?.status === 'False' ? ready : resource.status.lastFailure;
}

export function carryOver(before: FluxObject, after: FluxObject): void {
  const isRetry = conditionOf(after, 'Ready')?.status === 'Unknown' && before.generation === after.generation;
  const isSameRevision = before.status.lastAttemptedRevision === after.status.lastAttemptedRevision;
  const failure = isRetry && isSameRevision ? failureOf(before) : undefined;
  // A wait for a dependency is over once the run starts.
  if (failure && failure.reason !== 'DependencyNotReady') after.status = { ...after.status, lastFailure: failure };

  const { lastAppliedRevision, previousRevision } = before.status;
  const previous = lastAppliedRevision === after.status.lastAppliedRevision ? previousRevision : lastAppliedRevision;
  if (previous) after.status = { ...after.status, previousRevision: previous };
}

export function fluxHealth(resource: FluxObject): Health {
  if (isSuspended(resource)) return { state: 'suspended', summary: 'suspended' };
  if (isStatic(resource)) return { state: 'static', summary: '' };

  const ready = conditionOf(resource, 'Ready');
  const stalled = conditionOf(resource, 'Stalled');
  if (stalled?.status === 'True')
    return { state: 'failing', summary: stalled.reason ?? 'Stalled', message: stalled.message };

  const failure = failureOf(resource);
  if (failure?.reason === 'DependencyNotReady')
    return { state: 'progressing', summary: 'waiting for a dependency', message: failure.message };
  if (failure) {
    // After a rollback Ready reports the rollback's success; the error is in Released.
    const released = conditionOf(resource, 'Released');
    const { reason = 'not ready', message } =
      isTrue(resource, 'Remediated') && released?.status === 'False' ? released : failure;
    return { state: 'failing', summary: reason, message };
  }

  if (!ready) return { state: 'progressing', summary: 'no status yet' };
  const observed = Number(ready.observedGeneration ?? resource.status.observedGeneration ?? Infinity);
  if (ready.status !== 'True' || observed < (resource.generation ?? 0)) {
    return { state: 'progressing', summary: 'progressing', message: ready.message };
  }
  return { state: 'healthy', summary: isTrue(resource, 'Drifted') ? 'Drifted' : '', message: ready.message };
}
