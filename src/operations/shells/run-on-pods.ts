import pLimit from 'p-limit';
import type { LiveCluster } from '../../cluster/live-cluster.ts';
import { messageOf } from '../../kube/errors.ts';
import { type Ending, Exec } from '../../kube/streams/exec.ts';
import { counted } from '../../model/format.ts';
import type { Pod } from '../../model/kinds.ts';
import { describe } from '../../model/resource.ts';
import { trim } from '../../model/trim.ts';
import type { Progress } from './container-start.ts';
import { isMissingProgram, isWindowsPod, usualContainerOf } from './containers.ts';
import { KeptOutput } from './kept-output.ts';
import { type Choice, whyNoLonger, type Wish } from './pod-selection.ts';
import { whyEnded } from './shell.ts';

const PODS_AT_ONCE = 16;
const MAX_POD_CHARS = 2 ** 20;
const MAX_TOTAL_CHARS = 16 * 2 ** 20;
const MAX_TIMEOUT_S = 86_400;
/** The command travels in the URL, and front ends cut that at 8 to 64 kB. */
const MAX_COMMAND_CHARS = 64 * 1024;

export interface Run extends Wish {
  /** A program and its arguments, or a line for the pod's shell. */
  command: string[] | string;
  /** For each pod, from its start. */
  timeoutSeconds?: number;
}

export interface PodResult {
  pod: string;
  /** Null if the command was not seen to end. `error` then says why. */
  exitCode: number | null;
  output: string;
  error?: string;
}

export interface RunResult {
  results: PodResult[];
  skipped: Choice['skipped'];
}

export function parseCommand(value: unknown): string[] {
  const isWords = Array.isArray(value) && value.every((word) => typeof word === 'string');
  if (!isWords || !value[0])
    throw new Error(`"command" must be a list of words such as ["ls", "-l"], not ${JSON.stringify(value)}.`);
  if (value.join(' ').length > MAX_COMMAND_CHARS)
    throw new Error(`"command" is longer than ${MAX_COMMAND_CHARS.toLocaleString('en')} characters.`);
  return value;
}

export function checkTimeout(seconds: number | undefined): number | undefined {
  if (seconds === undefined || (seconds > 0 && seconds <= MAX_TIMEOUT_S)) return seconds;
  throw new Error(`"timeoutSeconds" must be above 0 and at most ${MAX_TIMEOUT_S}, not ${seconds}.`);
}

/** Once cancelled, it returns what it has. It throws if the command started nowhere. */
export async function runOnPods(cluster: LiveCluster, run: Run, choice: Choice, progress: Progress) {
  const { chosen, scope } = choice;
  const signal = AbortSignal.any([progress.signal, cluster.signal]);
  const maxChars = Math.min(MAX_POD_CHARS, MAX_TOTAL_CHARS / chosen.length);
  const skipped = [...choice.skipped];
  const obstacles = new Map<Pod, string | undefined>();
  let done = 0;
  const results = await pLimit(PODS_AT_ONCE).map(chosen, async (pod) => {
    const reason = signal.aborted ? 'cancelled before its turn' : await whyNotNow(cluster, pod, run, signal);
    if (reason) {
      skipped.push({ pod: pod.name, reason });
      obstacles.set(pod, reason);
      return [];
    }
    const { hasStarted, ...result } = await runOnPod(cluster, pod, run, maxChars, signal);
    if (!hasStarted) obstacles.set(pod, result.error);
    progress.report(`${++done} of ${chosen.length} done`);
    return [result];
  });
  if (obstacles.size < chosen.length) return { results: results.flat(), skipped } satisfies RunResult;
  signal.throwIfAborted();
  const [first] = chosen.map((pod) => `${pod.name}: ${obstacles.get(pod)?.replace(/\.$/, '')}.`);
  const others = chosen.length > 1 ? ` Nor did it start on ${counted(chosen.length - 1, 'other pod')}.` : '';
  throw new Error(`Can't run the command on ${describe(scope)} in ${scope.context}. ${first}${others}`);
}

/** A dialog or a queue lies between the choice and the run. A leader's label must not come from a watch that lags. */
async function whyNotNow(cluster: LiveCluster, chosen: Pod, run: Run, signal: AbortSignal) {
  const isByLabel = typeof run.pods === 'object' && 'label' in run.pods;
  // If it can't be read, the watch is all that we have.
  const read = isByLabel ? await cluster.read(chosen, signal).catch(() => undefined) : undefined;
  return whyNoLonger(cluster.model, chosen, read ? trim(read, cluster.name) : cluster.model.get(chosen), run);
}

/** In order of preference. An image with no shell can still run a line of plain words. */
function commandsFor(command: Run['command'], isWindows: boolean): string[][] {
  if (typeof command !== 'string') return [command];
  const words = /^[\w @%+=:,./-]+$/.test(command) ? [command.trim().split(/ +/)] : [];
  return [isWindows ? ['cmd.exe', '/c', command] : ['sh', '-c', command], ...words];
}

async function runOnPod(cluster: LiveCluster, pod: Pod, run: Run, maxChars: number, cancelled: AbortSignal) {
  const { timeoutSeconds, container = usualContainerOf(pod) } = run;
  const timeout = new AbortController();
  const timer = timeoutSeconds && setTimeout(() => timeout.abort(), timeoutSeconds * 1000);
  const signal = AbortSignal.any([cancelled, timeout.signal]);
  const output = new KeptOutput(maxChars);
  let ending: Ending = { type: 'closed' };
  let hasStarted = false;
  for (const command of commandsFor(run.command, isWindowsPod(cluster.model, pod))) {
    const query = { container, command, stdout: true, stderr: true };
    try {
      const request = { path: cluster.pathOf(pod, 'exec'), query, signal };
      ending = await (await Exec.open(cluster.client, request, (text) => output.add(text))).ending;
      hasStarted = !(ending.type === 'failed' && isMissingProgram(ending.message));
      if (hasStarted) break;
    } catch (error) {
      ending = signal.aborted ? { type: 'closed' } : { type: 'failed', message: messageOf(error) };
      break;
    }
  }
  clearTimeout(timer);

  const result: PodResult & { hasStarted: boolean } = {
    pod: pod.name,
    exitCode: null,
    output: output.toString(),
    hasStarted,
  };
  if (ending.type === 'exited') return { ...result, exitCode: ending.code };
  const interrupted = cluster.signal.aborted ? 'disconnected' : 'cancelled';
  const stopped = timeout.signal.aborted ? `timed out after ${timeoutSeconds} s` : interrupted;
  const why = ending.type === 'closed' ? stopped : whyEnded(ending);
  // Kubernetes has no way to signal the process.
  return {
    ...result,
    error: hasStarted && ending.type !== 'failed' ? `${why}; the command may still be running` : why,
  };
}
