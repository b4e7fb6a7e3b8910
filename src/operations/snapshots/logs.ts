import type { Cluster } from '../../cluster/cluster.ts';
import { logKey } from '../../cluster/snapshot/format.ts';
import type { Diagnosis } from '../../diagnosis/diagnosis.ts';
import { allFindings } from '../../fleet/report.ts';
import { POD } from '../../model/kinds.ts';
import type { Model } from '../../model/model.ts';
import { containerStatusesOf, isTroubled } from '../../model/pod-status.ts';
import { until } from '../../model/reactive.ts';
import { keyOf, type Ref, uniqueRefs } from '../../model/resource.ts';

/** Each costs a request. */
const MAX_PODS = 200;

/** The ends of the logs of troubled pods' ended runs, first those that findings quote. */
export async function logsOf(
  { model, diagnosis }: { model: Model; diagnosis: Diagnosis },
  cluster: Cluster,
  selection: Ref[] | undefined,
  signal: AbortSignal,
): Promise<Record<string, string>> {
  const candidates = selection ?? model.ofKind(cluster.name, POD);
  const allowed = new Set(candidates.map(keyOf));
  const quoted = allFindings(diagnosis).flatMap(({ evidence }) => evidence.map(({ from }) => from));
  const runs = uniqueRefs([...quoted.filter((ref) => allowed.has(keyOf(ref))), ...candidates])
    .map((ref) => model.get(ref))
    .filter(POD.is)
    .filter((pod) => isTroubled(pod) && pod.status.phase !== 'Succeeded')
    .map((pod) =>
      containerStatusesOf(pod)
        .filter(({ state, lastState }) => (state?.terminated ? state.terminated.exitCode !== 0 : lastState?.terminated))
        .map(({ name }) => ({ pod, name })),
    )
    .filter((ended) => ended.length > 0)
    .slice(0, MAX_PODS)
    .flat();
  return await until(() => {
    // From the model, so that the run is the one that the diagnosis asks for.
    const tails = runs.map(({ pod, name }) => {
      const current = model.get(pod);
      return [logKey(pod, name), POD.is(current) ? cluster.logTail(current, name) : ''] as const;
    });
    if (tails.some(([, text]) => text === undefined)) return undefined;
    return Object.fromEntries(tails.filter(([, text]) => text)) as Record<string, string>;
  }, signal);
}
