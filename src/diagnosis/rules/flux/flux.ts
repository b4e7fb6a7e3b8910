import { eventsOf } from '../../../model/events.ts';
import { errorOf, isStatic, isSuspended, isUnobserved } from '../../../model/flux/status.ts';
import type { FluxObject } from '../../../model/flux/types.ts';
import { isDeployer } from '../../../model/gitops.ts';
import type { Model } from '../../../model/model.ts';
import { type Condition, conditionOf, isTrue } from '../../../model/resource.ts';
import { after, conduit, type Fault, GRACE_MS, sinceCreation } from '../../fault.ts';
import type { Memory } from '../../memory.ts';
import { named, quote, titled } from '../../text.ts';
import { controllerNameFor } from '../controller.ts';
import { needMembers, unsettledMembersOf } from '../members.ts';
import { dependencyFaults } from './dependencies.ts';
import { healthCheckFault } from './health-check.ts';
import { isReleaseFailure, releaseFault } from './helm.ts';
import { ownFault, reconcileRemedy } from './own.ts';
import { isWaitingForSource, sourceWaitFaults } from './sources.ts';

export function fluxFaults(model: Model, object: FluxObject, memory: Memory): Fault[] {
  if (isSuspended(object)) return suspendedFaults(object);
  if (isStatic(object)) return [];
  const error = errorOf(object) ?? retriedErrorOf(model, object);
  if (!error) return isUnobserved(object) ? unobservedFaults(model, object, memory) : progressFaults(model, object);
  if (error.reason === 'DependencyNotReady' && isDeployer(object)) return dependencyFaults(model, object, error);
  if (isWaitingForSource(error)) return sourceWaitFaults(model, object, error);
  needMembers(model, object);
  if (error.reason === 'HealthCheckCanceled') return progressFaults(model, object);
  if (
    error.reason === 'HealthCheckFailed' ||
    /^(health check failed|timeout waiting for: \[)/i.test(error.message ?? '')
  ) {
    return [healthCheckFault(model, object, error)];
  }
  return [
    isReleaseFailure(object, error) ? releaseFault(model, object, error, memory) : ownFault(model, object, error),
  ];
}

/** It was suspended before it became ready, so whatever waits for it goes on waiting. */
export const isFrozenUnready = (object: FluxObject): boolean =>
  isDeployer(object) && isSuspended(object) && !!conditionOf(object, 'Ready') && !isTrue(object, 'Ready');

/** A suspended object keeps the conditions of its last run. They are no finding, but a failing member is still their cause. */
function suspendedFaults(object: FluxObject): Fault[] {
  if (!isFrozenUnready(object)) return [];
  const nextSteps = [`${named(object)} is suspended: it takes no fix, and stays not ready, until it is resumed.`];
  return [conduit(object.key, { waitsOnMembers: true, aside: { nextSteps } })];
}

/** For an object first seen in the middle of a retry, the error is left only in its events. */
function retriedErrorOf(model: Model, object: FluxObject): Condition | undefined {
  if (isTrue(object, 'Ready') || conditionOf(object, 'Reconciling')?.reason !== 'ProgressingWithRetry')
    return undefined;
  const warning = eventsOf(model, object)?.findLast(({ type }) => type === 'Warning');
  return (
    warning && {
      type: 'Ready',
      reason: warning.reason,
      message: warning.message,
      lastTransitionTime: warning.firstTime,
    }
  );
}

const UNIT_MS: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000 };

const durationMs = (text = ''): number =>
  [...text.matchAll(/([\d.]+)(ms|s|m|h)/g)].reduce(
    (sum, [, count, unit = '']) => sum + Number(count) * (UNIT_MS[unit] ?? 0),
    0,
  );

/** It is at work. A member that fails meanwhile holds it up, long before the timeout says so. */
function progressFaults(model: Model, object: FluxObject): Fault[] {
  const ready = conditionOf(object, 'Ready');
  if (ready?.status === 'True') return [];
  const waitsOnMembers = isDeployer(object);
  const since = sinceCreation(object, ready?.lastTransitionTime);
  if (waitsOnMembers && model.isOlderThan(object.context, since, GRACE_MS.podStart)) needMembers(model, object);
  return [
    {
      id: `${object.key}#reconcile`,
      level: after(model, object, since, durationMs(object.spec.timeout) + GRACE_MS.verySlow, 'warning'),
      isSymptom: true,
      waitsOnMembers,
      describe: () => ({
        title: titled(`${named(object)} does not finish reconciling`, ready?.message),
        cause: object,
        evidence: [
          ...quote(object, ready ? (ready.message ?? `Ready is ${ready.status}`) : 'No Ready condition'),
          ...unsettledMembersOf(model, object),
        ],
        nextSteps: [`Open its events, and check that ${controllerNameFor(object)} is working.`],
      }),
    },
  ];
}

function unobservedFaults(model: Model, object: FluxObject, memory: Memory): Fault[] {
  const ready = conditionOf(object, 'Ready');
  const since = memory.specChangedAt(object) ?? ready?.lastTransitionTime ?? object.creationTimestamp;
  if (!model.isOlderThan(object.context, since, GRACE_MS.slow)) return ready ? progressFaults(model, object) : [];
  const controller = controllerNameFor(object);
  const shard = object.labels['sharding.fluxcd.io/key'];
  const observed = ready?.observedGeneration ?? object.status.observedGeneration;
  return [
    {
      id: `${object.context}|${controller}/${shard ?? ''}#unobserved`,
      level: 'warning',
      isSymptom: true,
      describe: () => ({
        title: `${controller} has not picked up ${named(object)}`,
        cause: object,
        evidence: quote(
          object,
          ready ? `generation is ${object.generation}, but observedGeneration is ${observed}` : 'It has no conditions',
        ),
        nextSteps: [
          shard
            ? `Check that a ${controller} serves the shard ${shard}.`
            : `Check that ${controller} is installed and watches this namespace. If it runs, read its log and restart it.`,
        ],
        remedies: [reconcileRemedy(object)],
      }),
    },
  ];
}
