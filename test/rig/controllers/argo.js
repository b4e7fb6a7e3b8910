import { applicationStatus, COMMIT, TIME } from '../fixtures/index.js';
import { until } from '../until.js';

const REFRESH = 'argocd.argoproj.io/refresh';

const requestTo = (cluster, ref, isRequested) =>
  until(`a request to Application ${ref.metadata.name}`, async () => {
    const application = await cluster.get(ref);
    return isRequested(application) && application;
  });

/** Removes the annotation and writes the status, from the status builder's options, in one patch. */
export async function answerRefresh(cluster, ref, options) {
  const application = await requestTo(cluster, ref, ({ metadata }) => metadata.annotations?.[REFRESH]);
  await cluster.patch(ref, { metadata: { annotations: { [REFRESH]: null } }, status: applicationStatus(options) });
  return application;
}

/** Takes up the operation, and leaves it Running. */
export async function startSync(cluster, ref, message = 'one or more tasks are running') {
  const application = await requestTo(cluster, ref, ({ operation }) => operation);
  const operationState = { operation: application.operation, phase: 'Running', message, startedAt: TIME };
  await cluster.patch(ref, { status: { operationState } });
  return application;
}

/** A final phase and the removal of the operation come in one patch. `resources` are those of the sync's result. */
export async function finishSync(
  cluster,
  ref,
  { phase = 'Succeeded', message = 'successfully synced', resources } = {},
) {
  const { revision = COMMIT, revisions } = (await cluster.get(ref)).operation.sync;
  const operationState = { phase, message, finishedAt: TIME, syncResult: { revision, revisions, resources } };
  const sync = { status: phase === 'Succeeded' ? 'Synced' : 'OutOfSync' };
  await cluster.patch(ref, { operation: null, status: { operationState, sync } });
}

export async function answerSync(cluster, ref, outcome) {
  const application = await startSync(cluster, ref);
  await finishSync(cluster, ref, outcome);
  return application;
}

export async function answerTermination(cluster, ref) {
  const application = await requestTo(cluster, ref, ({ status }) => status.operationState?.phase === 'Terminating');
  await finishSync(cluster, ref, { phase: 'Failed', message: 'Operation terminated' });
  return application;
}
