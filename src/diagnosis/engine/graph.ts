// The links that faults travel along, for just the objects that some fault has reached.
import { adapterFor, isDeployer } from '../../model/gitops.ts';
import { POD, REPLICA_SET } from '../../model/kinds.ts';
import type { Model } from '../../model/model.ts';
import { parentsOf } from '../../model/ownership.ts';
import { Reaction } from '../../model/reactive.ts';
import { keyOf, type Ref, refOf } from '../../model/resource.ts';
import type { Reports } from './reports.ts';

export interface Links {
  /** It exists, and is no ReplicaSet. */
  isShown: boolean;
  /** What can't work while it doesn't. */
  heldUp: Ref[];
  parents: Ref[];
  /** They keep applying the last artifact of a failing source, and stay green. */
  readers: Ref[];
}

/** Whoever follows a vertex, to be told when its links change. */
export interface Follower {
  runSoon(): void;
}

/** One object. It keeps its own links current, so walking thousands of them reads nothing from the model. */
export class Vertex {
  readonly ref: Ref;
  /** Undefined until they are first worked out. */
  links: Links | undefined;
  readonly followers = new Set<Follower>();
  readonly reaction: Reaction;

  constructor(
    readonly key: string,
    ref: Ref,
    linksOf: (ref: Ref) => Links,
  ) {
    this.ref = refOf(ref);
    const keyed = { ...this.ref, key };
    this.reaction = new Reaction(() => {
      const links = linksOf(keyed);
      if (this.links && isSame(this.links, links)) return;
      this.links = links;
      for (const follower of this.followers) follower.runSoon();
    }, 'faults');
  }
}

const areSame = (a: Ref[], b: Ref[]): boolean =>
  a.length === b.length && a.every((ref, index) => keyOf(ref) === keyOf(b[index] ?? ref));

const isSame = (a: Links, b: Links): boolean =>
  a.isShown === b.isShown &&
  areSame(a.heldUp, b.heldUp) &&
  areSame(a.parents, b.parents) &&
  areSame(a.readers, b.readers);

export class Graph {
  private readonly vertices = new Map<string, Vertex>();

  constructor(
    private readonly model: Model,
    private readonly reports: Reports,
  ) {}

  /** It lives until all who follow it have released it. */
  vertexOf(ref: Ref): Vertex {
    const key = keyOf(ref);
    let vertex = this.vertices.get(key);
    if (!vertex) this.vertices.set(key, (vertex = new Vertex(key, ref, this.linksOf)));
    return vertex;
  }

  release(vertex: Vertex, follower: Follower): void {
    vertex.followers.delete(follower);
    if (vertex.followers.size > 0) return;
    vertex.reaction.dispose();
    this.vertices.delete(vertex.key);
  }

  private readonly linksOf = (ref: Ref): Links => {
    const { model, reports } = this;
    const key = keyOf(ref);
    const resource = model.placed(key);
    const isPod = POD.is(ref);
    // No deployer applies a pod that has an owner, and there can be thousands to look up.
    const parents = isPod && resource?.owner ? [resource.owner] : parentsOf(model, ref);
    const victims = isPod ? [] : (reports.get(key)?.faults.flatMap((fault) => fault.victims ?? []) ?? []);
    const role = adapterFor(ref)?.role;
    return {
      isShown: !!resource && !REPLICA_SET.is(ref),
      // A deployer is held up by its members only while it says that it waits for them.
      heldUp: parents
        .filter((parent) => !isDeployer(parent) || reports.waitsOnMembers(keyOf(parent)))
        .concat(reports.waitersOf(key), victims),
      parents,
      readers: role && role !== 'deployer' ? model.findRefs('source', key) : [],
    };
  };
}
