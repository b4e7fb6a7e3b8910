import type { Health, HealthState } from '../health/health.ts';
import { conditions, defineKind, type ResourceOf } from '../kinds.ts';
import { fields } from '../shape.ts';

interface RawRollout {
  spec?: { replicas?: number; paused?: boolean };
  status?: {
    phase?: string;
    message?: string;
    abort?: boolean;
    currentPodHash?: string;
    readyReplicas?: number;
    observedGeneration?: string;
  };
}

export const ROLLOUT = defineKind<RawRollout>('argoproj.io', 'Rollout')(fields('replicas', 'paused'), {
  ...fields('phase', 'message', 'abort', 'currentPodHash', 'readyReplicas', 'observedGeneration'),
  conditions,
});

const STATES: Record<string, HealthState> = { Healthy: 'healthy', Paused: 'suspended', Degraded: 'failing' };

export function rolloutHealth({ generation, spec, status }: ResourceOf<typeof ROLLOUT>): Health {
  const phase = status.observedGeneration === String(generation) ? (status.phase ?? 'Progressing') : 'Progressing';
  const count = `${status.readyReplicas ?? 0}/${spec.replicas ?? 1} ready`;
  const summary = phase === 'Healthy' ? count : `${count}, ${phase}`;
  return { state: STATES[phase] ?? 'progressing', summary, message: status.message };
}
