// The objects, folds and paths chosen for a graph, and the cards and edges that they make.
import type { Finding, Severity } from '../diagnosis/finding.ts';
import { counted, ellipsis } from '../model/format.ts';
import { isDeployer } from '../model/gitops.ts';
import { POD } from '../model/kinds.ts';
import { describe, isKind, keyOf } from '../model/resource.ts';
import { type FactStore, isOrigin, type Keyed } from './graph-facts.ts';
import type { Card, Edge, Item } from './graph-types.ts';
import type { State } from './shown-state.ts';

const MAX_ITEMS = 2000;
const MAX_MESSAGE_LENGTH = 600;
const WORST_FIRST: State[] = [
  ...(['failing', 'warning', 'stale', 'unknown', 'loading'] as const),
  ...(['progressing', 'healthy', 'suspended', 'static'] as const),
];

export interface Fold {
  id: string;
  refs: Keyed[];
  /** What they are called if they are of several kinds. */
  noun: string;
  caption?: string;
  revision?: Card['revision'];
}

export class Sketch {
  /** Each object that has a card or an item, by id. */
  readonly refs = new Map<string, Keyed>();
  readonly drawn = new Map<string, Keyed>();
  readonly cards = new Map<string, Card>();
  readonly findings = new Map<string, Finding>();
  private readonly folded = new Set<string>();
  private readonly links = new Map<string, Edge>();

  constructor(
    readonly facts: FactStore,
    /** What the user has opened or closed, by id. */
    readonly toggled: ReadonlyMap<string, boolean>,
    private readonly context: string,
  ) {}

  /** On a card of its own, or in a fold. */
  has({ key }: Keyed): boolean {
    return this.drawn.has(key) || this.folded.has(key);
  }

  draw(ref: Keyed): Card {
    let card = this.cards.get(ref.key);
    if (card) return card;
    const { summary, state, revision, message } = this.facts.of(ref);
    const caption = [ref.kind, ref.namespace, ref.context !== this.context && ref.context].filter(Boolean).join(' · ');
    card = isOrigin(ref)
      ? { id: ref.key, type: 'origin', label: ref.name, state, caption, summary, tooltip: describe(ref) }
      : { ...this.itemOf(ref), type: 'object', caption, summary: summary || (revision ?? '') };
    if (message) card.tooltip += `\n${ellipsis(message, MAX_MESSAGE_LENGTH)}`;
    this.drawn.set(ref.key, ref);
    this.cards.set(ref.key, card);
    return card;
  }

  fold({ id, refs, noun, caption, revision }: Fold): void {
    for (const { key } of refs) this.folded.add(key);
    const byState = Map.groupBy(refs, (ref) => this.facts.of(ref).state);
    const states = WORST_FIRST.filter((state) => byState.has(state));
    const [state = 'static'] = states;
    const sorted = states.flatMap((one) => byState.get(one) ?? []);
    const first = sorted[0] as Keyed;
    const kind = !refs.every((ref) => isKind(ref, first)) ? noun : isKind(first, POD) ? 'pod' : first.kind;
    const judged = states.filter((one) => one !== 'static');
    const isAlike = states.length === 1 && state !== 'static';
    const label = counted(refs.length, isAlike ? `${state} ${kind}` : kind)
      .replace(/([^aeiou])ys$/, '$1ies')
      .replace(/sss$/, 'sses');
    const summaries = new Set(refs.map((ref) => this.facts.of(ref).summary));
    const tally = judged.map((one) => `${byState.get(one)?.length} ${one}`).join(', ');
    const names = sorted.slice(0, 6).map(({ name }) => name);
    const summary = (isAlike ? summaries.size === 1 && [...summaries][0] : tally) || names.join(', ');
    const namespaces = new Set(refs.flatMap(({ namespace }) => namespace ?? []));
    const isOpen = this.toggled.get(id) ?? false;
    caption ??= namespaces.size > 1 ? counted(namespaces.size, 'namespace') : [...namespaces].join();
    if (isOpen && refs.length > MAX_ITEMS) caption += ` · the first ${MAX_ITEMS}`;
    const items = isOpen ? sorted.slice(0, MAX_ITEMS).map((ref) => this.itemOf(ref)) : undefined;
    const tooltip = `${label}\n${summary}`;
    this.cards.set(id, { id, type: 'fold', label, state, caption, summary, tooltip, revision, isOpen, items });
  }

  link(from: string, to: string, severity?: Severity): Edge {
    const edge = this.links.get(`${from}\n${to}`) ?? { from, to, severity };
    this.links.set(`${from}\n${to}`, edge);
    return edge;
  }

  /** From an object to one that it leads to, or to the fold that has that one in it. */
  join(upper: Keyed, lower: Keyed, id = lower.key): void {
    this.link(upper.key, id, this.sharedSeverity(upper, lower)).isDependency = this.dependsOn(lower, upper);
  }

  /** A step towards a root cause, which may run against an arrow: from a dependent to its dependency. */
  step(from: string, to: string, severity: Severity): void {
    if (this.leadsTo(to, from)) this.link(to, from, severity);
    else this.link(from, to, severity);
  }

  leadsTo(upper: string | undefined, drawn: string): boolean {
    const ref = this.drawn.get(drawn);
    return !!ref && this.above(ref).some(({ key }) => key === upper);
  }

  markCause(finding: Finding): void {
    const { id, title, severity, cause } = finding;
    const card = this.cards.get(keyOf(cause));
    if (card) (card.causes ??= []).push({ id, title, severity });
    this.findings.set(id, finding);
  }

  /** What leads to an object, the most telling first. */
  above = (ref: Keyed): Keyed[] => {
    const { dependencies, parents, sources } = this.facts.of(ref);
    return [...dependencies, ...parents, ...sources];
  };

  edges(): Edge[] {
    for (const ref of this.drawn.values())
      for (const upper of this.above(ref))
        if (this.drawn.has(upper.key) && (this.dependsOn(ref, upper) || !this.isImplied(upper, ref)))
          this.join(upper, ref);
    return [...this.links.values()];
  }

  private dependsOn(ref: Keyed, upper: Keyed): boolean {
    return this.facts.of(ref).dependencies.some(({ key }) => key === upper.key);
  }

  /** The severity of the worst drawn root cause that both suffer from. */
  private sharedSeverity(a: Keyed, b: Keyed): Severity | undefined {
    if (!this.facts.of(a).severity || !this.facts.of(b).severity) return undefined;
    const { diagnosis } = this.facts.parts;
    const ofB = new Set(diagnosis.concerning(b));
    return diagnosis.concerning(a).find((finding) => ofB.has(finding) && this.findings.has(finding.id))?.severity;
  }

  /** One source often feeds a whole chain, and an arrow to each link would bury the chain. */
  private isImplied(upper: Keyed, ref: Keyed): boolean {
    const drawnAbove = (lower: Keyed) => this.above(lower).filter(({ key }) => this.drawn.has(key));
    const higher = new Map(drawnAbove(ref).map((one) => [one.key, one]));
    higher.delete(upper.key);
    for (const one of higher.values()) for (const next of drawnAbove(one)) higher.set(next.key, next);
    return higher.has(upper.key) && !higher.has(ref.key);
  }

  private itemOf(ref: Keyed): Item {
    const { state, summary, revision, isWorkload } = this.facts.of(ref);
    this.refs.set(ref.key, ref);
    const tooltip = [`${describe(ref)} in ${ref.context}`, summary, revision].filter(Boolean).join('\n');
    return { id: ref.key, label: ref.name, state, tooltip, hasBranch: isWorkload || isDeployer(ref) };
  }
}
