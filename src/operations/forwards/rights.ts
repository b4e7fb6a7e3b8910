import type { KubeClient } from '../../kube/api.ts';
import type { Endpoint } from './endpoints.ts';

const DEADLINE_MS = 2000;

/** Asks, since a trial connection would use up a debugger's or a one-shot server's only one. In doubt it passes. */
export async function assertMayForward(client: KubeClient, { namespace, pod }: Endpoint): Promise<void> {
  const resourceAttributes = { verb: 'get', resource: 'pods', subresource: 'portforward', namespace, name: pod };
  const review = await client
    .request<{ status?: { allowed?: boolean; evaluationError?: string } }>({
      method: 'POST',
      path: '/apis/authorization.k8s.io/v1/selfsubjectaccessreviews',
      body: { apiVersion: 'authorization.k8s.io/v1', kind: 'SelfSubjectAccessReview', spec: { resourceAttributes } },
      signal: AbortSignal.timeout(DEADLINE_MS),
    })
    .catch(() => undefined);
  if (review?.status?.allowed === false && !review.status.evaluationError)
    throw new Error(
      `you may not. It needs the verbs "get" and "create" on pods/portforward in namespace ${namespace}.`,
    );
}
