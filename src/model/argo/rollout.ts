import type { Health, HealthState } from '../health/health.ts';
import { conditions, defineKind, type ResourceOf } from '../kinds.ts';
import { fields } from '../shape.ts';

interface RawRollout {
  spec?: { replicas?: number; paused?: boolean };
  status?: {
    phase?: string;
    message?: string;
    abort?: boolean;
    pauseConditions?: { reason?: string }[];
    currentPodHash?: string;
    replicas?: number;
    updatedReplicas?: number;
    readyReplicas?: number;
    availableReplicas?: number;
    observedGeneration?: string;
    workloadObservedGeneration?: string;
  };
}

export const ROLLOUT = defineKind<RawRollout>('argoproj.io', 'Rollout')(fields('replicas', 'paused'), {
  ...fields('phase', 'message', 'abort', 'pauseConditions', 'currentPodHash'),
  ...fields('replicas', 'updatedReplicas', 'readyReplicas', 'availableReplicas'),
  ...fields('observedGeneration', 'workloadObservedGeneration'),
  conditions,
});

type Rollout = ResourceOf<typeof ROLLOUT>;

const STATES: Record<string, HealthState> = { Healthy: 'healthy', Paused: 'suspended', Degraded: 'failing' };

/** Old controllers wrote a hash as the observed generation, which is never behind. */
function isObserved({ generation = 0, annotations, status }: Rollout): boolean {
  const workloadGeneration = Number(annotations['rollout.argoproj.io/workload-generation']);
  const isBehind = Number(status.observedGeneration ?? (status.phase ? generation : -1)) < generation;
  return !isBehind && !(Number(status.workloadObservedGeneration) < workloadGeneration);
}

/** For controllers that write no phase. */
function derivedPhaseOf({ spec, status }: Rollout): { phase: string; message?: string } {
  const failure = status.conditions?.find(
    ({ type, reason }) =>
      type === 'InvalidSpec' || reason === 'RolloutAborted' || reason === 'ProgressDeadlineExceeded',
  );
  if (failure) return { phase: 'Degraded', message: failure.message };
  if (spec.paused || status.pauseConditions?.length) return { phase: 'Paused' };
  const { replicas = 0, updatedReplicas = 0, availableReplicas = 0 } = status;
  const isDone = updatedReplicas >= Math.max(spec.replicas ?? 1, replicas) && availableReplicas >= updatedReplicas;
  return { phase: isDone ? 'Healthy' : 'Progressing' };
}

export function rolloutHealth(rollout: Rollout): Health {
  const { spec, status } = rollout;
  const reported = status.phase ? { phase: status.phase, message: status.message } : derivedPhaseOf(rollout);
  const phase = isObserved(rollout) ? reported.phase : 'Progressing';
  const count = `${status.readyReplicas ?? 0}/${spec.replicas ?? 1} ready`;
  const summary = phase === 'Healthy' ? count : `${count}, ${phase}`;
  return { state: STATES[phase] ?? 'progressing', summary, message: reported.message };
}
