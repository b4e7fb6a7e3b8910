// The scheduler's simplest checks, to tell which nodes were ever meant for a pod.
import type { Node, Pod } from '../../../model/kinds.ts';

interface Requirement {
  key: string;
  operator: string;
  values?: string[];
}

function meets(value: string | undefined, { operator, values = [] }: Requirement): boolean {
  const isListed = value !== undefined && values.includes(value);
  const verdicts: Record<string, boolean> = {
    In: isListed,
    NotIn: !isListed,
    Exists: value !== undefined,
    DoesNotExist: value === undefined,
    Gt: Number(value) > Number(values[0]),
    Lt: Number(value) < Number(values[0]),
  };
  return verdicts[operator] ?? false;
}

export function isSelectedBy({ spec }: Pod, node: Node): boolean {
  const terms = spec.affinity?.nodeAffinity?.requiredDuringSchedulingIgnoredDuringExecution?.nodeSelectorTerms;
  return (
    Object.entries(spec.nodeSelector ?? {}).every(([name, value]) => node.labels[name] === value) &&
    (terms?.some(
      ({ matchExpressions = [], matchFields = [] }) =>
        matchExpressions.every((one) => meets(node.labels[one.key], one)) &&
        matchFields.every((one) => meets(node.name, one)),
    ) ??
      true)
  );
}

/** As `key=value`. */
export const untoleratedTaintsOf = ({ spec }: Pod, node: Node): string[] =>
  (node.spec.taints ?? [])
    .filter(({ effect }) => effect !== 'PreferNoSchedule')
    .filter(
      (taint) =>
        !spec.tolerations?.some(
          ({ key, operator, value = '', effect }) =>
            (!effect || effect === taint.effect) &&
            (operator === 'Exists' ? !key || key === taint.key : key === taint.key && value === (taint.value ?? '')),
        ),
    )
    .map(({ key, value }) => (value ? `${key}=${value}` : key));

function amountOf(quantity: string): number {
  const [, digits, prefix, binary] = /^(.*?)([mkKMGTPE]?)(i?)$/.exec(quantity) ?? [];
  const power = prefix === 'm' ? -1 : prefix ? 'KMGTPE'.indexOf(prefix.toUpperCase()) + 1 : 0;
  return Number(digits) * (binary ? 1024 : 1000) ** power;
}

export function hasRoomWhenEmpty({ spec }: Pod, { status: { allocatable } }: Node): boolean {
  const requests = spec.containers?.flatMap(({ resources }) => Object.entries(resources?.requests ?? {})) ?? [];
  return !allocatable || requests.every(([name, quantity]) => amountOf(quantity) <= amountOf(allocatable[name] ?? '0'));
}
