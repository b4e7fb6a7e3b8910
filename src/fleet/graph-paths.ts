// The ways from what the user asked about to each root cause.
import type { Finding } from '../diagnosis/finding.ts';
import { keyOf } from '../model/resource.ts';
import { POD } from '../model/kinds.ts';
import { type FactStore, type Keyed, keyed } from './graph-facts.ts';
import type { Sketch } from './graph-sketch.ts';

/** Of a longer path only the ends are drawn, and the middle is folded. */
const MAX_PATH_LENGTH = 12;
const KEPT_AT_EACH_END = 4;

/** A finding's chain is one of many ways to its cause, and need not pass through `start`. */
export function pathFrom(facts: FactStore, start: Keyed, { chain, cause, affects }: Finding): Keyed[] {
  const steps = chain.map(keyed);
  const position = steps.findIndex(({ key }) => key === start.key);
  if (position >= 0) return steps.slice(position);

  const involved = new Set([cause, ...affects].map(keyOf));
  const reached = new Map<string, { ref: Keyed; from?: string }>([[start.key, { ref: start }]]);
  for (const { ref } of reached.values()) {
    if (POD.is(ref)) continue;
    const { sources, dependencies } = facts.of(ref);
    for (const next of [...sources, ...dependencies, ...facts.below(ref)])
      if (involved.has(next.key) && !reached.has(next.key)) reached.set(next.key, { ref: next, from: ref.key });
  }
  // Where the chain is never met, as for another application on the same dead node, the deepest victim leads to the cause.
  const meeting = steps.findLastIndex(({ key }) => reached.has(key));
  const path = meeting < 0 ? [keyed(cause)] : steps.slice(meeting + 1);
  let step = meeting < 0 ? [...reached.values()].at(-1) : reached.get(steps[meeting]?.key ?? '');
  for (; step; step = reached.get(step.from ?? '')) path.unshift(step.ref);
  return path;
}

export function drawPath(sketch: Sketch, path: Keyed[], finding: Finding): void {
  const ends = [...path];
  const middle =
    path.length > MAX_PATH_LENGTH ? ends.splice(KEPT_AT_EACH_END, path.length - 2 * KEPT_AT_EACH_END) : undefined;
  for (const ref of ends) sketch.draw(ref);
  const ids = ends.map(({ key }) => key);
  for (const [index, id] of ids.slice(1).entries()) {
    const before = ids[index] as string;
    if (middle && index + 1 === KEPT_AT_EACH_END) {
      const fold = `between ${before} ${id}`;
      sketch.fold({ id: fold, refs: middle, noun: 'object', caption: 'Along the way' });
      const runsUpstream = sketch.leadsTo(middle[0]?.key, before);
      sketch.link(runsUpstream ? id : before, fold, finding.severity);
      sketch.link(fold, runsUpstream ? before : id, finding.severity);
    } else sketch.step(before, id, finding.severity);
  }
  if (!sketch.findings.has(finding.id)) sketch.markCause(finding);
}
