// How far a fault travels. Owners, dependencies and inventories can all be cyclic.
import { adapterFor } from '../../model/gitops.ts';
import { compareText, keyOf, type Ref, refOf } from '../../model/resource.ts';
import type { Follower, Graph, Vertex } from './graph.ts';

export interface Spread {
  /** The keys of the objects that the fault keeps from working, and whose own symptoms it therefore explains. */
  explained: Set<string>;
  /** Those, the objects that have the fault, and all above or fed by them. */
  reached: Map<string, Vertex>;
}

export const NO_SPREAD: Spread = { explained: new Set(), reached: new Map() };

/** Past this, new vertices work out their links in jobs of their own, so that no job is long. */
const MAX_INLINE_VERTICES = 100;

/** Follows one cause through the graph, and tells `follower` when it is worth following again. */
export class Tracer {
  private readonly followed = new Set<Vertex>();

  constructor(
    private readonly graph: Graph,
    private readonly follower: Follower,
  ) {}

  /** Undefined while some links are still being worked out. */
  trace(blocked: Ref[], harmless: Ref[]): Spread | undefined {
    const explained = new Set<string>();
    const reached = new Map<string, Vertex>();
    let newCount = 0;
    const visit = (ref: Ref) => {
      if (reached.has(keyOf(ref))) return;
      const vertex = this.graph.vertexOf(ref);
      reached.set(vertex.key, vertex);
      if (!vertex.links && newCount++ < MAX_INLINE_VERTICES) vertex.reaction.run();
      if (!vertex.links) vertex.reaction.runSoon();
      vertex.followers.add(this.follower);
      this.followed.add(vertex);
    };

    blocked.forEach(visit);
    for (const { links } of reached.values()) {
      for (const next of links?.heldUp ?? []) explained.add(keyOf(next));
      links?.heldUp.forEach(visit);
    }
    harmless.forEach(visit);
    for (const { links } of reached.values()) {
      links?.parents.forEach(visit);
      links?.readers.forEach(visit);
    }
    if (newCount > MAX_INLINE_VERTICES) return undefined;
    this.releaseAllBut(reached);
    return { explained, reached };
  }

  releaseAllBut(kept: Spread['reached']): void {
    for (const vertex of this.followed) {
      if (kept.has(vertex.key)) continue;
      this.followed.delete(vertex);
      this.graph.release(vertex, this.follower);
    }
  }
}

/** All that suffers, in order of key. */
export const affectedBy = ({ reached }: Spread, causeKey: string): Vertex[] =>
  [...reached.values()]
    .filter(({ key, links }) => links?.isShown && key !== causeKey)
    .sort((a, b) => compareText(a.key, b.key));

/** One way down from the outermost object to the cause, through `witness` if the cause itself leads nowhere. */
export function chainTo(cause: Ref, witness: Ref, spread: Spread): Ref[] {
  const causeKey = keyOf(cause);
  const path = new Set<Vertex>();
  const start = spread.reached.get(causeKey) ?? spread.reached.get(keyOf(witness));
  for (let next = start; next; next = above(next, path, spread)) path.add(next);
  const shown = [...path].filter(({ key, links }) => links?.isShown && key !== causeKey);
  return [...shown.map(({ ref }) => ref).reverse(), refOf(cause)];
}

function above({ ref, links }: Vertex, visited: Set<Vertex>, spread: Spread): Vertex | undefined {
  if (!links) return undefined;
  const heldUp = links.heldUp.filter((next) => spread.explained.has(keyOf(next)));
  // What waits on a source or a deployer says more than the Kustomization that declares them all.
  for (const step of adapterFor(ref) ? [heldUp, links.readers, links.parents] : [links.parents, heldUp]) {
    const open = step.flatMap((next) => spread.reached.get(keyOf(next)) ?? []).filter((next) => !visited.has(next));
    if (open.length > 0) return open.reduce((a, b) => (a.key <= b.key ? a : b));
  }
  return undefined;
}
