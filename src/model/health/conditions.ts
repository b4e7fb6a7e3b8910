import type { CustomObject } from '../custom.ts';
import { type Condition, conditionOf, type Resource } from '../resource.ts';
import type { Health } from './health.ts';

const BAD_WHEN_TRUE = /^(Stalled|Degraded|Failed|Failure|Error|ReconcileError|InvalidSpec)$/;
const BAD_WHEN_FALSE =
  /^(Ready|Available|Healthy|Synced|Reconciled|Succeeded|Accepted|Programmed|ResolvedRefs|AbleToScale|ScalingActive)$/;
/** Not ready because it is meant not to be. */
const AT_REST = /^(Paused|ReconcilePaused|Suspended|Hibernat|Stopped|Completed|ScalingDisabled|ScaledToZero|Backoff)/;
const BAD_PHASE = /^(failed|failure|error|errored|invalid|degraded)$/i;

export function isBehind({ generation, status }: Resource): boolean {
  return (
    generation !== undefined &&
    status.observedGeneration !== undefined &&
    Number(status.observedGeneration) < generation
  );
}

const isBad = ({ type, status, reason = '' }: Condition): boolean =>
  status === 'True'
    ? BAD_WHEN_TRUE.test(type)
    : status === 'False' && BAD_WHEN_FALSE.test(type) && !AT_REST.test(reason);

/** What an object of any kind says is wrong with it. Of several conditions, the one that says most. */
export function complaintOf({ status }: CustomObject): Condition | undefined {
  const bad = status.conditions?.filter(isBad) ?? [];
  const [fullest] = bad.sort((a, b) => (b.message?.length ?? 0) - (a.message?.length ?? 0));
  const phase = [status.phase, status.state].find((word) => word && BAD_PHASE.test(word));
  return fullest ?? (phase ? { type: 'Phase', reason: phase, message: status.message ?? status.reason } : undefined);
}

export const addressHealth = ({ status }: Pick<CustomObject, 'status'>): Health =>
  status.loadBalancer?.ingress?.length
    ? { state: 'healthy', summary: '' }
    : { state: 'progressing', summary: 'no address yet' };

/** For kinds that we know nothing about but the conventions. */
export function conditionHealth(resource: CustomObject): Health {
  if (resource.spec.suspend === true || resource.spec.paused === true)
    return { state: 'suspended', summary: 'suspended' };
  const complaint = complaintOf(resource);
  if (complaint) return { state: 'failing', summary: complaint.reason || 'not ready', message: complaint.message };
  if (resource.kind === 'Ingress' && resource.group === 'networking.k8s.io') return addressHealth(resource);
  const ready = conditionOf(resource, 'Ready') ?? conditionOf(resource, 'Available');
  if (ready?.status === 'False') return { state: 'suspended', summary: ready.reason ?? '' };
  if (isBehind(resource) || ready?.status === 'Unknown') return { state: 'progressing', summary: ready?.reason ?? '' };
  return ready ? { state: 'healthy', summary: '' } : { state: 'static', summary: resource.status.phase ?? '' };
}
