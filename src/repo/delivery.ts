import type { Diagnosis } from '../diagnosis/diagnosis.ts';
import type { Finding } from '../diagnosis/finding.ts';
import type { Fleet } from '../fleet/fleet.ts';
import { shownStateOf } from '../fleet/shown-state.ts';
import { adapterFor } from '../model/gitops.ts';
import { healthOf } from '../model/health/health.ts';
import { isWorkloadKind, POD, STATEFUL_SET } from '../model/kinds.ts';
import type { Model } from '../model/model.ts';
import { conditionOf, describe, type Ref, type Resource } from '../model/resource.ts';
import { isCurrentRevision } from '../model/revisions.ts';
import type { Delivery } from './git/trace.ts';
import { fromPlain, get } from './yaml/traced.ts';

export interface Live {
  model: Model;
  diagnosis: Diagnosis;
  fleet: Fleet;
}

/** While a fix rolls out, the pods that it replaces go on failing. A StatefulSet's never is replaced, so that counts. */
function isBeingReplaced(model: Model, { affects, cause }: Finding): boolean {
  const pods = [cause, ...affects]
    .filter(POD.is)
    .map((ref) => model.get(ref))
    .filter(POD.is);
  return pods.length > 0 && pods.every((pod) => !STATEFUL_SET.is(pod.owner) && !isCurrentRevision(model, pod));
}

function rolloutOf(live: Live, objects: Ref[]): Delivery['rollout'] {
  const failure = objects
    .flatMap((ref) => live.diagnosis.concerning(ref))
    .find((finding) => finding.severity === 'error' && !isBeingReplaced(live.model, finding));
  if (failure) return { state: 'failing', text: `${failure.title} (${describe(failure.cause)})` };
  for (const ref of objects) {
    const resource = live.model.get(ref);
    const { state, summary } = shownStateOf(live, ref);
    // A workload that we can't see is not known to have rolled out.
    const isUnseen = state === 'loading' || (state === 'unknown' && isWorkloadKind(ref));
    const isUnderway = resource && ['progressing', 'failing'].includes(healthOf(live.model, resource).state);
    if (isUnseen || isUnderway) return { state: 'progressing', text: `${describe(ref)}: ${summary || state}` };
  }
  return undefined;
}

function failureOf(model: Model, resource: Resource | undefined): string | undefined {
  const health = resource && healthOf(model, resource);
  return health?.state === 'failing' ? (health.message ?? health.summary) : undefined;
}

/** How a deployer is getting on with one of its origins, and with rolling out these objects. Reactive. */
export function deliveryOf(live: Live, ref: Ref, originIndex: number, objects: Ref[]): Omit<Delivery, 'usesFiles'> {
  const { model } = live;
  const [deployer, adapter] = [model.get(ref), adapterFor(ref)];
  const origin = deployer && adapter?.origins(deployer, model)[originIndex];
  if (!deployer || !adapter || !origin) throw new Error(`${describe(ref)} or its source is gone from ${ref.context}.`);

  const [source] = adapter.sources(deployer).map((one) => model.get(one));
  const health = healthOf(model, deployer);
  const isManual = ref.kind === 'Application' && !get(fromPlain(deployer.spec), 'syncPolicy', 'automated');
  const waitsFor = health.state === 'progressing' ? health.message : undefined;
  // Argo CD fetches and builds in one step, and reports no revision when that fails.
  const comparisonError = conditionOf(deployer, 'ComparisonError')?.message;
  return {
    name: `${describe(ref)} in ${ref.context}`,
    origin,
    sourceFailure: failureOf(model, source) ?? comparisonError,
    isSourceSuspended: source && adapterFor(source)?.isSuspended(source),
    isSuspended: adapter.isSuspended(deployer),
    failure: failureOf(model, deployer),
    waitsFor: waitsFor ?? (isManual ? 'Auto-sync is off: sync it.' : undefined),
    isCheckingHealth: /^(Running health checks|health check failed)/i.test(
      conditionOf(deployer, 'Ready')?.message ?? '',
    ),
    rollout: rolloutOf(live, objects),
  };
}
