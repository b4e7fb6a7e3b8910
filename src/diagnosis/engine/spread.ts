// How far a fault travels. Owners, dependencies and inventories can all be cyclic.
import { adapterFor, isDeployer } from '../../model/gitops.ts';
import { POD, REPLICA_SET } from '../../model/kinds.ts';
import type { Model } from '../../model/model.ts';
import { parentsOf } from '../../model/ownership.ts';
import { compareText, keyOf, type Ref, refOf } from '../../model/resource.ts';
import type { Reports } from './reports.ts';

export interface Spread {
  /** The keys of the objects that the fault keeps from working, and whose own symptoms it therefore explains. */
  explained: Set<string>;
  /** Those, the objects that have the fault, and all above or fed by them. By key, in order of key. */
  affected: Map<string, Ref>;
}

export const NO_SPREAD: Spread = { explained: new Set(), affected: new Map() };

export class Spreader {
  constructor(
    private readonly model: Model,
    private readonly reports: Reports,
  ) {}

  from(blocked: Ref[], harmless: Ref[]): Spread {
    const explained = new Set<string>();
    const reached = new Map(blocked.map((ref) => [keyOf(ref), ref]));
    for (const ref of reached.values()) {
      for (const next of this.heldUpBy(ref)) {
        const key = keyOf(next);
        explained.add(key);
        reached.set(key, next);
      }
    }
    for (const ref of harmless) reached.set(keyOf(ref), ref);
    for (const ref of reached.values()) {
      for (const next of [...this.parentsOf(ref), ...this.readersOf(ref)]) reached.set(keyOf(next), next);
    }
    const affected = new Map<string, Ref>();
    for (const key of [...reached.keys()].sort()) {
      const resource = this.model.placed(key);
      if (resource && !REPLICA_SET.is(resource)) affected.set(key, refOf(resource));
    }
    return { explained, affected };
  }

  /** One way down from the outermost object to the cause, through `witness` if the cause itself leads nowhere. */
  chainTo(cause: Ref, witness: Ref, spread: Spread): Ref[] {
    const isReached = spread.affected.has(keyOf(cause));
    const chain = new Map([[keyOf(cause), cause]]);
    for (let next = isReached ? this.above(cause, chain, spread) : witness; next;) {
      chain.set(keyOf(next), next);
      next = this.above(next, chain, spread);
    }
    return [...chain]
      .filter(([key, ref]) => ref === cause || spread.affected.has(key))
      .map(([, ref]) => refOf(ref))
      .reverse();
  }

  private above(ref: Ref, visited: Map<string, Ref>, spread: Spread): Ref | undefined {
    const parents = () => this.parentsOf(ref);
    const heldUp = () => this.heldUpBy(ref).filter((next) => spread.explained.has(keyOf(next)));
    // What waits on a source or a deployer says more than the Kustomization that declares them all.
    for (const step of adapterFor(ref) ? [heldUp, () => this.readersOf(ref), parents] : [parents, heldUp]) {
      const open = step().filter((next) => !visited.has(keyOf(next)));
      if (open.length > 0) return open.reduce((a, b) => (compareText(keyOf(a), keyOf(b)) <= 0 ? a : b));
    }
    return undefined;
  }

  /** A deployer is held up by its members only while it says that it waits for them. */
  private heldUpBy(ref: Ref): Ref[] {
    const key = keyOf(ref);
    const parents = this.parentsOf(ref).filter((one) => !isDeployer(one) || this.reports.waitsOnMembers(keyOf(one)));
    const victims = POD.is(ref) ? [] : this.reports.outlined(key).flatMap((fault) => fault.victims ?? []);
    return [...parents, ...this.reports.waitersOf(key), ...victims];
  }

  private parentsOf(ref: Ref): Ref[] {
    // No deployer applies a pod that has an owner, and there can be thousands to look up.
    const owner = POD.is(ref) && this.model.placed(ref)?.owner;
    return owner ? [owner] : parentsOf(this.model, ref);
  }

  /** They keep applying the last artifact of a failing source, and stay green. */
  private readersOf(ref: Ref): Ref[] {
    const role = adapterFor(ref)?.role;
    return role && role !== 'deployer' ? this.model.findRefs('source', keyOf(ref)) : [];
  }
}
