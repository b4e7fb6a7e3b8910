import type { Node } from '../kinds.ts';
import { type Condition, conditionOf } from '../resource.ts';
import type { Health } from './health.ts';

/** The kubelet's own, and those of the node problem detector. */
const PROBLEM_TYPES = /(Pressure|Unavailable|Problem|Unhealthy|Deadlock)$|^(Readonly|Corrupt|Frequent)/;

/** A node that has yet to report is not down. */
export const isNodeDown = (node: Node): boolean => (conditionOf(node, 'Ready')?.status ?? 'True') !== 'True';

export const pressuresOf = (node: Node): Condition[] =>
  (node.status.conditions ?? []).filter(({ type, status }) => status === 'True' && PROBLEM_TYPES.test(type));

export const taintsOf = (node: Node): string[] =>
  (node.spec.taints ?? []).map(({ key, value, effect }) => `${key}${value ? `=${value}` : ''}:${effect}`);

export function nodeHealth(node: Node): Health {
  const ready = conditionOf(node, 'Ready');
  if (!ready) return { state: 'progressing', summary: 'Unknown' };
  const pressures = pressuresOf(node);
  const words = [ready.status === 'True' ? 'Ready' : 'NotReady', ...pressures.map(({ type }) => type)];
  if (node.spec.unschedulable) words.push('cordoned');
  const problem = ready.status === 'True' ? pressures[0] : ready;
  return { state: problem ? 'failing' : 'healthy', summary: words.join(', '), message: problem?.message };
}
