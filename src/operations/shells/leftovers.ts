// Deletes the pods of node shells whose editor was killed or cut off.
import type { LiveCluster } from '../../cluster/live-cluster.ts';
import { resourcePath } from '../../kube/api.ts';
import { NODE_SHELL_LABEL, POD, type Pod } from '../../model/kinds.ts';
import type { Model } from '../../model/model.ts';
import { isFinished } from '../../model/pod-status.ts';
import { until } from '../../model/reactive.ts';
import type { RawObject, Ref } from '../../model/resource.ts';
import { trim } from '../../model/trim.ts';
import { START_DEADLINE_MS } from './container-start.ts';
import { deletePod } from './node-shell.ts';

/** Long after its maker would have given up, even if our clock is some minutes off. */
const ABANDONED_MS = 3 * START_DEADLINE_MS;

/** A pod that runs is never left over: its keeper ends it once nobody is there. */
export const isLeftover = (model: Model, pod: Pod): boolean =>
  isFinished(pod) ||
  (pod.status.phase === 'Pending' && model.isOlderThan(pod.context, pod.creationTimestamp, ABANDONED_MS));

export interface Sweep {
  cluster: LiveCluster;
  owner: string;
  /** Called just before each deletion. It throws in a read-only context. */
  checkWritable(): void;
}

/** Follows a pod of the model until it is gone, or is left over and can be deleted. */
export async function sweepWhenOver(sweep: Sweep, ref: Ref): Promise<void> {
  const { cluster } = sweep;
  const { model } = cluster;
  const isDue = () => {
    const pod = model.get(ref);
    return !POD.is(pod) || (isLeftover(model, pod) && cluster.status().state === 'live');
  };
  await until(isDue, cluster.signal);
  const pod = model.get(ref);
  if (POD.is(pod)) await sweepPod(sweep, pod);
}

/** For a namespace that the model does not cover. */
export async function sweepNamespace(sweep: Sweep, namespace: string): Promise<void> {
  const { cluster, owner } = sweep;
  const { items } = await cluster.client.request<{ items: RawObject[] }>({
    path: resourcePath(cluster.typeOf(POD), namespace),
    query: { labelSelector: `${NODE_SHELL_LABEL}=${owner}` },
    signal: cluster.signal,
  });
  const pods = items.map((item) => trim({ ...item, apiVersion: 'v1', kind: POD.kind }, cluster.name) as Pod);
  for (const pod of pods) if (isLeftover(cluster.model, pod)) await sweepPod(sweep, pod);
}

async function sweepPod(sweep: Sweep, pod: Pod): Promise<void> {
  if (pod.labels[NODE_SHELL_LABEL] !== sweep.owner) return;
  sweep.checkWritable();
  await deletePod(sweep.cluster, pod);
}
