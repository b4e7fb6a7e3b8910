import { helmReleaseStatus, kustomizationStatus, sourceStatus } from '../fixtures/index.js';
import { until } from '../until.js';

const annotationOf = (object, name) => object.metadata.annotations?.[`reconcile.fluxcd.io/${name}`];

function isDue(object) {
  const isRequested = annotationOf(object, 'requestedAt') !== object.status?.lastHandledReconcileAt;
  const observed = object.status?.conditions?.find(({ type }) => type === 'Ready')?.observedGeneration;
  return isRequested || (!object.spec.suspend && observed !== object.metadata.generation);
}

/** The status of any Flux kind, at the object's own generation. */
export function fluxStatus(object, options) {
  const current = { generation: object.metadata.generation, ...options };
  if (object.kind === 'Kustomization') return kustomizationStatus(current);
  if (object.kind === 'HelmRelease') return helmReleaseStatus(object, current);
  const { artifact, ...status } = sourceStatus(current);
  return object.apiVersion.startsWith('source.toolkit') ? { ...status, artifact } : status;
}

/** Waits for a new token or generation, and returns the object. */
export const fluxRequest = (cluster, ref) =>
  until(`a request to ${ref.kind} ${ref.metadata.name}`, async () => {
    const object = await cluster.get(ref);
    return isDue(object) && object;
  });

/** One run: Ready turns Unknown, then the token is acknowledged along with `outcome`, the status builders' options. */
export async function answerFlux(cluster, ref, outcome = {}) {
  const object = await fluxRequest(cluster, ref);
  const { lastHandledReconcileAt } = object.status ?? {};
  await cluster.setStatus(ref, { ...fluxStatus(object, { ready: 'Unknown' }), lastHandledReconcileAt });
  await cluster.setStatus(ref, {
    ...fluxStatus(object, outcome),
    lastHandledReconcileAt: annotationOf(object, 'requestedAt'),
    lastHandledForceAt: annotationOf(object, 'forceAt'),
    lastHandledResetAt: annotationOf(object, 'resetAt'),
  });
  return object;
}
