// Finds, by dry run, a namespace and a size in which the pod of a node shell is admitted.
import type { V1Pod } from '@kubernetes/client-node';
import { resourcePath } from '../../kube/api.ts';
import type { LiveCluster } from '../../cluster/live-cluster.ts';
import { ApiError } from '../../kube/errors.ts';
import { NAMESPACE, POD } from '../../model/kinds.ts';
import type { RawObject } from '../../model/resource.ts';

const MAX_NAMESPACES = 12;
const LEVEL_LABEL = 'pod-security.kubernetes.io/enforce';

const NOTHING = { cpu: '0', memory: '0' };
const SMALL = { cpu: '100m', memory: '256Mi' };
/** Requests of nothing fit a full node, and keep a LimitRange's defaults out. Quotas and minimums may ask for more. */
const SIZES = [{ requests: NOTHING }, { requests: NOTHING, limits: SMALL }, {}, { requests: SMALL, limits: SMALL }];
const IS_ABOUT_SIZE = /quota|usage per|ratio per|limits?\b|requests?\b/i;

export class NotAdmittedError extends Error {}

export interface Admitted {
  namespace: string;
  manifest: V1Pod;
}

export function createPod(cluster: LiveCluster, { namespace, manifest }: Admitted, dryRun?: AbortSignal) {
  const path = resourcePath(cluster.typeOf(POD), namespace);
  const query = { dryRun: dryRun && 'All' };
  return cluster.client.request<RawObject>({ method: 'POST', path, query, body: manifest, signal: dryRun });
}

/** The context's own, then those meant for privileged pods, then others in which the user may have rights. */
export function likelyNamespaces(cluster: LiveCluster, nearby?: string): string[] {
  const { model, name } = cluster;
  const known = model.ofKind(name, NAMESPACE).flatMap((ref) => model.get(ref) ?? []);
  const privileged = known.filter(({ labels }) => labels[LEVEL_LABEL] === 'privileged').map((one) => one.name);
  const likely = [cluster.defaultNamespace, 'kube-system', ...privileged, nearby, ...(cluster.confinedTo() ?? [])];
  return [...new Set([...likely, 'default'].filter((one) => one !== undefined))].slice(0, MAX_NAMESPACES);
}

export async function admit(
  cluster: LiveCluster,
  namespaces: string[],
  manifestOf: (resources: object) => V1Pod,
  signal: AbortSignal,
): Promise<Admitted> {
  const refusals: string[] = [];
  for (const namespace of namespaces) {
    let refusal = '';
    for (const size of SIZES) {
      const admitted = { namespace, manifest: manifestOf(size) };
      try {
        await createPod(cluster, admitted, signal);
        return admitted;
      } catch (error) {
        if (!(error instanceof ApiError) || error.code === 401) throw error;
        refusal = error.message.replace(/^pods "[^"]*" is forbidden: /, '');
        if (!IS_ABOUT_SIZE.test(refusal)) break;
      }
    }
    refusals.push(refusal);
  }
  const alike = Map.groupBy(namespaces, (_, index) => refusals[index]);
  const listed = [...alike].map(([refusal, names]) => `In ${names.join(', ')}: ${refusal?.replace(/\.$/, '')}.`);
  throw new NotAdmittedError(`its privileged pod was refused. ${listed.join(' ')}`);
}
