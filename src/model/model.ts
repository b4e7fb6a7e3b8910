import { adapterFor } from './gitops.ts';
import { createIndexes, type IndexName, within } from './indexes.ts';
import { isUnjudged, type Pod } from './kinds.ts';
import { Changes, shallowReactive, untracked, whileReacting } from './reactive.ts';
import { keyOf, type Kind, kindId, type Ref, type Resource } from './resource.ts';
import { share } from './share.ts';

/** How much is known of a kind in a namespace. Only when it is `loaded` or `not-installed` does absence mean anything. */
export type Coverage = 'loaded' | 'loading' | 'forbidden' | 'not-installed' | 'unknown';

export type Scope = Kind & { context: string; namespace?: string };

/** What stands behind one context: a live cluster, a snapshot or a test. Its reads are reactive. */
export interface Supplier {
  /** For a snapshot, the time as of which it is judged. */
  readonly frozenAtMs?: number;
  coverage(kind: Kind, namespace?: string): Coverage;
  /** Starts to supply a kind that isn't watched by default. */
  needKind(kind: Kind, namespace?: string): void;
  /** Supplies a namespace's events until the result is called. */
  needEvents(namespace: string): () => void;
  /** The end of the log of a container's last ended run: undefined while it loads, empty if there is none. */
  logTail(pod: Pod, container: string): string | undefined;
}

export interface Clock {
  now(): number;
  /** Returns a function that cancels the call. */
  after(delayMs: number, callback: () => void): () => void;
}

const MAX_TIMER_MS = 2 ** 31 - 1;

const SYSTEM_CLOCK: Clock = {
  now: Date.now,
  after(delayMs, callback) {
    const timer = setTimeout(callback, Math.min(delayMs, MAX_TIMER_MS)).unref();
    return () => clearTimeout(timer);
  },
};

export type ChangeListener = (before: Resource | undefined, after: Resource | undefined) => void;

/** The objects of all connected contexts. Every read is reactive. */
export class Model {
  readonly suppliers = shallowReactive(new Map<string, Supplier>());
  /** From the id of a destination in another cluster to the context that the user accepted for it. */
  readonly links = shallowReactive(new Map<string, string>());

  private readonly resources = new Map<string, Resource>();
  private readonly sizes = new Map<string, number>();
  private readonly indexes = createIndexes();
  private readonly indexList = Object.values(this.indexes);
  private readonly contents = new Changes();
  private readonly placements = new Changes();
  private readonly listeners = new Map<ChangeListener, (() => void) | undefined>();
  /** Lists come sorted by name, so the last new object of a kind is mostly a sibling of the next, and much like it. */
  private readonly lastAdded = new Map<string, Resource>();

  constructor(private readonly clock: Clock = SYSTEM_CLOCK) {}

  get(ref: Ref | string): Resource | undefined {
    return this.read(ref, this.contents);
  }

  /** As `get`, for readers of only its existence, uid, owner and labels: other changes don't disturb them. */
  placed(ref: Ref | string): Resource | undefined {
    return this.read(ref, this.placements);
  }

  /** As `get`, and asks for the object's kind if that isn't watched yet. */
  need(ref: Ref): Resource | undefined {
    this.needKind(ref);
    return this.get(ref);
  }

  needKind(scope: Scope): void {
    const supplier = this.suppliers.get(scope.context);
    if (!isUnjudged(scope)) untracked(() => supplier?.needKind(scope, scope.namespace));
  }

  needEvents(context: string, namespace: string): void {
    const supplier = this.suppliers.get(context);
    if (supplier) whileReacting(untracked(() => supplier.needEvents(namespace)));
  }

  find(index: IndexName, value: string): Resource[] {
    return this.indexes[index].keys(value).map((key) => this.get(key) as Resource);
  }

  /** As `find`, for readers of only which objects there are. */
  findRefs(index: IndexName, value: string): Ref[] {
    return this.indexes[index].keys(value).map((key) => this.resources.get(key) as Ref);
  }

  ofKind(context: string, kind: Kind): Ref[] {
    return this.findRefs('kind', within(context, kindId(kind)));
  }

  /** Not reactive. */
  sizeOf(context: string): number {
    return this.sizes.get(context) ?? 0;
  }

  coverage(scope: Scope): Coverage {
    return this.suppliers.get(scope.context)?.coverage(scope, scope.namespace) ?? 'unknown';
  }

  /** Known not to exist, as against merely not seen. */
  isMissing(ref: Ref): boolean {
    return !this.placed(ref) && ['loaded', 'not-installed'].includes(this.coverage(ref));
  }

  logTail(pod: Pod, container: string): string | undefined {
    const supplier = this.suppliers.get(pod.context);
    return supplier ? supplier.logTail(pod, container) : '';
  }

  /** Not reactive: to depend on time, use `isOlderThan`. */
  now(context: string): number {
    return this.suppliers.get(context)?.frozenAtMs ?? this.clock.now();
  }

  /** While false, the reaction that asked runs again when it turns true. A missing time counts as long ago. */
  isOlderThan(context: string, time: string | undefined, ageMs: number): boolean {
    const remainingMs = Date.parse(time ?? '') + ageMs - this.now(context);
    if (!(remainingMs > 0)) return true;
    if (this.suppliers.get(context)?.frozenAtMs === undefined) {
      const alarm = new Changes();
      alarm.read();
      whileReacting(this.clock.after(remainingMs, () => alarm.changed()));
    }
    return false;
  }

  /**
   * Calls the listener at once for each change, and first for each object that is here already.
   * When a whole context's objects go, `onEmptied` is called once instead.
   */
  onChange(listener: ChangeListener, onEmptied?: () => void): () => void {
    for (const resource of this.resources.values()) listener(undefined, resource);
    this.listeners.set(listener, onEmptied);
    return () => this.listeners.delete(listener);
  }

  put(resource: Resource): void {
    const before = this.resources.get(resource.key);
    if (before?.uid === resource.uid) adapterFor(resource)?.carryOver?.(before, resource);
    if (share(resource, before ?? this.lastAdded.get(resource.kind)) === before) return;
    this.resources.set(resource.key, resource);
    if (!before) {
      this.sizes.set(resource.context, this.sizeOf(resource.context) + 1);
      this.lastAdded.set(resource.kind, resource);
    }
    this.announce(resource, before, resource);
  }

  remove(ref: Ref): void {
    const before = this.resources.get(keyOf(ref));
    if (!before) return;
    this.resources.delete(before.key);
    this.sizes.set(before.context, this.sizeOf(before.context) - 1);
    this.announce(before, before, undefined);
  }

  removeContext(context: string): void {
    this.suppliers.delete(context);
    this.empty(context);
  }

  /** Removes a context's objects, in a fraction of the time that `remove` would take for each. */
  empty(context: string): void {
    if (!this.sizes.delete(context)) return;
    this.lastAdded.clear();
    for (const index of this.indexList) index.drop(context);
    if (this.sizes.size === 0) this.resources.clear();
    for (const resource of this.resources.values()) {
      if (resource.context === context) this.resources.delete(resource.key);
    }
    for (const onEmptied of this.listeners.values()) onEmptied?.();
    this.contents.changedAll();
    this.placements.changedAll();
  }

  private read(ref: Ref | string, changes: Changes): Resource | undefined {
    const key = typeof ref === 'string' ? ref : keyOf(ref);
    changes.read(key);
    return this.resources.get(key);
  }

  private announce(resource: Resource, before: Resource | undefined, after: Resource | undefined): void {
    const { key } = resource;
    for (const index of this.indexList) index.update(resource, before, after);
    this.contents.changed(key);
    if (!before || !after || isMoved(before, after)) this.placements.changed(key);
    for (const listener of this.listeners.keys()) listener(before, after);
  }
}

/** `put` has made equal labels identical. */
const isMoved = (before: Resource, after: Resource): boolean =>
  before.uid !== after.uid || before.owner?.uid !== after.owner?.uid || before.labels !== after.labels;
