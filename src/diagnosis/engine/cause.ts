import { isDeployer } from '../../model/gitops.ts';
import { type Pod, POD } from '../../model/kinds.ts';
import type { Multimap } from '../../model/multimap.ts';
import { Changes, Reaction } from '../../model/reactive.ts';
import { compareText, keyOf, type Ref, type Resource } from '../../model/resource.ts';
import { type Description, type Fault, WEIGHTS } from '../fault.ts';
import { describeSafely } from '../rules/rules.ts';
import type { Causes } from './causes.ts';
import { compose } from './compose.ts';
import { outlineOf } from './reports.ts';
import { NO_SPREAD, type Spread } from './spread.ts';

interface Witness {
  resource: Resource;
  fault: Fault;
}

const MAX_ASIDES = 3;

const bestFirst = (a: Witness, b: Witness): number =>
  Number(a.fault.isSymptom ?? false) - Number(b.fault.isSymptom ?? false) ||
  WEIGHTS[b.fault.level] - WEIGHTS[a.fault.level] ||
  (b.fault.rank ?? 0) - (a.fault.rank ?? 0) ||
  compareText(a.resource.key, b.resource.key);

/**
 * The faults that share an id, and the finding that they make unless a deeper cause explains them.
 * How far a cause spreads never depends on what is shown, so the result is the same in whatever order things happen.
 */
export class Cause {
  private readonly witnesses = new Map<string, Witness>();
  private readonly changes = new Changes();
  private readonly tracing = new Reaction(() => this.trace(), 'findings');
  private readonly publishing = new Reaction(() => this.publish(), 'findings');
  private spread: Spread = NO_SPREAD;
  private filedIn: Multimap | undefined;
  private affects: { spread: Spread; causeKey: string; refs: Ref[] } | undefined;
  private description: Description | undefined;
  /** The pod that was last quoted, and those who should remember it. */
  private quoted: { pod: Pod; holders: Ref[] } | undefined;

  constructor(
    readonly id: string,
    private readonly all: Causes,
  ) {}

  testify(resource: Resource, fault: Fault): void {
    const before = this.witnesses.get(resource.key);
    this.witnesses.set(resource.key, { resource, fault });
    if (outlineOf(before?.fault) !== outlineOf(fault)) this.reconsider();
  }

  withdraw(key: string): void {
    this.witnesses.delete(key);
    if (this.quoted?.pod.key === key && this.description) {
      const { pod, holders } = this.quoted;
      const endedAt = new Date(this.all.model.now(pod.context)).toISOString();
      this.all.memory.keep(holders, { id: this.id, description: this.description, pod, endedAt });
    }
    this.reconsider();
  }

  dispose(): void {
    this.tracing.dispose();
    this.publishing.dispose();
    this.file(NO_SPREAD, undefined);
  }

  private reconsider(): void {
    this.tracing.runSoon();
    this.changes.changed('witnesses');
  }

  private testimony(): Witness[] {
    this.changes.read('witnesses');
    return [...this.witnesses.values()];
  }

  private trace(): void {
    const witnesses = [...this.witnesses.values()];
    if (witnesses.length === 0) return this.all.close(this.id);
    const { firm, symptom } = this.all.explainers;
    const isSymptom = witnesses.every(({ fault }) => fault.isSymptom);
    // A firm cause beneath it reaches all that it would, which saves tracing each link of a long chain.
    const isMoot = isSymptom && witnesses.every(({ resource }) => !Iterator.from(firm.get(resource.key)).next().done);
    const having = (isHarmless: boolean) =>
      witnesses.filter(({ fault }) => !!fault.isHarmless === isHarmless).map(({ resource }) => resource);
    this.file(isMoot ? NO_SPREAD : this.all.spreader.from(having(false), having(true)), isSymptom ? symptom : firm);
    this.publishing.runSoon();
  }

  private file(spread: Spread, index: Multimap | undefined): void {
    const [old, current] = [[...this.spread.explained], [...spread.explained]];
    if (index !== this.filedIn) this.filedIn?.move(this.id, old, []);
    index?.move(this.id, index === this.filedIn ? old : [], current);
    this.spread = spread;
    this.filedIn = index;
  }

  private publish(): void {
    const { model, reports, spreader, board } = this.all;
    const open = this.spread === NO_SPREAD ? [] : this.testimony().filter((witness) => !this.givesWay(witness));
    // It is about to be traced again, or closed.
    if (this.witnesses.size === 0) return;
    const weight = open.length > 0 ? this.weigh() : 0;
    if (weight === 0) {
      this.description = this.quoted = undefined;
      return board.set(this.id, undefined);
    }

    const { resource, fault } = open.reduce((a, b) => (bestFirst(a, b) <= 0 ? a : b));
    reports.get(resource.key);
    const fresh = describeSafely(model, resource, fault);
    const description = fresh?.isPartial && this.description ? this.description : fresh;
    this.description = description;
    if (!description) return board.set(this.id, undefined);

    const cause = model.placed(description.cause) ? description.cause : resource;
    const chain = spreader.chainTo(cause, resource, this.spread);
    this.noteQuoted(resource, cause, chain);
    const severity = weight === WEIGHTS.error ? 'error' : 'warning';
    const outline = { id: this.id, severity, cause, chain, affects: this.allBut(cause) } as const;
    board.set(this.id, compose(outline, description, this.symptomsAlong(chain)));
  }

  /** Where two symptoms explain each other, the one with the lower id stands. */
  private givesWay({ resource, fault }: Witness): boolean {
    const isDeeper = (other: Cause) =>
      other.filedIn === this.all.explainers.firm ||
      other.id < this.id ||
      !other.testimony().some((witness) => this.spread.explained.has(witness.resource.key));
    return (
      !!fault.isSymptom &&
      Iterator.from(this.all.explainersOf(resource.key)).some((other) => other !== this && isDeeper(other))
    );
  }

  private ownWeight(): number {
    const witnesses = this.testimony();
    const weigh = ({ fault }: Witness) => (witnesses.length < (fault.quorum ?? 0) ? 0 : WEIGHTS[fault.level]);
    return witnesses.reduce((worst, witness) => Math.max(worst, weigh(witness)), 0);
  }

  /** A cause is as bad as the worst symptom that it hides, unless a cause as bad as that hides it too. */
  private weigh(): number {
    let weight = this.ownWeight();
    for (const key of weight < WEIGHTS.error ? this.spread.explained : []) {
      for (const { id, isSymptom, level } of this.all.reports.outlined(key)) {
        if (!isSymptom || id === this.id || WEIGHTS[level] <= weight) continue;
        const isAsBad = (other: Cause) =>
          other.id !== id && other.filedIn === this.all.explainers.firm && other.ownWeight() >= WEIGHTS[level];
        if (!Iterator.from(this.all.explainersOf(key)).some(isAsBad)) weight = WEIGHTS[level];
      }
    }
    return weight;
  }

  /** The same array for as long as it holds the same objects, which spares the board from comparing them. */
  private allBut(cause: Ref): Ref[] {
    const { spread } = this;
    const causeKey = keyOf(cause);
    if (this.affects?.spread !== spread || this.affects.causeKey !== causeKey) {
      this.affects = {
        spread,
        causeKey,
        refs: [...spread.affected].flatMap(([key, ref]) => (key === causeKey ? [] : ref)),
      };
    }
    return this.affects.refs;
  }

  /** The symptoms that it hides on the way up from the cause. */
  private symptomsAlong(chain: Ref[]): Fault[] {
    return chain
      .map(keyOf)
      .reverse()
      .filter((key) => this.spread.explained.has(key))
      .flatMap((key) => this.all.reports.get(key)?.faults ?? [])
      .filter((fault) => fault.isSymptom && fault.aside)
      .slice(0, MAX_ASIDES);
  }

  private noteQuoted(witness: Resource, cause: Ref, chain: Ref[]): void {
    if (!POD.is(witness)) return void (this.quoted = undefined);
    // An uninstall deletes the workload before its pods, and with it the link to the deployer.
    const deployer = chain.findLast(isDeployer) ?? this.quoted?.holders.find(isDeployer);
    const owners = [cause, witness.owner, deployer].filter((holder) => holder !== undefined);
    this.quoted = { pod: witness, holders: owners.filter((holder) => holder.kind !== 'ReplicaSet' && !POD.is(holder)) };
  }
}
