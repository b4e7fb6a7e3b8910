import type { ContainerStatus } from '../../../model/kinds.ts';
import { type Fault, GRACE_MS, RECENT_MS } from '../../fault.ts';
import type { PodCase } from './case.ts';
import { describeEnding, type Ending } from './ending.ts';
import { probeBudgetMs } from './readiness.ts';

const MIN_PROOF_MS = 10_000;
const LOOP_RESTARTS = 3;

/** A container whose last run ended badly, and that has not yet shown that it is over that. */
export function crashFault(subject: PodCase, status: ContainerStatus): Fault | undefined {
  const { state, lastState, name, restartCount } = status;
  const ending = state?.terminated ?? lastState?.terminated;
  const isBackingOff = !!state?.waiting?.reason?.match(/BackOff|Error/);
  if (!isBackingOff && (!ending || !isBad(subject, status, ending))) return undefined;

  const isOom = ending?.reason === 'OOMKilled';
  const fault: Fault = {
    id: subject.id(`run:${name}`),
    level: 'error',
    rank: isOom ? 2 : ending ? 1 : 0,
    describe: () => describeEnding(subject, status, ending),
  };
  if (isBackingOff || state?.terminated) return fault;
  if (!ending) return undefined;

  const startedAt = state?.running?.startedAt ?? ending.finishedAt;
  if (!subject.isOlderThan(startedAt, proofMs(subject, status, ending))) return fault;
  if (subject.isOlderThan(ending.finishedAt, RECENT_MS.crash)) return undefined;
  // A program that crashed at once and now runs is over it. One that is killed, or dies after a good while, will again.
  const isLooping = restartCount >= LOOP_RESTARTS;
  if (isOom && isLooping) return fault;
  const mayRecur = isOom || (isLooping && (ending.exitCode > 128 || !(runMsOf(ending) < RECENT_MS.crash)));
  return mayRecur ? { ...fault, level: 'warning', isHarmless: true } : undefined;
}

function isBad({ pod }: PodCase, { name, restartCount, state }: ContainerStatus, ending: Ending): boolean {
  // The runtime lost the container, as when its node restarts.
  if (/Unknown$/.test(ending.reason ?? '') && pod.status.phase !== 'Failed') return false;
  const init = pod.spec.initContainers?.find((container) => container.name === name);
  // A sidecar is killed when the rest of its pod has finished.
  if (init?.restartPolicy === 'Always' && pod.status.phase === 'Failed') return false;
  if (ending.exitCode !== 0 || ending.reason === 'OOMKilled') return true;
  const mustKeepRunning = (init ? init.restartPolicy : (pod.spec.restartPolicy ?? 'Always')) === 'Always';
  // One clean exit is how some programs reload.
  return mustKeepRunning && restartCount + Number(!!state?.terminated) > 1;
}

const runMsOf = ({ startedAt = '', finishedAt = '' }: Ending): number => Date.parse(finishedAt) - Date.parse(startedAt);

/** How long the new run must last to count as recovered. Between crashes a container can be running and ready. */
function proofMs(subject: PodCase, { name, ready }: ContainerStatus, ending: Ending): number {
  const lastRunMs = runMsOf(ending);
  const loopMs = lastRunMs < RECENT_MS.crash ? Math.min(2 * lastRunMs + MIN_PROOF_MS, RECENT_MS.crash) : 0;
  return ready ? loopMs : Math.max(loopMs, probeBudgetMs(subject.container(name)) + GRACE_MS.unready);
}
