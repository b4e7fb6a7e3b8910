// Tells new failures and recoveries from what was there already.
import type { Cluster } from '../cluster/cluster.ts';
import type { Diagnosis } from '../diagnosis/diagnosis.ts';
import type { Finding } from '../diagnosis/finding.ts';
import { react, untracked } from '../model/reactive.ts';
import { keyOf } from '../model/resource.ts';
import type { Fleet } from './fleet.ts';
import type { Mutes } from './mutes.ts';
import { allFindings } from './report.ts';

export interface NewsListener {
  onFailures(findings: Finding[]): void;
  onRecoveries(findings: Finding[]): void;
}

/** News is told once it has been quiet this long, so that a burst is told once, but no later than the second figure. */
export const NEWS_TIMING = { quietMs: 2500, longestWaitMs: 15_000 };

export function watchForNews(
  { fleet, diagnosis, mutes }: { fleet: Fleet; diagnosis: Diagnosis; mutes: Mutes },
  listener: NewsListener,
  { quietMs, longestWaitMs } = NEWS_TIMING,
): { dispose(): void } {
  const told = new WeakMap<Cluster, Map<string, Finding>>();
  const findingsIn = (cluster: Cluster) =>
    new Map(
      allFindings(diagnosis)
        .filter(({ cause }) => cause.context === cluster.name)
        .map((finding) => [finding.id, finding]),
    );
  const isLive = (cluster: Cluster) => cluster.status().state === 'live';
  let timer: NodeJS.Timeout | undefined;
  let dueMs: number | undefined;

  const tell = () => {
    dueMs = undefined;
    const failures: Finding[] = [];
    const recoveries: Finding[] = [];
    for (const cluster of fleet.all().filter(isLive)) {
      const before = told.get(cluster);
      if (!before) continue;
      const now = findingsIn(cluster);
      told.set(cluster, now);
      const gone = [...before.values()].filter(({ id }) => !now.has(id));
      const fresh = [...now.values()].filter(({ id }) => !before.has(id));
      // A finding that gives way to a better account of the same trouble is no news either way.
      const [goneCauses, freshCauses] = [gone, fresh].map(
        (findings) => new Set(findings.map(({ cause }) => keyOf(cause))),
      );
      failures.push(...fresh.filter(({ id, cause }) => !mutes.has(id) && !goneCauses?.has(keyOf(cause))));
      recoveries.push(...gone.filter(({ cause }) => !freshCauses?.has(keyOf(cause)) && !diagnosis.severityOf(cause)));
      for (const id of mutes.idsIn(cluster.name)) if (!now.has(id)) mutes.delete(id);
    }
    if (failures.length > 0) listener.onFailures(failures);
    if (recoveries.length > 0) listener.onRecoveries(recoveries);
  };

  const reaction = react(() => {
    diagnosis.ids();
    for (const cluster of fleet.all().filter(isLive)) {
      if (!told.has(cluster) && cluster.isLoaded() && !cluster.isFetching())
        told.set(
          cluster,
          untracked(() => findingsIn(cluster)),
        );
    }
    dueMs ??= Date.now() + longestWaitMs;
    clearTimeout(timer);
    timer = setTimeout(tell, Math.min(quietMs, dueMs - Date.now())).unref();
  });
  return {
    dispose() {
      reaction.dispose();
      clearTimeout(timer);
    },
  };
}
