import type { Diagnosis } from '../diagnosis/diagnosis.ts';
import { ROLLOUT } from '../model/argo/rollout.ts';
import { within } from '../model/indexes.ts';
import { NODE, POD, SERVICE, WORKLOAD_KINDS } from '../model/kinds.ts';
import type { Model } from '../model/model.ts';
import { topWorkloadsOf } from '../model/ownership.ts';
import { keyOf, type Ref, uniqueRefs } from '../model/resource.ts';
import { allFindings } from './report.ts';

export const EVERYTHING = ['cause', 'deployer', 'workload', 'source', 'service', 'node', 'pod'] as const;

/** `source` includes automation; `cause` is the cause of a finding, whatever its kind. */
export type Category = (typeof EVERYTHING)[number];

/** The objects that a command could be asked about: those that fail first, then in the order of `categories`. */
export function candidatesOf(
  { model, diagnosis }: { model: Model; diagnosis: Diagnosis },
  clusters: { name: string }[],
  categories: readonly Category[],
): Ref[] {
  const findings = allFindings(diagnosis);
  const listers: Record<Category, (context: string) => Ref[]> = {
    cause: (context) => findings.map(({ cause }) => cause).filter((cause) => cause.context === context),
    deployer: (context) => model.findRefs('role', within(context, 'deployer')),
    source: (context) => ['source', 'automation'].flatMap((role) => model.findRefs('role', within(context, role))),
    workload: (context) => [
      ...[...WORKLOAD_KINDS, ROLLOUT].flatMap((kind) => model.ofKind(context, kind)),
      ...topWorkloadsOf(model, context).filter((ref) => !POD.is(ref)),
    ],
    service: (context) => model.ofKind(context, SERVICE),
    node: (context) => model.ofKind(context, NODE),
    pod: (context) => model.ofKind(context, POD),
  };
  const all = uniqueRefs(categories.flatMap((category) => clusters.flatMap(({ name }) => listers[category](name))));
  const failing = new Set(findings.flatMap(({ cause, affects }) => [cause, ...affects].map(keyOf)));
  const { first = [], rest = [] } = Object.groupBy(all, (ref) => (failing.has(keyOf(ref)) ? 'first' : 'rest'));
  return [...first, ...rest];
}
