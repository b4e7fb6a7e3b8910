// All that the graph reads of one object. Kept per object, so that a change costs one lookup and a large graph loads in slices.
import { isDeepStrictEqual } from 'node:util';
import type { Severity } from '../diagnosis/finding.ts';
import { adapterFor } from '../model/gitops.ts';
import { healthOf } from '../model/health/health.ts';
import { POD, REPLICA_SET } from '../model/kinds.ts';
import type { Model } from '../model/model.ts';
import { childrenOf, isWorkload, managersOf, ownedBy, ownersOf, parentsOf, workloadOf } from '../model/ownership.ts';
import { Changes, Reaction } from '../model/reactive.ts';
import { byName, isKind, keyOf, type Ref, refOf, type Resource } from '../model/resource.ts';
import { isCurrentRevision } from '../model/revisions.ts';
import { shownStateOf, type State } from './shown-state.ts';

/** Past this, a pass over the graph leaves the objects that it hasn't met before to later turns. */
const PASS_BUDGET_MS = 10;
const ORIGIN_GROUP = 'origin.syncsleuth';
const ORIGIN_KINDS = { git: 'Git repository', oci: 'OCI repository', helm: 'Helm repository', bucket: 'Bucket' };

export type Parts = Parameters<typeof shownStateOf>[0];

/** A ref with its key at hand. */
export type Keyed = Ref & { key: string };

export const keyed = (ref: Ref): Keyed => ({ ...refOf(ref), key: keyOf(ref) });

export const isOrigin = (ref: Ref): boolean => ref.group === ORIGIN_GROUP;

export interface Facts {
  state: State;
  summary: string;
  revision?: string;
  message?: string;
  severity?: Severity;
  sources: Keyed[];
  dependencies: Keyed[];
  parents: Keyed[];
  isWorkload?: boolean;
  pod?: { isOld: boolean; isHealthy: boolean };
}

const LOADING: Facts = { state: 'loading', summary: '', sources: [], dependencies: [], parents: [] };

function factsOf(parts: Parts, ref: Ref): Facts {
  if (isOrigin(ref)) return { ...LOADING, state: 'static' };
  const { model, diagnosis } = parts;
  const resource = model.get(ref);
  const adapter = resource && adapterFor(resource);
  const { state, summary, message } = shownStateOf(parts, ref);
  const workload = POD.is(resource) && workloadOf(model, ref);
  return {
    state,
    summary,
    revision: adapter?.revision(resource as Resource),
    message: state === 'healthy' ? undefined : message,
    severity: diagnosis.severityOf(ref),
    sources: resource ? sourcesOf(model, resource).map(keyed) : [],
    dependencies: adapter?.dependencies(resource as Resource).map(keyed) ?? [],
    // Flux's bootstrap Kustomization applies the source that feeds it, which would make every graph a circle.
    parents: adapter?.role === 'source' ? [] : (workload ? [workload] : parentsOf(model, ref)).map(keyed),
    isWorkload: !isKind(ref, POD) && isWorkload(model, ref),
    pod: POD.is(resource)
      ? { isOld: !isCurrentRevision(model, resource), isHealthy: healthOf(model, resource).state === 'healthy' }
      : undefined,
  };
}

/** An Argo CD Application names its repositories itself. */
function sourcesOf(model: Model, resource: Resource): Ref[] {
  const adapter = adapterFor(resource);
  const sources = adapter?.sources(resource) ?? [];
  if (sources.length > 0 || adapter?.role !== 'deployer') return sources;
  return adapter.origins(resource, model).map(({ type, url }) => ({
    context: resource.context,
    group: ORIGIN_GROUP,
    kind: ORIGIN_KINDS[type],
    name: url.replace(/^(\w+:\/\/)?(.*@)?|(\.git)?\/?([?#].*)?$/g, ''),
  }));
}

function belowOf(model: Model, ref: Ref): Keyed[] {
  const children = childrenOf(model, ref).flatMap((child) =>
    isKind(child, REPLICA_SET) && model.placed(child)?.owner ? ownedBy(model, child) : child,
  );
  return children.map(keyed).sort(byName);
}

function unmanagedTopOf(model: Model, ref: Ref): Keyed | undefined {
  const top = ownersOf(model, ref).at(-1) ?? ref;
  return managersOf(model, top).length === 0 ? keyed(top) : undefined;
}

interface Memo {
  value: unknown;
  reaction: Reaction;
  lastPass: number;
}

export class FactStore {
  private readonly memos = new Map<string, Memo>();
  private readonly pending = new Set<Memo>();
  private readonly changes = new Changes();
  private passes = 0;
  private deadline = 0;

  constructor(readonly parts: Parts) {}

  of = (ref: Keyed): Facts => this.recall(ref.key, LOADING, () => factsOf(this.parts, ref));

  /** Members and owned objects, with pods in the place of ReplicaSets. */
  below = (ref: Keyed): Keyed[] => this.recall(`below ${ref.key}`, [], () => belowOf(this.parts.model, ref));

  /** A workload's topmost owner, unless a GitOps object applied that. */
  unmanagedTop = (ref: Ref): Keyed | undefined =>
    this.recall(`top ${keyOf(ref)}`, undefined, () => unmanagedTopOf(this.parts.model, ref));

  /** Undefined if `read` met objects whose turn has yet to come; the calling reaction then runs again. */
  pass<T>(read: () => T): T | undefined {
    this.changes.read();
    this.passes++;
    this.deadline = performance.now() + PASS_BUDGET_MS;
    const result = read();
    if (this.pending.size > 0) return undefined;
    for (const [key, memo] of this.memos) {
      if (memo.lastPass === this.passes) continue;
      memo.reaction.dispose();
      this.memos.delete(key);
    }
    return result;
  }

  dispose(): void {
    for (const { reaction } of this.memos.values()) reaction.dispose();
  }

  private recall<T>(key: string, placeholder: T, compute: () => T): T {
    const memo = this.memos.get(key) ?? this.start(key, placeholder, compute);
    memo.lastPass = this.passes;
    return memo.value as T;
  }

  private start(key: string, placeholder: unknown, compute: () => unknown): Memo {
    let isInPass = performance.now() < this.deadline;
    const update = () => {
      const wasPending = this.pending.delete(memo);
      const before = memo.value;
      memo.value = compute();
      if (!isInPass && (wasPending || !isDeepStrictEqual(before, memo.value))) this.changes.changed();
    };
    const memo: Memo = { value: placeholder, reaction: new Reaction(update, 'views'), lastPass: 0 };
    this.memos.set(key, memo);
    if (isInPass) memo.reaction.run();
    else {
      this.pending.add(memo);
      memo.reaction.runSoon();
    }
    isInPass = false;
    return memo;
  }
}
