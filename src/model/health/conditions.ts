import { conditionOf, type Resource } from '../resource.ts';
import type { Health } from './health.ts';

export function isBehind({ generation, status }: Resource): boolean {
  return (
    generation !== undefined &&
    status.observedGeneration !== undefined &&
    Number(status.observedGeneration) < generation
  );
}

/** For kinds that we know nothing about but the conventions. */
export function conditionHealth(resource: Resource): Health {
  const stalled = conditionOf(resource, 'Stalled');
  if (stalled?.status === 'True')
    return { state: 'failing', summary: stalled.reason ?? 'Stalled', message: stalled.message };
  const ready = conditionOf(resource, 'Ready') ?? conditionOf(resource, 'Available');
  if (ready?.status === 'False')
    return { state: 'failing', summary: ready.reason ?? 'not ready', message: ready.message };
  if (isBehind(resource) || ready?.status === 'Unknown') return { state: 'progressing', summary: ready?.reason ?? '' };
  return ready ? { state: 'healthy', summary: '' } : { state: 'static', summary: resource.status.phase ?? '' };
}
