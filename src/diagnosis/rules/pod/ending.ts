// Tells apart the ways in which a container's run ends, since each needs a different fix.
import type { KubeEvent } from '../../../model/events.ts';
import { counted } from '../../../model/format.ts';
import type { ContainerStatus } from '../../../model/kinds.ts';
import { refOf } from '../../../model/resource.ts';
import type { Description } from '../../fault.ts';
import type { Evidence } from '../../finding.ts';
import { clip, quote, titled } from '../../text.ts';
import type { PodCase } from './case.ts';
import { probeAdvice } from './readiness.ts';

export type Ending = NonNullable<NonNullable<ContainerStatus['state']>['terminated']>;

interface Verdict {
  title: string;
  nextSteps: string[];
  /** Of the field at fault, within the container. */
  path?: string[];
  events?: (KubeEvent | undefined)[];
}

const LOG_LINES = 12;
const MAX_LOG_LINE_LENGTH = 400;
const SIGKILL_EXIT = 137;
/** How a process ends when it is told to stop. */
const STOPPED_EXITS = [0, SIGKILL_EXIT, 143];
const SIGNALS: Record<number, string> = {
  132: 'SIGILL',
  134: 'SIGABRT',
  135: 'SIGBUS',
  139: 'SIGSEGV',
  143: 'SIGTERM',
};

export function describeEnding(subject: PodCase, status: ContainerStatus, ending: Ending | undefined): Description {
  const { pod, model } = subject;
  const { name, restartCount, state } = status;
  const events = subject.events(name);
  const neverRan = !ending || /StartError|ContainerCannotRun/.test(ending.reason ?? '');
  const log = neverRan ? '' : model.logTail(pod, name);
  const message = ending?.message ?? (ending ? undefined : state?.waiting?.message);
  const verdict =
    outOfMemory(subject, name, ending) ??
    killedByKubelet(subject, name, ending, events ?? []) ??
    cannotRun(subject, name, ending, neverRan ? (message ?? '') : (log ?? ''), neverRan) ??
    exited(subject, name, ending);

  const facts = [
    ending && `${ending.reason ?? 'Ended'}, exit code ${ending.exitCode}`,
    restartCount > 0 && counted(restartCount, 'restart'),
    state?.waiting?.reason,
  ];
  const isLog = !neverRan && subject.container(name)?.terminationMessagePolicy === 'FallbackToLogsOnError';
  const lastWords = quote(pod, message).map((one) => (isLog ? { ...one, isLog } : one));
  return {
    title: verdict.title,
    cause: subject.workload,
    evidence: [
      ...(verdict.events ?? []).flatMap((event) => quote(pod, event?.message)),
      ...quote(pod, `${subject.label(name)}: ${facts.filter(Boolean).join(', ')}`),
      ...(message && log?.includes(message.trim()) ? [] : lastWords),
      ...logEvidence(subject, log),
    ],
    nextSteps: verdict.nextSteps,
    field: { type: 'container', container: name, path: verdict.path ?? ['name'] },
    isPartial: log === undefined || !events,
  };
}

function logEvidence({ pod }: PodCase, log: string | undefined): Evidence[] {
  const whole = log?.trimEnd();
  if (!whole) return [];
  const lines = whole.split('\n');
  // A stack trace pushes the line that says what went wrong out of the tail.
  const headline = lines
    .slice(0, -LOG_LINES)
    .findLast((line) => /^(panic:|fatal error:|Caused by:|Exception in|\w*Error:)/.test(line));
  const text = [...(headline ? [headline, '…'] : []), ...lines.slice(-LOG_LINES)]
    .map((line) => clip(line, MAX_LOG_LINE_LENGTH))
    .join('\n');
  return [{ from: refOf(pod), text, ...(text !== whole && { whole }), isLog: true }];
}

function outOfMemory(subject: PodCase, name: string, ending: Ending | undefined): Verdict | undefined {
  if (ending?.reason !== 'OOMKilled' && !/OOM-killed/.test(ending?.message ?? '')) return undefined;
  const limit = subject.container(name)?.resources?.limits?.memory;
  return {
    title: `${subject.label(name)} ran out of memory (OOMKilled${limit ? `, limit ${limit}` : ''})`,
    nextSteps: [
      limit
        ? `Raise the memory limit from ${limit}, or make the program use less. Its log will not say why it stopped.`
        : `It has no memory limit, so ${subject.node} itself ran out. Request the memory that it needs.`,
    ],
    path: limit ? ['resources', 'limits', 'memory'] : ['resources'],
  };
}

function killedByKubelet(
  subject: PodCase,
  name: string,
  ending: Ending | undefined,
  events: KubeEvent[],
): Verdict | undefined {
  // Repeats of an event are dropped, so an old one counts if this run also ended as a stopped process does.
  const fitsRun = ({ lastTime }: KubeEvent) =>
    !ending || STOPPED_EXITS.includes(ending.exitCode) || !(Date.parse(lastTime) < Date.parse(ending.startedAt ?? ''));
  const hook = events.findLast((event) => event.reason === 'FailedPostStartHook' && fitsRun(event));
  if (hook) {
    return {
      title: `The postStart hook of ${subject.label(name).toLowerCase()} fails`,
      nextSteps: ['Correct the hook: when it fails, the container is killed.'],
      path: ['lifecycle', 'postStart'],
      events: [hook],
    };
  }
  const kill = events.findLast((event) => /failed (liveness|startup) probe/.test(event.message) && fitsRun(event));
  const isStopped = ending && STOPPED_EXITS.includes(ending.exitCode);
  const failure = events.findLast((event) => /^(Liveness|Startup) probe (failed|errored)/.test(event.message));
  const witness = kill ?? (isStopped ? failure : undefined);
  if (!witness) return undefined;
  const kind = /startup probe/i.test(witness.message) ? 'startup' : 'liveness';
  return {
    title: `${kind === 'startup' ? 'Startup' : 'Liveness'} probe keeps killing ${subject.label(name).toLowerCase()}`,
    nextSteps: [
      probeAdvice(failure?.message ?? ''),
      `If it is only slow to start, ${kind === 'startup' ? "raise the probe's failureThreshold" : 'add a startupProbe that covers its start-up'}.`,
    ],
    path: [`${kind}Probe`],
    events: [failure, kill],
  };
}

/** `output` may be a log, so no title quotes it unless the container never ran. */
function cannotRun(
  subject: PodCase,
  name: string,
  ending: Ending | undefined,
  output: string,
  neverRan: boolean,
): Verdict | undefined {
  const label = subject.label(name);
  if (/exec format error/.test(output)) {
    return {
      title: `${label} cannot run on this node's architecture (exec format error)`,
      nextSteps: ["Build the image for the node's architecture. If the entrypoint is a script, give it a #! line."],
      path: ['image'],
    };
  }
  if (!neverRan || !ending) return undefined;
  const [, command, why = ''] = /exec: \\?"([^"\\]+)\\?": (.*)/.exec(output) ?? [];
  return {
    title: command
      ? `${label} cannot start: ${command} ${/permission denied/.test(why) ? 'is not executable' : 'not found in the image'}`
      : titled(`${label} cannot start`, output),
    nextSteps: [
      command ? 'Correct the command, or the image that should hold it.' : "Correct what the runtime's message names.",
    ],
    path: [command ? 'command' : /mount/.test(output) ? 'volumeMounts' : 'name'],
  };
}

function exited(subject: PodCase, name: string, ending: Ending | undefined): Verdict {
  const label = subject.label(name);
  const readLog = 'Read the end of the log of the run that failed.';
  if (!ending) return { title: `${label} keeps crashing`, nextSteps: [readLog] };
  const { exitCode } = ending;
  if (exitCode === 0) {
    return {
      title: `${label} keeps exiting (exit code 0)`,
      nextSteps: ['Keep its process in the foreground. If it is meant to finish, run it as a Job.'],
      path: ['command'],
    };
  }
  if (exitCode === SIGKILL_EXIT) {
    const suspect = subject.container(name)?.livenessProbe ? 'its liveness probe' : 'another process';
    return {
      title: `${label} was killed (exit code 137)`,
      nextSteps: [
        `Two causes fit, and the cluster reports neither: ${suspect}, or lack of memory for a child process or on the node.`,
      ],
    };
  }
  const hint = SIGNALS[exitCode] ?? { 126: 'command not executable', 127: 'command not found' }[exitCode];
  const verb = subject.pod.spec.restartPolicy === 'Never' ? 'failed' : 'crashes';
  return { title: `${label} ${verb} with exit code ${exitCode}${hint ? ` (${hint})` : ''}`, nextSteps: [readLog] };
}
