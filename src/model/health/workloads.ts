// For a workload, healthy means rolled out.
import { ROLLOUT, rolloutHealth } from '../argo/rollout.ts';
import {
  CRON_JOB,
  type CronJob,
  DAEMON_SET,
  type DaemonSet,
  DEPLOYMENT,
  type Deployment,
  JOB,
  type Job,
  REPLICA_SET,
  STATEFUL_SET,
  type StatefulSet,
} from '../kinds.ts';
import { type Condition, conditionOf, isTrue, type Resource } from '../resource.ts';
import type { Health } from './health.ts';

export function workloadHealth(resource: Resource): Health | undefined {
  if (DEPLOYMENT.is(resource)) return deploymentHealth(resource);
  if (STATEFUL_SET.is(resource)) return statefulSetHealth(resource);
  if (DAEMON_SET.is(resource)) return daemonSetHealth(resource);
  if (JOB.is(resource)) return jobHealth(resource);
  if (CRON_JOB.is(resource)) return cronJobHealth(resource);
  if (ROLLOUT.is(resource)) return rolloutHealth(resource);
  if (REPLICA_SET.is(resource))
    return rollout(resource, resource.status.readyReplicas, resource.spec.replicas ?? 1, true);
  return undefined;
}

/** A controller's first status has the generation in it, so a status without one was written by something else. */
const isObserved = ({ generation = 0, status }: Resource): boolean =>
  status.observedGeneration === undefined
    ? generation === 0 || Object.values(status).some(Boolean)
    : Number(status.observedGeneration) >= generation;

function rollout(workload: Resource, ready = 0, wanted: number, isUpdated: boolean, available = ready): Health {
  const count = `${ready}/${wanted} ready`;
  if (!isObserved(workload) || !isUpdated) return { state: 'progressing', summary: `${count}, rolling out` };
  return { state: available >= wanted ? 'healthy' : 'progressing', summary: count };
}

function deploymentHealth(deployment: Deployment): Health {
  const { replicas = 0, updatedReplicas = 0, readyReplicas = 0, availableReplicas = 0 } = deployment.status;
  const wanted = deployment.spec.replicas ?? 1;
  const count = `${readyReplicas}/${wanted} ready`;
  const isUpdated = updatedReplicas >= wanted && replicas <= updatedReplicas;
  const health = rollout(deployment, readyReplicas, wanted, isUpdated, availableReplicas);
  if (deployment.spec.paused) return { state: 'suspended', summary: `${count}, paused` };

  const progressing = conditionOf(deployment, 'Progressing');
  if (isObserved(deployment) && progressing?.reason === 'ProgressDeadlineExceeded') {
    return { state: 'failing', summary: `${count}, rollout failing`, message: progressing.message };
  }
  return health;
}

function statefulSetHealth(set: StatefulSet): Health {
  const { replicas = 0, updatedReplicas = 0, readyReplicas } = set.status;
  const wanted = set.spec.replicas ?? 1;
  const { type, rollingUpdate } = set.spec.updateStrategy ?? {};
  const isUpdated = type === 'OnDelete' || updatedReplicas >= wanted - (rollingUpdate?.partition ?? 0);
  return rollout(set, readyReplicas, wanted, isUpdated && replicas <= wanted);
}

function daemonSetHealth(set: DaemonSet): Health {
  const { desiredNumberScheduled = 0, updatedNumberScheduled = 0, numberReady, numberAvailable = 0 } = set.status;
  const isUpdated = set.spec.updateStrategy?.type === 'OnDelete' || updatedNumberScheduled >= desiredNumberScheduled;
  return rollout(set, numberReady, desiredNumberScheduled, isUpdated, numberAvailable);
}

/** `Failed` is set only once all its pods have ended, which on a lost node is never. */
export const failureOf = (job: Resource): Condition | undefined =>
  ['Failed', 'FailureTarget'].map((type) => conditionOf(job, type)).find((one) => one?.status === 'True');

function jobHealth(job: Job): Health {
  const failed = failureOf(job);
  if (failed) return { state: 'failing', summary: failed.reason ?? 'Failed', message: failed.message };
  if (isTrue(job, 'Complete')) return { state: 'healthy', summary: 'Complete' };
  return job.spec.suspend ? { state: 'suspended', summary: 'suspended' } : { state: 'progressing', summary: 'Running' };
}

function cronJobHealth({ spec }: CronJob): Health {
  return spec.suspend
    ? { state: 'suspended', summary: 'suspended' }
    : { state: 'healthy', summary: spec.schedule ?? '' };
}
