// A Helm action that failed. Its error often only says that it gave up waiting, and a rollback removes the pods.
import { hooksIn } from '../../../model/flux/members.ts';
import type { FluxObject } from '../../../model/flux/types.ts';
import { healthOf } from '../../../model/health/health.ts';
import { within } from '../../../model/indexes.ts';
import { isWorkloadKind } from '../../../model/kinds.ts';
import type { Model } from '../../../model/model.ts';
import { managersOf, memberContextOf, membersOf } from '../../../model/ownership.ts';
import { type Condition, conditionOf, isTrue, keyOf, type Ref, refOf } from '../../../model/resource.ts';
import type { Description, Fault } from '../../fault.ts';
import type { Remedy } from '../../finding.ts';
import type { Memory, Remains } from '../../memory.ts';
import { quote, titled } from '../../text.ts';
import { describeRolledBack, isGone, keptFault, withSymptom } from '../kept.ts';
import { remoteStep, unsettledMembersOf } from '../members.ts';
import { namedIn, resolve } from './health-check.ts';
import { meaningFor, ownFault, reconcileRemedy } from './own.ts';

const GAVE_UP =
  /deadline exceeded|timed out|timeout waiting|not ready|stalled resources|retries exhausted|after \d+ attempt|[Rr]ollback to|uninstall/;
/** Says that it failed, and no more. */
const NO_REASON = /^((Helm )?\w+ failed[^:]*)?$/;
const HOOK_FAILED = /((?:pre|post)-(?:install|upgrade|rollback|delete))|\b(test)(?: hook| failed)|\bhooks? failed/;
/** A fault that ended longer than this before the release failed is another story. */
const RELATED_MS = 10 * 60_000;

export const isReleaseFailure = ({ kind }: FluxObject, { reason = '' }: Condition): boolean =>
  kind === 'HelmRelease' &&
  /^(Install|Upgrade|Test|Rollback|Uninstall|RetriesExceeded|MissingRollbackTarget)/.test(reason);

export function releaseFault(model: Model, release: FluxObject, error: Condition, memory: Memory): Fault {
  const message = error.message ?? '';
  const stalled = conditionOf(release, 'Stalled');
  const isExhausted =
    (stalled?.status === 'True' && stalled.reason === 'RetriesExceeded') ||
    /retries exhausted/.test(`${message} ${conditionOf(release, 'Ready')?.message}`);
  const reset: Remedy = {
    title: `Reset and retry ${release.name}`,
    command: 'reconcile',
    target: refOf(release),
    options: { reset: true },
  };
  const remediated = isTrue(release, 'Remediated') ? conditionOf(release, 'Remediated') : undefined;
  const aside = {
    evidence: [error, conditionOf(release, 'Remediated'), isExhausted ? stalled : undefined].flatMap((condition) =>
      quote(release, condition?.message),
    ),
    nextSteps: isExhausted
      ? [
          `HelmRelease ${release.name} has used up its retries. It tries again only after a change, or a reconcile with reset.`,
        ]
      : [],
    remedies: [isExhausted ? reset : reconcileRemedy(release)],
  };

  const hook = HOOK_FAILED.exec(message);
  if (meaningFor(model, release, message) || !(hook || GAVE_UP.test(message) || NO_REASON.test(message))) {
    const fault = ownFault(model, release, error);
    const describe = () => {
      const description = fault.describe();
      return (
        description && withSymptom(description, { ...fault, aside: { ...aside, evidence: aside.evidence.slice(1) } })
      );
    };
    return { ...fault, describe };
  }

  const hooks = hook ? hooksOf(model, release, hook[1] ?? hook[2] ?? '') : [];
  const remains = relatedRemains(memory.of(release), error);
  const symptom: Fault = {
    id: `${release.key}#reconcile`,
    level: 'error',
    isSymptom: true,
    waitsOn: [...hooks, ...resolve(model, release, namedIn(message))],
    waitsOnMembers: true,
    aside,
    describe: () => {
      const rolledBack = remediated && describeRolledBack(model, release);
      const own = () =>
        describeUnexplained(model, release, error, {
          hook: hook?.[0],
          isExhausted,
          isRemediated: !!remediated,
          remains,
        });
      return withSymptom(rolledBack ?? own(), symptom);
    },
  };
  return remains &&
    (remediated || hook || conditionOf(release, 'Ready')?.status === 'Unknown') &&
    isGone(model, remains.pod)
    ? keptFault(model, release, remains, symptom)
    : symptom;
}

const relatedRemains = (remains: Remains | undefined, { lastTransitionTime = '' }: Condition): Remains | undefined =>
  remains && !(Date.parse(remains.endedAt) < Date.parse(lastTransitionTime) - RELATED_MS) ? remains : undefined;

/** Hooks are in no inventory. Those without labels that name a release are found by their phase. */
function hooksOf(model: Model, release: FluxObject, phase: string): Ref[] {
  const context = memberContextOf(model, release);
  const mark = hooksIn(release.spec.targetNamespace ?? release.namespace);
  return (context === undefined ? [] : model.findRefs('mark', within(context, mark))).filter(
    (hook) =>
      model.placed(hook)?.annotations['helm.sh/hook']?.includes(phase) &&
      managersOf(model, hook).every((manager) => keyOf(manager) === release.key),
  );
}

interface Circumstances {
  hook: string | undefined;
  isExhausted: boolean;
  isRemediated: boolean;
  remains: Remains | undefined;
}

function describeUnexplained(
  model: Model,
  release: FluxObject,
  error: Condition,
  circumstances: Circumstances,
): Description {
  const { hook, isExhausted, isRemediated, remains } = circumstances;
  const action = /install/i.test(`${error.reason} ${error.message?.slice(0, 30)}`) ? 'install' : 'upgrade';
  const unsettled = unsettledMembersOf(model, release);
  const workloads = membersOf(model, release).flatMap((member) => (isWorkloadKind(member) && model.get(member)) || []);
  const isWellNow =
    workloads.length > 0 && workloads.every((workload) => healthOf(model, workload).state === 'healthy');
  let title = `Helm ${action} ${NO_REASON.test(error.message ?? '') ? 'failed' : 'timed out'}`;
  let step =
    'Find the object that did not become ready. If it is only slow, raise spec.timeout. A message about a rate limiter means no more than the timeout.';
  if (hook) {
    title = titled(
      `Helm ${/test/.test(hook) ? 'test' : `${hook.replace(/ ?hooks? failed/, '')} hook`} failed`,
      error.message,
    );
    step =
      'No failed pod of the hook is left to read. Keep it next time by dropping hook-failed from helm.sh/hook-delete-policy.';
  } else if (isRemediated) {
    title = `Helm ${action} failed and was ${action === 'install' ? 'uninstalled' : 'rolled back'}`;
    step =
      'The failing pods are gone, and any events that said why have expired. Retry while connected, and the cause will be kept.';
  } else if (isExhausted) {
    title = `Helm ${action} ran out of retries${isWellNow ? ', though its workloads are healthy now' : ''}`;
    if (isWellNow) step = 'There is no live fault left. Reconcile with reset.';
  }
  return {
    title,
    cause: release,
    evidence: [...quote(release, error.message), ...unsettled, ...(remains?.description.evidence ?? [])],
    nextSteps: [remoteStep(model, release) ?? step],
  };
}
