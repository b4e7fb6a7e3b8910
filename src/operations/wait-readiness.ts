// What "ready" means for each kind.
import { isComparisonBehind, REFRESH_ANNOTATION, whole } from '../model/argo/actions.ts';
import { APPLICATION } from '../model/argo/application.ts';
import { adapterFor } from '../model/gitops.ts';
import { type Health, healthOf } from '../model/health/health.ts';
import { DEPLOYMENT, isWorkloadKind, JOB, NODE, POD } from '../model/kinds.ts';
import { ownedBy } from '../model/ownership.ts';
import { isTrue, type Resource } from '../model/resource.ts';
import { quote } from './actions/follow.ts';
import { Failure, type Parts, type Seen } from './actions/run.ts';

/** Ready when nothing is awaited. */
export interface Readiness {
  awaiting?: string;
  /** Waiting won't help. */
  hopeless?: Error;
}

const READY: Readiness = {};

export function readinessOf(parts: Parts, { raw, resource }: Seen): Readiness {
  // A paused Deployment may be rolled out all the same.
  const isPaused = DEPLOYMENT.is(resource) && resource.spec.paused;
  const health = healthOf(
    parts.model,
    isPaused ? { ...resource, spec: { ...resource.spec, paused: false } } : resource,
  );
  const awaiting = `${wordsOf(health)}${isPaused ? ', paused' : ''}`;

  // A node under pressure is still Ready.
  if (NODE.is(resource)) return isTrue(resource, 'Ready') ? READY : { awaiting: health.summary };
  if (APPLICATION.is(resource)) {
    if (health.state !== 'healthy') return { awaiting };
    if (whole(raw).operation) return { awaiting: 'A sync has been requested' };
    if (isComparisonBehind(raw) || REFRESH_ANNOTATION in resource.annotations)
      return { awaiting: 'Argo CD has yet to compare it with its source' };
    const sync = resource.status.sync?.status;
    return sync === 'Synced' ? READY : { awaiting: `Healthy, but its sync status is ${sync ?? 'Unknown'}` };
  }
  if (health.state === 'healthy') return READY;
  if (health.state === 'static') return isCustom(resource) ? readinessBeneath(parts, resource) : READY;
  if (adapterFor(resource)?.isSuspended(resource))
    return { awaiting, hopeless: new Error('It is suspended, so its status is not kept current. Resume it first.') };
  const hasEnded = JOB.is(resource)
    ? health.state === 'failing'
    : POD.is(resource) && resource.status.phase === 'Failed';
  return { awaiting, hopeless: hasEnded ? new Failure(awaiting, resource) : undefined };
}

const wordsOf = ({ state, summary, message }: Health): string => quote(summary, message) || state;

const isCustom = (resource: Resource): boolean =>
  !adapterFor(resource) && resource.group.includes('.') && !resource.group.endsWith('.k8s.io');

/** An operator's object that has no Ready condition, or none yet, is as ready as the pods and workloads that it owns. */
function readinessBeneath({ cluster, model }: Parts, resource: Resource): Readiness {
  const { state, error } = cluster.status();
  if (state !== 'live' || !cluster.isLoaded()) return { awaiting: error ?? 'Its pods are loading' };
  const owned = ownedBy(model, resource)
    .filter((ref) => POD.is(ref) || isWorkloadKind(ref))
    .flatMap((ref) => model.get(ref) ?? []);
  if (owned.length === 0) return { awaiting: 'It has no Ready condition, and no pods that we can see' };
  const unready = owned.find((child) => healthOf(model, child).state !== 'healthy');
  return unready ? { awaiting: `${unready.kind} ${unready.name}: ${wordsOf(healthOf(model, unready))}` } : READY;
}
