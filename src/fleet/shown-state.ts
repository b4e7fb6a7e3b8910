// The one verdict that rows, pickers and the graph show for an object: its own health, the diagnosis, and what we can't see.
import type { ClusterStatus } from '../cluster/cluster.ts';
import type { Diagnosis } from '../diagnosis/diagnosis.ts';
import { ROLLOUT } from '../model/argo/rollout.ts';
import { clockTime } from '../model/format.ts';
import { adapterFor, isDeployer } from '../model/gitops.ts';
import { type HealthState, healthOf } from '../model/health/health.ts';
import { DEPLOYMENT, isUnjudged, isWorkloadKind, POD, REPLICA_SET } from '../model/kinds.ts';
import type { Coverage, Model } from '../model/model.ts';
import { memberContextOf } from '../model/ownership.ts';
import { isKind, type Kind, type Ref, type Resource } from '../model/resource.ts';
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
  const coverages = coveragesBeneath(model, resource, new Set());
  if (coverages.includes('loading')) return { state: 'loading', summary: '' };
  if (coverages.every((coverage) => coverage === 'loaded')) return undefined;
  const isElsewhere = isDeployer(resource) && memberContextOf(model, resource) === undefined;
  return { state: 'unknown', summary: isElsewhere ? 'in another cluster' : 'health unknown' };
}

/** No namespace has this name, so only a watch of the whole cluster covers it. */
const ANY_OTHER_NAMESPACE = '*';

const runsPods = (kind: Kind): boolean => isWorkloadKind(kind) || isKind(kind, ROLLOUT);

function coveragesBeneath(model: Model, resource: Resource, visited: Set<string>): Coverage[] {
  const coverageOf = (context: string, namespace: string | undefined, ...kinds: Kind[]) =>
    kinds.map(({ group, kind }) => model.coverage({ context, group, kind, namespace }));
  // Without ReplicaSets, no pod can be traced to its Deployment.
  const linksOf = (kind: Kind) => (isKind(kind, DEPLOYMENT) || isKind(kind, ROLLOUT) ? [POD, REPLICA_SET] : [POD]);
  if (runsPods(resource)) return coverageOf(resource.context, resource.namespace, ...linksOf(resource));

  const adapter = adapterFor(resource);
  if (adapter?.role !== 'deployer' || visited.has(resource.key)) return [];
  visited.add(resource.key);
  const context = memberContextOf(model, resource);
  if (context === undefined) return ['unknown'];
  const members = adapter.members(resource);
  if (members.length === 0) {
    const { targetNamespace = resource.namespace } = resource.spec as { targetNamespace?: string };
    return coverageOf(context, targetNamespace, POD);
  }
  // Where everything is seen, a tree of thousands of nested objects needn't be walked.
  const seesAll = coverageOf(context, ANY_OTHER_NAMESPACE, POD)[0] === 'loaded';
  return members.flatMap((member) => {
    if (runsPods(member)) return coverageOf(context, member.namespace, member, ...linksOf(member));
    if (isUnjudged(member)) return [];
    if (!isDeployer(member)) return member.namespace ? coverageOf(context, member.namespace, POD) : [];
    const nested = seesAll ? undefined : model.get({ ...member, context });
    return nested ? coveragesBeneath(model, nested, visited) : coverageOf(context, member.namespace, member, POD);
  });
}
