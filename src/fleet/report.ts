import type { Cluster } from '../cluster/cluster.ts';
import type { Diagnosis } from '../diagnosis/diagnosis.ts';
import type { Finding } from '../diagnosis/finding.ts';
import { caughtUp, until } from '../model/reactive.ts';
import { type Ref, refOf } from '../model/resource.ts';
import type { Fleet } from './fleet.ts';

export interface Report {
  contexts: { name: string; state: 'live' | 'stale' | 'failed' | 'snapshot'; error?: string; unreadable: string[] }[];
  findings: {
    context: string;
    severity: 'error' | 'warning';
    title: string;
    cause: Ref;
    affects: Ref[];
    evidence: { from: Ref; text: string }[];
    nextSteps: string[];
  }[];
}

/** There is no more to wait for: what hasn't loaded won't until the connection is back. */
export function hasLoadedOrFailed(cluster: Cluster): boolean {
  const { state } = cluster.status();
  return state === 'stale' || (state !== 'connecting' && cluster.isLoaded());
}

/** Resolves once each context has loaded, evidence included, or has failed. */
export async function settled(fleet: Fleet, signal?: AbortSignal): Promise<void> {
  const isSettled = () => fleet.all().every((cluster) => hasLoadedOrFailed(cluster) && !cluster.isFetching());
  do {
    await until(isSettled, signal);
    // What has just loaded may make the diagnosis ask for more.
    await caughtUp();
  } while (!isSettled());
}

export function reportOf(fleet: Fleet, findings: Finding[]): Report {
  return {
    contexts: fleet.all().map((cluster) => {
      const { state, error } = cluster.status();
      return {
        name: cluster.name,
        state: state === 'connecting' ? 'failed' : state,
        ...(error && { error }),
        unreadable: cluster.unreadable(),
      };
    }),
    findings: findings.map(({ severity, title, cause, affects, evidence, nextSteps }) => ({
      context: cause.context,
      severity,
      title,
      cause: refOf(cause),
      affects: affects.map(refOf),
      evidence: evidence.map(({ from, text }) => ({ from: refOf(from), text })),
      nextSteps,
    })),
  };
}

export const allFindings = (diagnosis: Diagnosis): Finding[] =>
  diagnosis.ids().flatMap((id) => diagnosis.get(id) ?? []);
