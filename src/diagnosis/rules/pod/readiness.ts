import type { Container, ContainerStatus, Pod } from '../../../model/kinds.ts';
import type { Model } from '../../../model/model.ts';
import { containerStatusesOf } from '../../../model/pod-status.ts';
import { conditionOf, isTrue } from '../../../model/resource.ts';
import { after, type Fault, GRACE_MS, type Level } from '../../fault.ts';
import { quote } from '../../text.ts';
import type { PodCase } from './case.ts';

/** How long the container's own probes allow it to take to become ready. */
export function probeBudgetMs(container: Container | undefined): number {
  const seconds = [container?.startupProbe, container?.readinessProbe].map((probe) =>
    probe ? (probe.initialDelaySeconds ?? 0) + (probe.periodSeconds ?? 10) * (probe.failureThreshold ?? 3) : 0,
  );
  return 1000 * seconds.reduce((sum, part) => sum + part);
}

export function probeAdvice(message: string): string {
  if (/connection refused/.test(message)) {
    return "Nothing listens where the probe connects. Either it is still starting, or the probe's port is wrong, or it listens on 127.0.0.1 only.";
  }
  if (/statuscode: 4\d\d/.test(message)) return "Correct the probe's path, or let it through without credentials.";
  if (/statuscode: 5\d\d/.test(message))
    return 'The program itself says that it is unwell: read its log, and check what it depends on.';
  if (/deadline exceeded|timed out|[Tt]imeout/.test(message)) {
    return "It answers too slowly. Raise the probe's timeoutSeconds, or check whether a CPU limit throttles it.";
  }
  return "Check the probe against what the container does, and read the container's log.";
}

/** It has only just started, or only just stopped being ready. */
export function isTooYoungToTell(model: Model, pod: Pod): boolean {
  if (isTrue(pod, 'Ready')) return false;
  const starts = containerStatusesOf(pod).map(({ ready, state }) => (ready ? undefined : state?.running?.startedAt));
  const times = [conditionOf(pod, 'Ready')?.lastTransitionTime, ...starts];
  return times.some((time) => !model.isOlderThan(pod.context, time, GRACE_MS.podStart));
}

/** A pod that runs, with no container failing, but is not ready. */
export function unreadyFault(subject: PodCase): Fault[] {
  const { pod } = subject;
  const unready = containerStatusesOf(pod).find(({ ready, state }) => !ready && state?.running);
  const ready = conditionOf(pod, 'Ready');
  if (isTooYoungToTell(subject.model, pod)) return [];
  if (unready) return [probeFault(subject, unready)];
  // A Job's pod is not ready once one of its containers has finished.
  if (pod.spec.restartPolicy !== 'Always' && pod.spec.restartPolicy) return [];
  const gate = pod.spec.readinessGates?.find(({ conditionType }) => !isTrue(pod, conditionType))?.conditionType;
  return [
    {
      id: subject.id('unready'),
      level: after(subject.model, pod, ready?.lastTransitionTime ?? subject.scheduledAt, GRACE_MS.slow, 'warning'),
      describe: () => ({
        title: gate ? `Readiness gate ${gate} is not met` : 'Pod is running but not ready',
        cause: subject.workload,
        evidence: [
          ...quote(pod, gate && conditionOf(pod, gate)?.message),
          ...quote(pod, ready?.message ?? ready?.reason),
        ],
        nextSteps: [
          gate
            ? 'Check the controller that sets this condition, often that of a load balancer.'
            : "Open the pod's events.",
        ],
      }),
    },
  ];
}

function probeFault(subject: PodCase, status: ContainerStatus): Fault {
  const { pod } = subject;
  const { name } = status;
  const kind = status.started === false && subject.container(name)?.startupProbe ? 'Startup' : 'Readiness';
  return {
    // As for a crash: it is one fault if a container is unready, is killed for it, and is unready again.
    id: subject.id(`run:${name}`),
    level: levelOf(subject, status),
    describe() {
      const events = subject.events(name);
      const failure = events?.findLast(({ message }) => message.startsWith(`${kind} probe`))?.message;
      const why = /connection refused|statuscode: \d+|deadline exceeded|timed out/.exec(failure ?? '')?.[0];
      const hint = why ? ` (${why.replace('statuscode:', 'HTTP').replace('deadline exceeded', 'timed out')})` : '';
      return {
        title: `${kind} probe of ${subject.label(name).toLowerCase()} fails${hint}`,
        cause: subject.workload,
        evidence: quote(pod, failure ?? conditionOf(pod, 'Ready')?.message ?? `${subject.label(name)} is not ready`),
        nextSteps: [probeAdvice(failure ?? '')],
        field: { type: 'container', container: name, path: [`${kind.toLowerCase()}Probe`] },
        isPartial: !events,
      };
    },
  };
}

function levelOf(subject: PodCase, { name, state }: ContainerStatus): Level {
  const { model, pod } = subject;
  const startedAt = state?.running?.startedAt ?? subject.scheduledAt;
  const unreadyAt = conditionOf(pod, 'Ready')?.lastTransitionTime;
  const wasReady = Date.parse(unreadyAt ?? '') > Date.parse(startedAt ?? '') + 1000;
  if (wasReady) return after(model, pod, unreadyAt, GRACE_MS.unready);
  const budgetMs = probeBudgetMs(subject.container(name));
  if (!subject.isOlderThan(startedAt, budgetMs + GRACE_MS.unready)) return 'early';
  return subject.isOlderThan(startedAt, budgetMs + GRACE_MS.slow) ? 'error' : 'warning';
}
