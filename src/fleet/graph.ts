// Chooses what a graph shows. However large the cluster, it has few cards: the ways to the worst root causes, and folds.
import type { Finding } from '../diagnosis/finding.ts';
import { adapterFor, isDeployer } from '../model/gitops.ts';
import { within } from '../model/indexes.ts';
import { byName, type Ref, uniqueRefs } from '../model/resource.ts';
import { drawBranch, drawGroup } from './graph-branches.ts';
import { type FactStore, isOrigin, type Keyed, keyed } from './graph-facts.ts';
import { drawPath, pathFrom } from './graph-paths.ts';
import { Sketch } from './graph-sketch.ts';
import type { Graph } from './graph-types.ts';
import { allFindings } from './report.ts';

const MAX_DRAWN_CAUSES = 20;
const MAX_UPSTREAM = 8;
/** A context with no more GitOps objects than this has them all drawn. */
const SMALL_CONTEXT = 12;
/** In a larger one, a source or dependency is drawn if this share of them hang from it. */
const HUB_SHARE = 0.2;

/** Without `ref`, the whole context. */
export interface GraphSubject {
  context: string;
  ref?: Ref;
}

export interface BuiltGraph {
  graph: Graph;
  /** The object behind each card and item. */
  refs: ReadonlyMap<string, Ref>;
}

/** Reactive. Undefined while the facts of a large graph are being gathered. */
export function buildGraph(
  facts: FactStore,
  { context, ref }: GraphSubject,
  toggled: ReadonlyMap<string, boolean>,
): BuiltGraph | undefined {
  return facts.pass(() => {
    const sketch = new Sketch(facts, toggled, context);
    const findings = ref ? drawObject(sketch, keyed(ref)) : drawContext(sketch, context);
    const causeCount = new Set([...findings.map(({ id }) => id), ...sketch.findings.keys()]).size;
    return { graph: { edges: sketch.edges(), cards: [...sketch.cards.values()], causeCount }, refs: sketch.refs };
  });
}

function drawObject(sketch: Sketch, subject: Keyed): Finding[] {
  sketch.draw(subject).isSubject = true;
  const findings = drawCausesOf(sketch, subject);
  drawUpstream(sketch, subject, true);
  drawBranches(sketch, new Set([subject.key]));
  return findings;
}

function drawContext(sketch: Sketch, context: string): Finding[] {
  const { facts } = sketch;
  const { model, diagnosis } = facts.parts;
  const inRole = (role: string) => model.findRefs('role', within(context, role));
  const findings = allFindings(diagnosis).filter(({ chain }) => chain.some((ref) => ref.context === context));
  for (const finding of findings.slice(0, MAX_DRAWN_CAUSES)) drawPath(sketch, finding.chain.map(keyed), finding);

  const deployers = (inRole('deployer') as Keyed[]).sort(byName);
  const isSmall = deployers.length <= SMALL_CONTEXT;
  for (const ref of deployers) if (isSmall || sketch.toggled.get(ref.key)) sketch.draw(ref);
  for (const [hub, ...same] of Map.groupBy(deployers.flatMap(sketch.above), ({ key }) => key).values())
    if (hub && same.length + 1 >= deployers.length * HUB_SHARE) sketch.draw(hub);
  for (const ref of [...sketch.drawn.values()]) drawUpstream(sketch, ref, false);

  const holderOf = (ref: Keyed) => sketch.above(ref).find(({ key }) => sketch.drawn.has(key))?.key ?? '';
  const undrawn = deployers.filter((ref) => !sketch.has(ref));
  for (const [holder, refs] of Map.groupBy(undrawn, holderOf))
    drawGroup(sketch, sketch.drawn.get(holder), { id: 'deployers', refs, noun: 'GitOps object' }, 1);

  const sources = ([...inRole('source'), ...inRole('automation')] as Keyed[]).sort(byName);
  drawGroup(sketch, undefined, { id: 'sources', refs: sources, noun: 'object', caption: 'Sources and automation' }, 0);

  const tops = uniqueRefs(inRole('workload').flatMap((ref) => facts.unmanagedTop(ref) ?? [])).sort(byName);
  const unmanaged = { id: 'unmanaged', refs: tops, noun: 'workload', caption: 'Not managed by GitOps' };
  drawGroup(sketch, undefined, unmanaged, deployers.length === 0 ? SMALL_CONTEXT : 0);
  drawBranches(sketch, new Set());
  return findings;
}

function drawCausesOf(sketch: Sketch, ref: Keyed): Finding[] {
  const findings = sketch.facts.parts.diagnosis.concerning(ref);
  for (const finding of findings.slice(0, MAX_DRAWN_CAUSES))
    drawPath(sketch, pathFrom(sketch.facts, ref, finding), finding);
  return findings;
}

/** Sources and dependencies, and for a workload what deploys it. */
function drawUpstream(sketch: Sketch, start: Keyed, foldsTheRest: boolean): void {
  const found = new Map([[start.key, start]]);
  for (const ref of found.values()) {
    if (!foldsTheRest && found.size > MAX_UPSTREAM) break;
    const { sources, dependencies, parents } = sketch.facts.of(ref);
    for (const next of [...sources, ...dependencies, ...(adapterFor(ref) ? [] : parents)]) found.set(next.key, next);
  }
  const upstream = [...found.values()].filter((ref) => !sketch.has(ref));
  for (const [index, ref] of upstream.entries())
    if (index < MAX_UPSTREAM || sketch.toggled.get(ref.key)) sketch.draw(ref);
  const refs = upstream.filter(({ key }) => !sketch.drawn.has(key));
  if (!foldsTheRest || refs.length === 0) return;
  sketch.fold({ id: 'upstream', refs, noun: 'GitOps object', caption: 'Further dependencies' });
  const hangsFromThem = (ref: Keyed) => sketch.above(ref).some(({ key }) => refs.some((one) => one.key === key));
  for (const ref of sketch.drawn.values()) if (hangsFromThem(ref)) sketch.link('upstream', ref.key);
}

/** Goes on to what it draws itself. The workloads of an object in `focus` join it. */
function drawBranches(sketch: Sketch, focus: Set<string>): void {
  for (const ref of sketch.drawn.values()) {
    if (isOrigin(ref)) continue;
    if (sketch.toggled.get(ref.key)) {
      focus.add(ref.key);
      drawCausesOf(sketch, ref);
    }
    if (!isDeployer(ref) && sketch.facts.of(ref).parents.some(({ key }) => focus.has(key))) focus.add(ref.key);
    drawBranch(sketch, ref, focus.has(ref.key), !!sketch.facts.of(ref).severity);
  }
}
