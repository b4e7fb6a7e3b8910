import { shownStateOf } from '../../fleet/shown-state.ts';
import { counted } from '../../model/format.ts';
import { healthOf } from '../../model/health/health.ts';
import type { Pod } from '../../model/kinds.ts';
import { rankPods } from '../../model/pod-choice.ts';
import { byName } from '../../model/resource.ts';
import { isCurrentRevision } from '../../model/revisions.ts';
import type { Services } from '../services.ts';
import { ICONS } from './icons.ts';
import { objectRow } from './object-row.ts';
import { groupRow, type Row } from './row.ts';

const MAX_PODS_PER_REASON = 10;
const MAX_UNFOLDED_HEALTHY_PODS = 2;

/** Unhealthy pods first and by themselves, healthy ones folded. `areSiblings` is false for the pods of a node. */
export function podRows(services: Services, pods: Pod[], areSiblings = true): Row[] {
  const { model, diagnosis } = services;
  const old = new Set(areSiblings ? pods.filter((pod) => !isCurrentRevision(model, pod)) : []);
  const revisionOf = (pod: Pod) => (old.size === 0 ? undefined : old.has(pod) ? 'old revision' : 'new revision');
  const rowOf = (pod: Pod) => objectRow(services, pod, { note: revisionOf(pod), showsNamespace: !areSiblings });
  const fold = (id: string, label: string, folded: Pod[]) => {
    const { state } = shownStateOf(services, folded[0] as Pod);
    const description = [state === 'stale' && state, ...new Set(folded.map(revisionOf))].filter(Boolean).join(', ');
    return groupRow(`:${id}`, { label, description, icon: ICONS[state], state }, folded.map(rowOf));
  };

  const isHealthy = (pod: Pod) => healthOf(model, pod).state === 'healthy' && !diagnosis.severityOf(pod);
  const { healthy = [], unhealthy = [] } = Object.groupBy(pods, (pod) => (isHealthy(pod) ? 'healthy' : 'unhealthy'));
  const ranked = rankPods(model, unhealthy, 'investigate')
    .sort((a, b) => a.tier - b.tier || byName(a.pod, b.pod))
    .map(({ pod }) => pod);
  ranked.sort((a, b) => Number(!diagnosis.severityOf(a)) - Number(!diagnosis.severityOf(b)));

  const rows: Row[] = [];
  for (const [reason, group] of Map.groupBy(ranked, (pod) => steadyReason(healthOf(model, pod).summary))) {
    rows.push(...group.slice(0, MAX_PODS_PER_REASON).map(rowOf));
    const rest = group.slice(MAX_PODS_PER_REASON);
    if (rest.length > 0) rows.push(fold(reason, counted(rest.length, `more ${reason} pod`), rest));
  }
  healthy.sort(byName);
  if (healthy.length > MAX_UNFOLDED_HEALTHY_PODS) rows.push(fold('healthy', `${healthy.length} healthy pods`, healthy));
  else rows.push(...healthy.map(rowOf));
  return rows;
}

/** A pod that retries goes back and forth between two words for one reason. */
const steadyReason = (status: string): string =>
  status.replace('ErrImagePull', 'ImagePullBackOff').replace(/(?<=^|:)Error$/, 'CrashLoopBackOff');
