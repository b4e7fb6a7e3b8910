import { setTimeout as delay } from 'node:timers/promises';
import type { LiveCluster } from '../../cluster/live-cluster.ts';
import { ApiError, isNotFound, messageOf } from '../../kube/errors.ts';
import { unlessAborted } from '../../kube/timing.ts';
import { NODE, type Node, POD } from '../../model/kinds.ts';
import { conditionOf, describe, type Ref } from '../../model/resource.ts';
import type { Progress } from './container-start.ts';
import { attempt, refuseIf } from './failure.ts';
import { startKeptShell } from './keeper.ts';
import { admit, type Admitted, createPod } from './node-admission.ts';
import { CONTAINER, type Host, hostOf, NODE_PROGRAMS, nodePod, type NodePodOptions } from './node-pod.ts';
import type { Shell } from './shell.ts';

export interface NodeShellPlan extends Admitted {
  node: Ref;
  host: Host;
  silenceS?: number;
}

const opening = (node: Ref) => `open a shell on ${describe(node)} in ${node.context}`;

/** Writes nothing, so the user can be asked with all that is to be done. */
export function planNodeShell(
  cluster: LiveCluster,
  node: Ref,
  options: NodePodOptions & { namespaces: string[] },
  signal: AbortSignal,
): Promise<NodeShellPlan> {
  return attempt(opening(node), async () => {
    const known = cluster.model.get(node);
    if (cluster.model.isMissing(node)) throw new Error('the node does not exist');
    if (NODE.is(known)) refuseIf(whyUnusable(known));
    const host = hostOf(NODE.is(known) ? known : undefined);
    const manifestOf = (resources: object) => nodePod(node.name, host, options, resources);
    const admitted = await admit(cluster, options.namespaces, manifestOf, signal);
    return { ...admitted, node, host, silenceS: options.silenceS };
  });
}

export function whyUnusable(node: Node): string | undefined {
  const ready = conditionOf(node, 'Ready');
  // A node whose only fault is its pod network runs pods on the host's network, and is just where a shell is needed.
  const faults = (ready?.message ?? '').replace(/container runtime network not ready: [^,\]]*/, '');
  if (ready?.status === 'True' || (ready?.status === 'False' && ready.message && !faults)) return undefined;
  const words = ready?.message ?? ready?.reason ?? 'it has not reported yet';
  return `the node is not ready (${words}). A node shell is a pod, and needs a working kubelet. Try SSH or your provider's console`;
}

/** A cancelled command ends after this, and the deletion goes on behind it. */
const CLEAN_UP_PATIENCE_MS = 3000;

/** The pod is deleted when the shell ends or fails to start, and on disconnect. */
export function openNodeShell(cluster: LiveCluster, plan: NodeShellPlan, progress: Progress): Promise<Shell> {
  return attempt(opening(plan.node), async () => {
    const { signal } = progress;
    signal.throwIfAborted();
    cluster.signal.throwIfAborted();
    const name = plan.manifest.metadata?.name ?? '';
    const pod = { context: cluster.name, group: POD.group, kind: POD.kind, namespace: plan.namespace, name };
    // Never aborted: a deletion that overtook the creation would leave the pod behind.
    const creation = createPod(cluster, plan);
    const isRefused = creation.then(
      () => false,
      (error) => error instanceof ApiError && error.code < 500,
    );
    let deletion: Promise<void> | undefined;
    const cleanUp = () =>
      (deletion ??= isRefused.then((refused) => (refused ? undefined : deletePod(cluster, pod))).finally(unhook));
    const unhook = cluster.beforeClose(cleanUp);
    try {
      const request = { ...progress, cluster, pod, container: CONTAINER, programs: NODE_PROGRAMS[plan.host] };
      const shell = await startKeptShell(request, await unlessAborted(creation, signal), plan.silenceS);
      return { ...shell, cleanedUp: shell.exec.ending.then(cleanUp) };
    } catch (error) {
      // What went wrong first matters more, and the sweep takes a pod that stays.
      await Promise.race([cleanUp().catch(() => {}), delay(CLEAN_UP_PATIENCE_MS, undefined, { ref: false })]);
      throw error;
    }
  });
}

export async function deletePod(cluster: LiveCluster, pod: Ref): Promise<void> {
  await cluster.client.request({ method: 'DELETE', path: cluster.pathOf(pod) }).catch((error: unknown) => {
    if (isNotFound(error)) return;
    const what = `${describe(pod)} of a node shell could not be deleted from ${pod.context}`;
    throw new Error(`${what}: ${messageOf(error)}`, { cause: error });
  });
}
