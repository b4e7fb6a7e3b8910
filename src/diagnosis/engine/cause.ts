import { isDeployer } from '../../model/gitops.ts';
import { type Pod, POD } from '../../model/kinds.ts';
import type { Multimap } from '../../model/multimap.ts';
import { workloadOf } from '../../model/ownership.ts';
import { Changes, Reaction } from '../../model/reactive.ts';
import { keyOf, type Ref, type Resource } from '../../model/resource.ts';
import { type Description, type Fault, WEIGHTS } from '../fault.ts';
import type { Severity } from '../finding.ts';
import { describeSafely } from '../rules/rules.ts';
import type { Causes } from './causes.ts';
import { compose } from './compose.ts';
import { awaitsEvidence, bestFirst, givesWay, weightOf, type Witness } from './precedence.ts';
import { outlineOf } from './reports.ts';
import { affectedBy, chainTo, NO_SPREAD, type Spread, Tracer } from './spread.ts';

const MAX_ASIDES = 3;

/**
 * The faults that share an id, and the finding that they make unless a deeper cause explains them.
 * How far a cause spreads never depends on what is shown, so the result is the same in whatever order things happen.
 */
export class Cause {
  spread: Spread = NO_SPREAD;
  private readonly witnesses = new Map<string, Witness>();
  private readonly changes = new Changes();
  private readonly tracing = new Reaction(() => this.trace(), 'findings');
  private readonly publishing = new Reaction(() => this.publish(), 'findings');
  private readonly tracer: Tracer;
  private isOutdated = true;
  private filedIn: Multimap | undefined;
  private scope: { spread: Spread; causeKey: string; affects: Ref[]; keys: string[] } | undefined;
  private description: Description | undefined;
  /** The pod that was last quoted, and those who should remember it. */
  private quoted: { pod: Pod; holders: Ref[]; severity: Severity } | undefined;

  constructor(
    readonly id: string,
    private readonly all: Causes,
  ) {
    this.tracer = new Tracer(all.graph, this.tracing);
  }

  testify(resource: Resource, fault: Fault): void {
    const before = this.witnesses.get(resource.key);
    this.witnesses.set(resource.key, { resource, fault });
    if (outlineOf(before?.fault) !== outlineOf(fault)) this.reconsider();
  }

  withdraw(key: string): void {
    this.witnesses.delete(key);
    // A pod that went with its whole context has not ended, and the name may next be another cluster's.
    if (this.quoted?.pod.key === key && this.description && this.all.model.sizeOf(this.quoted.pod.context) > 0) {
      const { pod, holders, severity } = this.quoted;
      const endedAt = new Date(this.all.model.now(pod.context)).toISOString();
      this.all.memory.keep(holders, { id: this.id, severity, description: this.description, pod, endedAt });
    }
    this.reconsider();
  }

  dispose(): void {
    this.tracing.dispose();
    this.publishing.dispose();
    this.file(NO_SPREAD, undefined);
  }

  private reconsider(): void {
    this.isOutdated = true;
    this.tracing.runSoon();
    this.changes.changed('witnesses');
  }

  /** It is more than a symptom. */
  get isFirm(): boolean {
    return this.filedIn === this.all.explainers.firm;
  }

  testimony(): Witness[] {
    this.changes.read('witnesses');
    return [...this.witnesses.values()];
  }

  private trace(): void {
    const witnesses = [...this.witnesses.values()];
    if (witnesses.length === 0) return this.all.close(this.id);
    const { firm, symptom } = this.all.explainers;
    const isSymptom = witnesses.every(({ fault }) => fault.isSymptom);
    // A firm cause beneath it reaches all that it would, which saves tracing each link of a long chain.
    const isMoot =
      isSymptom &&
      witnesses.every(({ resource }) => Iterator.from(firm.get(resource.key)).some((id) => id !== this.id));
    const having = (isHarmless: boolean) =>
      witnesses.filter(({ fault }) => !!fault.isHarmless === isHarmless).map(({ resource }) => resource);
    const spread = isMoot ? NO_SPREAD : this.tracer.trace(having(false), having(true));
    this.isOutdated = !spread;
    if (!spread) return;
    this.file(spread, isSymptom ? symptom : firm);
    this.publishing.runSoon();
  }

  private file(spread: Spread, index: Multimap | undefined): void {
    if (spread === NO_SPREAD) this.tracer.releaseAllBut(spread.reached);
    const [old, current] = [[...this.spread.explained], [...spread.explained]];
    if (index !== this.filedIn) this.filedIn?.move(this.id, old, []);
    index?.move(this.id, index === this.filedIn ? old : [], current);
    this.spread = spread;
    this.filedIn = index;
  }

  private publish(): void {
    const { model, reports, board } = this.all;
    // The end of the trace brings it here again.
    if (this.isOutdated) return;
    const open = this.spread === NO_SPREAD ? [] : this.testimony().filter((one) => !givesWay(this.all, this, one));
    const weight = open.length > 0 ? weightOf(this.all, this) : 0;
    const best = weight > 0 ? open.reduce((a, b) => (bestFirst(a, b) <= 0 ? a : b)) : undefined;
    if (!best || (!this.description && awaitsEvidence(model, best))) {
      this.description = this.quoted = undefined;
      return board.remove(this.id);
    }

    const { resource, fault } = best;
    reports.get(resource.key);
    const fresh = describeSafely(model, resource, fault);
    const description = fresh?.isPartial && this.description ? this.description : fresh;
    this.description = description;
    if (!description) return board.remove(this.id);

    const cause = model.placed(description.cause) ? description.cause : resource;
    const chain = chainTo(cause, resource, this.spread);
    const severity = weight === WEIGHTS.error ? 'error' : 'warning';
    this.noteQuoted(resource, chain, severity);
    const { affects, keys } = this.scopeFor(keyOf(cause));
    const finding = compose({ id: this.id, severity, cause, chain, affects }, description, this.symptomsAlong(chain));
    board.set(finding, keys);
  }

  /** The same arrays for as long as the spread is the same, which spares the board from comparing them. */
  private scopeFor(causeKey: string): { affects: Ref[]; keys: string[] } {
    const { spread } = this;
    if (this.scope?.spread !== spread || this.scope.causeKey !== causeKey) {
      const affected = affectedBy(spread, causeKey);
      const keys = [causeKey, ...affected.map(({ key }) => key)];
      this.scope = { spread, causeKey, affects: affected.map(({ ref }) => ref), keys };
    }
    return this.scope;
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

  private noteQuoted(witness: Resource, chain: Ref[], severity: Severity): void {
    if (!POD.is(witness)) return void (this.quoted = undefined);
    // An uninstall deletes the workload before its pods, and with it the link to the deployer.
    const deployer = chain.findLast(isDeployer) ?? this.quoted?.holders.find(isDeployer);
    const holders = [workloadOf(this.all.model, witness), deployer].filter((holder) => holder !== undefined);
    this.quoted = { pod: witness, holders, severity };
  }
}
