import { type BuiltGraph, buildGraph, type GraphSubject } from '../../fleet/graph.ts';
import type { FactStore } from '../../fleet/graph-facts.ts';
import type { Fleet } from '../../fleet/fleet.ts';
import { statusWords } from '../../fleet/shown-state.ts';
import { clockTime } from '../../model/format.ts';
import { describe } from '../../model/resource.ts';
import type { Notice, View } from './messages.ts';

const NOTHING: BuiltGraph = { graph: { cards: [], edges: [], causeCount: 0 }, refs: new Map() };

/** Reactive. The graph, with what the page must say about how far it can be trusted. */
export function viewOf(facts: FactStore, subject: GraphSubject, toggled: ReadonlyMap<string, boolean>) {
  const { fleet } = facts.parts;
  const { context, ref } = subject;
  const cluster = fleet.find(context);
  const built = cluster ? buildGraph(facts, subject, toggled) : facts.pass(() => NOTHING);
  if (!built) return undefined;
  const contexts = new Set([context, ...built.refs.values().map((one) => one.context)]);
  const view: View = {
    ...built.graph,
    title: ref ? describe(ref) : context,
    context,
    status: statusWords(cluster?.status() ?? { state: 'failed' }),
    notices: [...contexts].flatMap((name) => noticesOn(fleet, name)),
    isLoading: !!cluster && !cluster.isLoaded(),
  };
  return { view, refs: built.refs };
}

function noticesOn(fleet: Fleet, name: string): Notice[] {
  const cluster = fleet.find(name);
  if (!cluster) return [{ state: 'unknown', text: `${name} is not connected.` }];
  const status = cluster.status();
  if (status.state === 'failed') return [{ state: 'failing', text: `${name} is not connected. ${status.error ?? ''}` }];

  const notices: Notice[] = [];
  const note = (state: Notice['state'], text: string) => notices.push({ state, text });
  if (status.state === 'stale') note('stale', `Not live: ${name} is ${statusWords(status)}. ${status.error ?? ''}`);
  if (cluster.frozenAtMs !== undefined)
    note('static', `Not live: ${name} is a snapshot as of ${clockTime(cluster.frozenAtMs)}.`);
  if (!cluster.isLoaded()) note('loading', `Loading ${name}…`);
  const unreadable = cluster.unreadable();
  if (unreadable.length > 0) note('unknown', `Can't read all of ${name}: ${unreadable.join(', ')}.`);
  const confinedTo = cluster.confinedTo();
  if (confinedTo) note('static', `Only these namespaces of ${name} are watched: ${confinedTo.join(', ')}.`);
  return notices;
}
