import { ADAPTERS } from '../model/gitops.ts';
import { DEPLOYMENT, POD, REPLICA_SET } from '../model/kinds.ts';
import type { Coverage } from '../model/model.ts';
import { react, type Reaction, shallowRef } from '../model/reactive.ts';
import { isKind, type Kind } from '../model/resource.ts';
import type { Catalog } from './catalog.ts';

const BULKY_KINDS = [POD, REPLICA_SET, DEPLOYMENT];
const DEPLOYERS = ADAPTERS.filter(({ role }) => role === 'deployer');
/** A server that takes longer over discovery is far away, and there the wait would cost more than it saves. */
const NEAR_DISCOVERY_MS = 120;
const LONGEST_WAIT_MS = 1000;

/** GitOps objects are the first rows. Their lists go ahead of the bulky ones, which would crowd them out. */
export class HeadStart {
  private readonly isOver = shallowRef(false);
  private readonly timers: NodeJS.Timeout[];
  private readonly reaction: Reaction;

  constructor(catalog: Catalog, coverageOf: (kind: Kind) => Coverage) {
    this.timers = [
      setTimeout(() => catalog.types() ?? this.end(), NEAR_DISCOVERY_MS),
      setTimeout(() => this.end(), LONGEST_WAIT_MS),
    ];
    this.reaction = react(() => {
      if (DEPLOYERS.every((kind) => coverageOf(kind) !== 'loading')) this.end();
    }, 'faults');
  }

  /** Reactive. */
  holdsBack(kind: Kind): boolean {
    return BULKY_KINDS.some((bulky) => isKind(bulky, kind)) && !this.isOver.value;
  }

  end(): void {
    this.isOver.value = true;
    this.timers.forEach(clearTimeout);
    this.reaction.dispose();
  }
}
