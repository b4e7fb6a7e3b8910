// What is drawn beneath an object: a few by themselves, and the rest in folds.
import { counted } from '../model/format.ts';
import { isDeployer } from '../model/gitops.ts';
import { POD } from '../model/kinds.ts';
import { compareText, isKind } from '../model/resource.ts';
import type { Keyed } from './graph-facts.ts';
import type { Fold, Sketch } from './graph-sketch.ts';

/** How many of a sort are drawn by themselves beneath what the user asked about. Elsewhere it is one. */
const MAX_UNFOLDED = { workloads: 4, unhealthyPods: 2 };

/** Failing objects stand apart. Other states share a fold, so that each reconciliation doesn't rearrange the graph. */
export function drawGroup(sketch: Sketch, parent: Keyed | undefined, group: Fold, maxUnfolded: number): void {
  const { troubled = [], rest = [] } = Object.groupBy(group.refs, (ref) =>
    sketch.facts.of(ref).severity ? 'troubled' : 'rest',
  );
  const drawAlone = (ref: Keyed) => {
    if (sketch.drawn.has(ref.key)) return;
    sketch.draw(ref);
    // A source doesn't name what applied it.
    if (parent && !sketch.leadsTo(parent.key, ref.key)) sketch.join(parent, ref);
  };
  for (const [sort, all] of Object.entries({ troubled, rest })) {
    for (const ref of all) if (sketch.toggled.get(ref.key)) drawAlone(ref);
    const refs = all.filter((ref) => !sketch.has(ref));
    const [first] = refs;
    if (!first) continue;
    if (all.length <= maxUnfolded || (refs.length === 1 && maxUnfolded > 0)) refs.forEach(drawAlone);
    else {
      const id = `${sort} ${group.id} ${parent?.key ?? ''}`;
      sketch.fold({ ...group, id, refs });
      if (parent) sketch.join(parent, first, id);
    }
  }
}

/** `isFocus`: the user asked about this object or what holds it, so its healthy parts matter too. */
export function drawBranch(sketch: Sketch, ref: Keyed, isFocus: boolean, isOnPath: boolean): void {
  const { facts } = sketch;
  const below = isKind(ref, POD) ? [] : facts.below(ref);
  const {
    pods = [],
    deployers = [],
    workloads = [],
    others = [],
  } = Object.groupBy(below, (child) => {
    if (isKind(child, POD)) return 'pods';
    return isDeployer(child) ? 'deployers' : facts.of(child).isWorkload ? 'workloads' : 'others';
  });
  const card = sketch.draw(ref);
  const hasRevisions = pods.some((pod) => facts.of(pod).pod?.isOld);
  const revisionOf = (pod: Keyed) => (!hasRevisions ? undefined : facts.of(pod).pod?.isOld ? 'old' : 'new');

  const hidden = below.filter((child) => !sketch.has(child));
  const isOpen = sketch.toggled.get(ref.key) ?? (isFocus || (isOnPath && !isDeployer(ref)));
  if (hidden.length > 0 || sketch.toggled.get(ref.key)) {
    card.isOpen = isOpen;
    const noun = pods.length === below.length ? 'pod' : 'object';
    card.count = hidden.length < below.length ? `${hidden.length} more` : counted(hidden.length, noun);
  }
  if (isOpen) {
    const most = isFocus ? MAX_UNFOLDED.workloads : 1;
    const sorts = Map.groupBy(pods, (pod) => `${revisionOf(pod)} ${facts.of(pod).pod?.isHealthy ? 'up' : 'down'}`);
    for (const [id, refs] of [...sorts].sort(([a], [b]) => compareText(a, b))) {
      const group = { id, refs, noun: 'pod', revision: revisionOf(refs[0] as Keyed) } as const;
      drawGroup(sketch, ref, group, isFocus && id.endsWith('down') ? MAX_UNFOLDED.unhealthyPods : 1);
    }
    drawGroup(sketch, ref, { id: 'workloads', refs: workloads, noun: 'workload' }, most);
    drawGroup(sketch, ref, { id: 'deployers', refs: deployers, noun: 'GitOps object' }, most);
    for (const other of others) facts.parts.model.needKind(other);
    drawGroup(sketch, ref, { id: 'others', refs: others, noun: 'other object' }, 1);
  }
  for (const pod of pods) if (sketch.drawn.has(pod.key)) sketch.draw(pod).revision = revisionOf(pod);
}
