import { randomBytes } from 'node:crypto';
import type { V1Pod, V1SecurityContext } from '@kubernetes/client-node';
import type { LiveCluster } from '../../cluster/live-cluster.ts';
import { ApiError, isNotFound } from '../../kube/errors.ts';
import type { Pod } from '../../model/kinds.ts';
import type { Model } from '../../model/model.ts';
import type { RawObject } from '../../model/resource.ts';
import type { Progress } from './container-start.ts';
import { isRunning, isWindowsPod, placeOf, whyAbsent, whyOutOfReach } from './containers.ts';
import { attempt, refuseIf } from './failure.ts';
import { keeperContainer, startKeptShell } from './keeper.ts';
import { LINUX_SHELLS } from './programs.ts';
import type { Shell } from './shell.ts';

const NOBODY = 65534;

export interface DebugRequest extends Progress {
  /** The container whose processes to share, if it runs. */
  target: string;
  image: string;
}

/** Throws what can be known before anything is written. */
export function checkDebuggable(model: Model, pod: Pod, target: string): Promise<void> {
  return attempt(`debug ${placeOf(pod)}`, () => {
    refuseIf(whyOutOfReach(model, pod) ?? whyAbsent(pod, target));
    if (isWindowsPod(model, pod)) throw new Error('debug containers are for Linux pods. Open a node shell instead');
  });
}

export function openDebugShell(cluster: LiveCluster, pod: Pod, request: DebugRequest): Promise<Shell> {
  return attempt(`debug ${placeOf(pod)}`, async () => {
    const container = `debug-${randomBytes(3).toString('hex')}`;
    const written = await addContainer(cluster, pod, container, request);
    return await startKeptShell({ ...request, cluster, pod, container, programs: LINUX_SHELLS }, written);
  });
}

/** Admission alone knows the level: a cluster's default and its policy engines show in no label. */
async function addContainer(cluster: LiveCluster, pod: Pod, name: string, { target, image, signal }: DebugRequest) {
  const whole = (await cluster.read(pod, signal)) as V1Pod;
  if (whole.metadata?.uid !== pod.uid) throw new Error('the pod has been replaced by another of its name. Try again');
  const targetContainerName = isRunning(pod, target) ? target : undefined;
  let refusal: unknown;
  for (const securityContext of securityContextsFor(whole, target)) {
    const container = { ...keeperContainer(name, image, false), targetContainerName, securityContext };
    try {
      return await cluster.client.request<RawObject>({
        method: 'PATCH',
        path: cluster.pathOf(pod, 'ephemeralcontainers'),
        contentType: 'application/strategic-merge-patch+json',
        body: { spec: { ephemeralContainers: [container] } },
        signal,
      });
    } catch (error) {
      if (!(error instanceof ApiError) || error.code >= 500) throw error;
      if (isNotFound(error) && !error.status.details?.name)
        throw new Error('this cluster has no ephemeral containers', { cause: error });
      refusal = error;
    }
  }
  throw refusal;
}

/** For the Pod Security levels privileged, baseline and restricted. The target's own user may read its files. */
export function securityContextsFor({ spec, status }: V1Pod, target: string): V1SecurityContext[] {
  const isTarget = ({ name }: { name: string }) => name === target;
  const own = [...(spec?.containers ?? []), ...(spec?.initContainers ?? [])].find(isTarget)?.securityContext;
  const actual = status?.containerStatuses?.find(isTarget)?.user?.linux;
  const runAsUser = actual?.uid ?? own?.runAsUser ?? spec?.securityContext?.runAsUser;
  const runAsGroup = actual?.gid ?? own?.runAsGroup ?? spec?.securityContext?.runAsGroup;
  // The image's user is root, which the kubelet refuses to start under runAsNonRoot.
  const nonRoot = { runAsUser: runAsUser || NOBODY, runAsGroup };
  const user = spec?.securityContext?.runAsNonRoot ? nonRoot : { runAsUser, runAsGroup };
  const restricted = {
    runAsNonRoot: true,
    allowPrivilegeEscalation: false,
    capabilities: { drop: ['ALL'] },
    seccompProfile: { type: 'RuntimeDefault' },
  };
  return [{ ...user, capabilities: { add: ['SYS_PTRACE'] } }, user, { ...nonRoot, ...restricted }];
}
