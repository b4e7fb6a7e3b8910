import { adapterFor } from '../gitops.ts';
import { CLAIM, NODE, POD, SERVICE } from '../kinds.ts';
import type { Model } from '../model.ts';
import type { Resource } from '../resource.ts';
import { addressHealth, conditionHealth } from './conditions.ts';
import { nodeHealth } from './node.ts';
import { podHealth } from './pod.ts';
import { workloadHealth } from './workloads.ts';

/** `static` is for objects that have no status by design. */
export type HealthState = 'healthy' | 'progressing' | 'failing' | 'suspended' | 'static' | 'unknown';

/** What an object says of itself. What is wrong beneath or behind it is the diagnosis's to say. */
export interface Health {
  state: HealthState;
  /** A few words for a row; empty when there is nothing to add to the state. */
  summary: string;
  /** The cluster's own words. */
  message?: string;
}

export function healthOf(model: Model, resource: Resource): Health {
  if (POD.is(resource)) return podHealth(model, resource);
  if (NODE.is(resource)) return nodeHealth(resource);
  if (resource.deletionTimestamp) return { state: 'progressing', summary: 'being deleted' };
  if (CLAIM.is(resource)) {
    const { phase = 'Pending' } = resource.status;
    return { state: phase === 'Bound' ? 'healthy' : phase === 'Lost' ? 'failing' : 'progressing', summary: phase };
  }
  if (SERVICE.is(resource) && resource.spec.type === 'LoadBalancer') return addressHealth(resource);
  return adapterFor(resource)?.health(resource) ?? workloadHealth(resource) ?? conditionHealth(resource);
}
