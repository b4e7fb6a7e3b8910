// What the graph's page is given to draw. Plain data, since it travels as JSON.
import type { Severity } from '../diagnosis/finding.ts';
import type { State } from './shown-state.ts';

/** An object in an opened fold. */
export interface Item {
  id: string;
  label: string;
  state: State;
  tooltip: string;
  /** Something lies beneath it, so opening it takes it out of the fold. */
  hasBranch?: boolean;
}

export interface Card extends Item {
  /** A fold stands for several objects, and an origin for a repository that is no object. */
  type: 'object' | 'fold' | 'origin';
  /** What and where it is, such as `Deployment · shop`. */
  caption: string;
  summary: string;
  revision?: 'new' | 'old';
  isSubject?: boolean;
  /** The root causes that lie in this very object. */
  causes?: { id: string; title: string; severity: Severity }[];
  /** Undefined where there is nothing to open. */
  isOpen?: boolean;
  /** What opening it shows, such as `2 workloads`. */
  count?: string;
  items?: Item[];
}

export interface Edge {
  from: string;
  to: string;
  isDependency?: boolean;
  /** Set on the way to a root cause. */
  severity?: Severity;
}

export interface Graph {
  /** Worst first. */
  cards: Card[];
  edges: Edge[];
  /** Of all root causes that concern the graph; only the worst are drawn. */
  causeCount: number;
}
