import type { LiveCluster } from '../../cluster/live-cluster.ts';
import type { Diagnosis } from '../../diagnosis/diagnosis.ts';
import { isConflict, isNotFound } from '../../kube/errors.ts';
import type { Model } from '../../model/model.ts';
import { describe, type RawObject, type Ref, type Resource } from '../../model/resource.ts';
import { trim } from '../../model/trim.ts';

/** Flux takes over, and so undoes, the fields of any manager whose name starts with `kubectl`. */
export const FIELD_MANAGER = 'syncsleuth';
const MAX_CONFLICTS = 5;

/** An object as the server has it, and as the model would keep it. */
export interface Seen<R = Resource> {
  raw: RawObject;
  resource: R;
}

export interface Parts {
  cluster: LiveCluster;
  model: Model;
  diagnosis: Diagnosis;
}

/** What an action is about to do, worked out from the live object. Nothing has been written yet. */
export interface Plan {
  /** Without one, the action is harmless enough to go ahead unasked. */
  confirmation?: { action: string; notes: (string | false | undefined)[] };
  /** Resolves with the outcome, as a sentence. */
  carryOut(run: Run): Promise<string>;
}

export const nothingToDo = (outcome: string): Plan => ({ carryOut: () => Promise.resolve(outcome) });

/** The cluster's verdict on an object, for which the diagnosis may know the cause. */
export class Failure extends Error {
  constructor(
    message: string,
    readonly ref: Ref,
  ) {
    super(message);
  }
}

/** One stretch of work on a cluster. Its signal ends it on cancellation, timeout or disconnect. */
export class Run {
  /** A write was sent, so the cluster may go on whatever becomes of us. */
  hasWritten = false;
  /** What is being waited for just now, in full, for the message of a timeout. */
  standing?: { ref: Ref; text: string };

  constructor(
    readonly parts: Parts,
    readonly signal: AbortSignal,
    readonly report: (message: string) => void,
  ) {}

  see<R = Resource>(raw: RawObject): Seen<R> {
    const { name, isClusterScoped } = this.parts.cluster;
    return { raw, resource: trim(raw, name, isClusterScoped) as R };
  }

  async read<R = Resource>(ref: Ref): Promise<Seen<R>> {
    try {
      return this.see<R>(await this.parts.cluster.read(ref, this.signal));
    } catch (error) {
      throw isNotFound(error) ? new Error(`${describe(ref)} does not exist.`, { cause: error }) : error;
    }
  }

  /** What a merge patch would make of the object. */
  async tryPatch<R>(ref: Ref, body: object): Promise<Seen<R>> {
    return this.see<R>(await this.send(ref, body, 'All'));
  }

  /**
   * Merge-patches the object as it was seen. If it has changed since, `patchOf` is asked again with the new state, and
   * may throw. So a patch never blends into another's, nor lands on a successor of the same name.
   */
  async patch<R extends Resource>(seen: Seen<R>, patchOf: (current: Seen<R>) => Patch): Promise<Seen<R>> {
    for (let current = seen, conflicts = 0; ; conflicts++) {
      const patch = patchOf(current);
      const metadata = { ...patch.metadata, resourceVersion: current.raw.metadata.resourceVersion };
      try {
        this.signal.throwIfAborted();
        this.hasWritten = true;
        return this.see<R>(await this.send(seen.resource, { ...patch, metadata }));
      } catch (error) {
        if (!isConflict(error) || conflicts >= MAX_CONFLICTS) throw error;
      }
      current = await this.read<R>(seen.resource);
      if (current.resource.uid !== seen.resource.uid) throw replaced(seen.resource);
    }
  }

  async delete(resource: Resource): Promise<void> {
    const { cluster } = this.parts;
    const body = { preconditions: { uid: resource.uid } };
    this.hasWritten = true;
    try {
      await cluster.client.request({ path: cluster.pathOf(resource), method: 'DELETE', body, signal: this.signal });
    } catch (error) {
      if (!isNotFound(error)) throw isConflict(error) ? replaced(resource) : error;
    }
  }

  private send(ref: Ref, body: object, dryRun?: 'All'): Promise<RawObject> {
    const { cluster } = this.parts;
    const query = { fieldManager: FIELD_MANAGER, dryRun };
    return cluster.client.request({ path: cluster.pathOf(ref), method: 'PATCH', query, body, signal: this.signal });
  }
}

export interface Patch {
  metadata?: { annotations: Record<string, string | null> };
  [field: string]: unknown;
}

const replaced = (ref: Ref) =>
  new Error(`${describe(ref)} has meanwhile been replaced by another of that name, which was left alone.`);
