// The one verdict that rows, pickers and the graph show for an object: its own health, the diagnosis, and what we can't see.
import type { ClusterStatus } from '../cluster/cluster.ts';
import type { Diagnosis } from '../diagnosis/diagnosis.ts';
import { clockTime } from '../model/format.ts';
import { adapterFor, isDeployer } from '../model/gitops.ts';
import { type HealthState, healthOf } from '../model/health/health.ts';
import { isUnjudged, isWorkloadKind, POD } from '../model/kinds.ts';
import type { Coverage, Model, Scope } from '../model/model.ts';
import { memberContextOf } from '../model/ownership.ts';
import type { Ref, Resource } from '../model/resource.ts';
import type { Fleet } from './fleet.ts';

export type State = HealthState | 'warning' | 'loading' | 'stale';

export interface ShownState {
  state: State;
  summary: string;
  message?: string;
}

interface Parts {
  model: Model;
  diagnosis: Diagnosis;
  fleet: Fleet;
}

const ABSENCES: Record<Coverage, ShownState> = {
  loading: { state: 'loading', summary: 'loading' },
  loaded: { state: 'unknown', summary: 'not found' },
  'not-installed': { state: 'unknown', summary: 'kind not installed' },
  forbidden: { state: 'unknown', summary: 'forbidden' },
  unknown: { state: 'unknown', summary: 'unknown' },
};

export function statusWords({ state, staleSinceMs = 0 }: ClusterStatus): string {
  return state === 'stale' ? `stale since ${clockTime(staleSinceMs)}` : state === 'failed' ? 'not connected' : state;
}

export function shownStateOf(parts: Parts, ref: Ref): ShownState {
  const resource = parts.model.get(ref);
  const shown = resource ? judge(parts, resource) : absence(parts, ref);
  const contexts = [ref.context, resource && isDeployer(resource) ? memberContextOf(parts.model, resource) : undefined];
  const isStale = contexts.some((context) => context && parts.fleet.find(context)?.status().state === 'stale');
  if (!isStale) return shown;
  return {
    ...shown,
    state: 'stale',
    summary: `stale, was ${shown.state === 'healthy' || !shown.summary ? shown.state : shown.summary}`,
  };
}

function absence({ model, diagnosis }: Parts, ref: Ref): ShownState {
  const shown = isUnjudged(ref) ? { state: 'static' as const, summary: '' } : ABSENCES[model.coverage(ref)];
  const severity = diagnosis.severityOf(ref);
  return severity ? { ...shown, state: severity === 'error' ? 'failing' : 'warning' } : shown;
}

function judge({ model, diagnosis }: Parts, resource: Resource): ShownState {
  const health = healthOf(model, resource);
  const severity = diagnosis.severityOf(resource);
  if (severity) {
    const summary = severity === 'error' ? health.summary.replace('rolling out', 'rollout failing') : health.summary;
    return { ...health, state: severity === 'error' ? 'failing' : 'warning', summary };
  }
  // It may yet pass, or has been replaced.
  if (health.state === 'failing') return { ...health, state: 'warning' };
  if (health.state !== 'healthy') return health;

  const blindSpot = blindSpotOf(model, resource);
  return blindSpot
    ? { ...health, state: blindSpot.state, summary: [health.summary, blindSpot.summary].filter(Boolean).join(', ') }
    : health;
}

/** An object that calls itself healthy is believed only when the pods beneath it can be seen. */
function blindSpotOf(model: Model, resource: Resource): ShownState | undefined {
  const adapter = adapterFor(resource);
  const podsIn = (context: string, namespace?: string): Scope => ({
    context,
    group: POD.group,
    kind: POD.kind,
    namespace,
  });
  let scopes: Scope[] = isWorkloadKind(resource) ? [podsIn(resource.context, resource.namespace)] : [];
  if (adapter?.role === 'deployer') {
    const context = memberContextOf(model, resource);
    if (context === undefined) return { state: 'unknown', summary: 'in another cluster' };
    const members = adapter.members(resource);
    const workloads = members
      .filter(isWorkloadKind)
      .flatMap((member) => [{ ...member, context }, podsIn(context, member.namespace)]);
    scopes = members.length > 0 ? workloads : [podsIn(context)];
  }
  const coverages = scopes.map((scope) => model.coverage(scope));
  if (coverages.includes('loading')) return { state: 'loading', summary: '' };
  return coverages.every((coverage) => coverage === 'loaded')
    ? undefined
    : { state: 'unknown', summary: 'health unknown' };
}
