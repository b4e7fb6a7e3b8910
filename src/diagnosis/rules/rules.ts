// Which rules judge which object. A rule that throws on an odd object falls back to the object's own words.
import { APPLICATION } from '../../model/argo/application.ts';
import { ROLLOUT } from '../../model/argo/rollout.ts';
import { isEvent } from '../../model/events.ts';
import { adapterFor } from '../../model/gitops.ts';
import { type Health, healthOf } from '../../model/health/health.ts';
import { CLAIM, CRON_JOB, DEPLOYMENT, isWorkloadKind, JOB, NODE, POD, REPLICA_SET } from '../../model/kinds.ts';
import type { Model } from '../../model/model.ts';
import { isTrue, type Resource } from '../../model/resource.ts';
import { after, type Description, type Fault, GRACE_MS } from '../fault.ts';
import type { Memory } from '../memory.ts';
import { named, quote, titled } from '../text.ts';
import { applicationFaults, applicationSetFaults, isTellingCondition, isUnseen } from './argo/application.ts';
import { claimFaults } from './claim.ts';
import { controllerFaults, dutyOf } from './controller.ts';
import { customFaults } from './custom.ts';
import { deletionFaults } from './deletion.ts';
import { fluxFaults, isFrozenUnready } from './flux/flux.ts';
import { cronJobFaults, firstRunFaults, hasLastRunFailed, hasNeverRun, jobFaults } from './job.ts';
import { nodeFaults } from './node.ts';
import { isPodSuspect, podFaults } from './pod/pod.ts';
import { workloadFaults } from './workload.ts';

const isUnsettled = (model: Model, resource: Resource): boolean =>
  ['failing', 'progressing'].includes(healthOf(model, resource).state) || isTrue(resource, 'ReplicaFailure');

/** Whether the rules need to look at an object at all. It depends on nothing but the object. */
export function isSuspect(model: Model, resource: Resource): boolean {
  try {
    if (POD.is(resource)) return isPodSuspect(resource);
    if (isEvent(resource)) return false;
    if (resource.deletionTimestamp) return true;
    if (REPLICA_SET.is(resource) && (DEPLOYMENT.is(resource.owner) || ROLLOUT.is(resource.owner))) return false;
    if (CRON_JOB.is(resource)) return hasLastRunFailed(resource) || hasNeverRun(resource);
    if (APPLICATION.is(resource) && (isUnseen(resource) || resource.status.conditions?.some(isTellingCondition)))
      return true;
    return isUnsettled(model, resource) || !!dutyOf(resource) || isFrozenUnready(resource);
  } catch {
    return true;
  }
}

function applyRules(model: Model, resource: Resource, memory: Memory): Fault[] {
  if (POD.is(resource)) return podFaults(model, resource);
  if (NODE.is(resource)) return nodeFaults(model, resource);
  if (resource.deletionTimestamp) return deletionFaults(model, resource);
  if (CLAIM.is(resource)) return claimFaults(model, resource);
  if (JOB.is(resource)) return jobFaults(model, resource, memory);
  if (CRON_JOB.is(resource)) return (hasNeverRun(resource) ? firstRunFaults : cronJobFaults)(model, resource);
  if (isWorkloadKind(resource) || REPLICA_SET.is(resource) || ROLLOUT.is(resource)) {
    const own = isUnsettled(model, resource) ? workloadFaults(model, resource, memory) : [];
    return [...own, ...controllerFaults(model, resource)];
  }
  if (APPLICATION.is(resource)) return applicationFaults(model, resource, memory);
  if (!adapterFor(resource)) return customFaults(model, resource);
  return resource.kind === 'ApplicationSet'
    ? applicationSetFaults(model, resource)
    : fluxFaults(model, resource, memory);
}

export function faultsOf(model: Model, resource: Resource, memory: Memory): Fault[] {
  try {
    return applyRules(model, resource, memory);
  } catch (error) {
    const isFailing = healthIfKnown(model, resource)?.state === 'failing';
    const level = isFailing ? 'error' : after(model, resource, resource.creationTimestamp, GRACE_MS.slow, 'warning');
    return [
      { id: `${resource.key}#unjudged`, level, isSymptom: true, describe: () => inOwnWords(model, resource, error) },
    ];
  }
}

export function describeSafely(model: Model, resource: Resource, fault: Fault): Description | undefined {
  try {
    const description = fault.describe();
    if (description?.evidence.length !== 0) return description;
    return { ...description, evidence: quote(resource, healthOf(model, resource).summary || 'It gives no message') };
  } catch (error) {
    return inOwnWords(model, resource, error);
  }
}

function healthIfKnown(model: Model, resource: Resource): Health | undefined {
  try {
    return healthOf(model, resource);
  } catch {
    return undefined;
  }
}

function inOwnWords(model: Model, resource: Resource, error: unknown): Description {
  const { summary, message } = healthIfKnown(model, resource) ?? {};
  return {
    title: titled(named(resource), summary || 'its status cannot be read'),
    cause: resource,
    evidence: quote(resource, typeof message === 'string' ? message : summary),
    nextSteps: [`Open its YAML and events. SyncSleuth could not analyse it further (${String(error)}).`],
  };
}
