import type { Pod } from '../kinds.ts';
import type { Model } from '../model.ts';
import { nodeOf } from '../ownership.ts';
import { failingContainerOf, podColumns } from '../pod-status.ts';
import { conditionOf } from '../resource.ts';
import type { Health } from './health.ts';

/** Where the Ready condition was left out, the containers speak for a running pod. */
export function isPodReady(pod: Pod): boolean {
  const ready = conditionOf(pod, 'Ready');
  if (ready) return ready.status === 'True';
  return pod.status.phase === 'Running' && (pod.status.containerStatuses ?? []).every((status) => status.ready);
}

export function podHealth(model: Model, pod: Pod): Health {
  const summary = podColumns(pod).status;
  if (pod.status.phase === 'Succeeded') return { state: 'healthy', summary };

  const node = nodeOf(model, pod);
  const nodeReady = node && conditionOf(node, 'Ready');
  if (nodeReady && nodeReady.status !== 'True' && pod.status.phase !== 'Failed') {
    return { state: 'failing', summary: `${summary}, node not ready`, message: nodeReady.message };
  }
  if (pod.deletionTimestamp) return { state: 'progressing', summary };
  if (isPodReady(pod)) return { state: 'healthy', summary };

  const container = failingContainerOf(pod);
  if (container || pod.status.phase === 'Failed') {
    const { waiting, terminated } = container?.state ?? {};
    return { state: 'failing', summary, message: pod.status.message ?? waiting?.message ?? terminated?.message };
  }
  const blocker = pod.status.conditions?.find(({ type, status }) => type === 'PodScheduled' && status === 'False');
  return { state: 'progressing', summary, message: (blocker ?? conditionOf(pod, 'Ready'))?.message };
}
