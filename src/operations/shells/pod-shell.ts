import type { LiveCluster } from '../../cluster/live-cluster.ts';
import { Exec } from '../../kube/streams/exec.ts';
import { POD, type Pod } from '../../model/kinds.ts';
import type { Model } from '../../model/model.ts';
import { podsOf } from '../../model/ownership.ts';
import { choosePod, rankPods } from '../../model/pod-choice.ts';
import { isKind, type Ref } from '../../model/resource.ts';
import { trim } from '../../model/trim.ts';
import { isWindowsPod, placeOf, whyAbsent, whyNotRunning, whyOutOfReach } from './containers.ts';
import { attempt, refuseIf } from './failure.ts';
import { assertHasReplicas, loadOwnerChains } from './owner-chain.ts';
import { LINUX_SHELLS, WINDOWS_SHELLS } from './programs.ts';
import { NoShellError, type Shell, startShell } from './shell.ts';

const HANG_UP_DEADLINE_MS = 10_000;

/** From the server if the model lacks it: its namespace may not be watched. */
export async function readPod(cluster: LiveCluster, ref: Ref): Promise<Pod> {
  return cluster.model.get(ref) ?? trim(await cluster.read(ref), ref.context);
}

/** A pod as it is, or the best of a workload's or Service's. With `mayBeDown`, one that runs no container will do. */
export async function podToEnter(cluster: LiveCluster, target: Ref, mayBeDown = false): Promise<Pod> {
  if (isKind(target, POD)) return await readPod(cluster, target);
  assertHasReplicas(target);
  await loadOwnerChains(cluster, target);
  const { model } = cluster;
  const pods = podsOf(model, target);
  const [best] = rankPods(model, pods, 'enter');
  const down = mayBeDown && !best?.eligible && reachablePod(model, pods);
  return down || choosePod(model, target, pods, 'enter').pod;
}

const reachablePod = (model: Model, pods: Pod[]): Pod | undefined =>
  rankPods(model, pods, 'investigate').find(({ pod }) => !pod.deletionTimestamp && !whyOutOfReach(model, pod))?.pod;

export function openPodShell(cluster: LiveCluster, pod: Pod, container: string, signal: AbortSignal): Promise<Shell> {
  return attempt(`open a shell in ${placeOf(pod)}`, async () => {
    refuseIf(whyOutOfReach(cluster.model, pod) ?? whyAbsent(pod, container));
    const down = whyNotRunning(pod, container);
    if (down) throw new NoShellError(down);
    const programs = isWindowsPod(cluster.model, pod) ? WINDOWS_SHELLS : LINUX_SHELLS;
    const shell = await startShell({ cluster, pod, container, programs, signal });
    hangUpOnClose(cluster, pod, container, shell);
    return shell;
  });
}

/** Or a closed terminal would leave its shell, and a `tail -f` or an open transaction in it, running for good. */
function hangUpOnClose(cluster: LiveCluster, pod: Pod, container: string, { exec, hangUp: command }: Shell): void {
  if (!command) return;
  const request = { path: cluster.pathOf(pod, 'exec'), query: { container, command, stdout: true } };
  const hungUp = exec.ending.then(async ({ type }) => {
    if (type !== 'closed') return;
    const signal = AbortSignal.timeout(HANG_UP_DEADLINE_MS);
    const hangUp = await Exec.open(cluster.client, { ...request, signal }, () => {});
    await hangUp.ending;
  });
  const unhook = cluster.beforeClose(() => hungUp);
  // The pod may be gone, and the terminal that could say so is.
  void hungUp.then(unhook, unhook);
}
