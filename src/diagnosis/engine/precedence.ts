// Which causes are shown, and how severe they are.
import { POD } from '../../model/kinds.ts';
import type { Model } from '../../model/model.ts';
import { membersOf } from '../../model/ownership.ts';
import { compareText, type Resource } from '../../model/resource.ts';
import { type Fault, WEIGHTS } from '../fault.ts';
import type { Cause } from './cause.ts';
import type { Causes } from './causes.ts';

/** An object that has a fault. */
export interface Witness {
  resource: Resource;
  fault: Fault;
}

export const bestFirst = (a: Witness, b: Witness): number =>
  Number(a.fault.isSymptom ?? false) - Number(b.fault.isSymptom ?? false) ||
  WEIGHTS[b.fault.level] - WEIGHTS[a.fault.level] ||
  (b.fault.rank ?? 0) - (a.fault.rank ?? 0) ||
  compareText(a.resource.key, b.resource.key);

/** A symptom gives way to whatever explains it. Of two that explain each other, the one with the lower id stands. */
export function givesWay(all: Causes, cause: Cause, { resource, fault }: Witness): boolean {
  const isDeeper = (other: Cause) =>
    other.isFirm ||
    other.id < cause.id ||
    !other.testimony().some((witness) => cause.spread.explained.has(witness.resource.key));
  return !!fault.isSymptom && all.explainersOf(resource.key).some((other) => other !== cause && isDeeper(other));
}

function ownWeightOf(cause: Cause): number {
  const witnesses = cause.testimony();
  const weigh = ({ fault }: Witness) => (witnesses.length < (fault.quorum ?? 0) ? 0 : WEIGHTS[fault.level]);
  return witnesses.reduce((worst, witness) => Math.max(worst, weigh(witness)), 0);
}

/** A cause is as bad as the worst symptom that it hides, unless a firm cause as bad as that hides it too. */
export function weightOf(all: Causes, cause: Cause): number {
  let weight = ownWeightOf(cause);
  for (const key of weight < WEIGHTS.error ? cause.spread.explained : []) {
    for (const { id, isSymptom, level } of all.reports.outlined(key)) {
      if (!isSymptom || id === cause.id || WEIGHTS[level] <= weight) continue;
      const isAsBad = (other: Cause) => other.id !== id && other.isFirm && ownWeightOf(other) >= WEIGHTS[level];
      if (!all.explainersOf(key).some(isAsBad)) weight = WEIGHTS[level];
    }
  }
  return weight;
}

/** A symptom that showed while its cause was still loading would be a second alarm for one fault. */
export function awaitsEvidence(model: Model, { resource, fault }: Witness): boolean {
  if (!fault.isSymptom) return false;
  const awaited = [...(fault.waitsOn ?? []), ...(fault.waitsOnMembers ? membersOf(model, resource) : [])];
  const contexts = new Set([resource, ...awaited].map(({ context }) => context));
  const pods = [...contexts].map((context) => ({ group: POD.group, kind: POD.kind, context }));
  return [...pods, ...awaited].some((scope) => model.coverage(scope) === 'loading');
}
