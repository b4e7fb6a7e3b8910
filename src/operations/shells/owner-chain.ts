import type { LiveCluster } from '../../cluster/live-cluster.ts';
import { isDeployer } from '../../model/gitops.ts';
import { isWorkloadKind, NODE, POD, SERVICE } from '../../model/kinds.ts';
import { ownersOf, topWorkloadsOf } from '../../model/ownership.ts';
import { until } from '../../model/reactive.ts';
import { describe, isKind, keyOf, type Ref } from '../../model/resource.ts';

/** A node's or a GitOps object's pods are no replicas of each other, and the latter's may be in another cluster. */
export function assertHasReplicas(target: Ref): void {
  if (!isDeployer(target) && !isKind(target, NODE)) return;
  throw new Error(
    `${describe(target)} in ${target.context} has pods of many sorts. Name a workload, a Service or a pod.`,
  );
}

/** An operator may own its pods through kinds of its own, which are not watched until someone needs them. */
export async function loadOwnerChains(cluster: LiveCluster, target: Ref): Promise<void> {
  if (isWorkloadKind(target) || isKind(target, SERVICE)) return;
  const { model } = cluster;
  const isNear = (top: Ref) => !target.namespace || top.namespace === target.namespace;
  const tops = () =>
    isKind(target, POD) ? ownersOf(model, target).slice(-1) : topWorkloadsOf(model, target.context).filter(isNear);
  await until(() => {
    const unseen = tops().filter((top) => keyOf(top) !== keyOf(target) && !model.need(top));
    return unseen.every((top) => model.coverage(top) !== 'loading') || cluster.status().state !== 'live';
  }, cluster.signal);
}
