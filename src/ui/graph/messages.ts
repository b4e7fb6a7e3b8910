// What the extension and the graph's page say to each other.
import type { Graph } from '../../fleet/graph-types.ts';
import type { State } from '../../fleet/shown-state.ts';

export interface Notice {
  state: State;
  text: string;
}

export interface View extends Graph {
  /** Another title means another graph. */
  title: string;
  context: string;
  /** Such as `live` or `snapshot`. */
  status: string;
  /** Why this may not be the whole truth. */
  notices: Notice[];
  isLoading: boolean;
}

export interface MenuItem {
  command: string;
  title: string;
  group: string;
}

export type ToPage = { type: 'view'; view: View } | { type: 'menu'; id: string; items: MenuItem[] };

export type FromPage =
  | { type: 'ready' }
  | { type: 'toggle'; id: string; isOpen: boolean }
  | { type: 'menu'; id: string }
  | { type: 'run'; id: string; command: string; findingId?: string };
