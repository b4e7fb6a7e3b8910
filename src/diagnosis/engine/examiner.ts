import { BUILT_IN_KINDS, isWorkloadKind, POD, REPLICA_SET } from '../../model/kinds.ts';
import type { Model } from '../../model/model.ts';
import { Reaction, untracked } from '../../model/reactive.ts';
import { type Kind, kindId, type Resource } from '../../model/resource.ts';
import type { Memory } from '../memory.ts';
import { faultsOf, isSuspect } from '../rules/rules.ts';
import type { Causes } from './causes.ts';

const isBuiltIn = (kind: Kind): boolean => BUILT_IN_KINDS.some((known) => known.is(kind));

/** Runs the rules on each object that may have a fault. One that is plainly healthy costs no memory here. */
export class Examiner {
  private readonly examinations = new Map<string, Reaction>();
  private readonly ownerRequests = new Map<string, Reaction>();
  private readonly stopListening: () => void;

  constructor(
    private readonly model: Model,
    private readonly causes: Causes,
    private readonly memory: Memory,
  ) {
    const forgetGone = () => untracked(() => memory.forgetUnless((key) => !!model.placed(key)));
    this.stopListening = model.onChange((before, after) => {
      // An examination that is no longer called for sees the change itself, and ends.
      if (!after) return before && memory.forget(before.key);
      this.needOwnerOf(after);
      if (!untracked(() => isSuspect(model, after))) return memory.recovered(after);
      if (before && before.generation !== after.generation) memory.noteSpecChange(after, model.now(after.context));
      this.start(after.key);
    }, forgetGone);
  }

  dispose(): void {
    this.stopListening();
    for (const reaction of [...this.examinations.values(), ...this.ownerRequests.values()]) reaction.dispose();
  }

  private start(key: string): void {
    if (this.examinations.has(key)) return;
    const reaction = new Reaction(() => this.examine(key), 'faults');
    this.examinations.set(key, reaction);
    reaction.runSoon();
  }

  private examine(key: string): void {
    const resource = this.model.get(key);
    if (resource && isSuspect(this.model, resource)) {
      return this.causes.report(key, { resource, faults: faultsOf(this.model, resource, this.memory) });
    }
    this.causes.report(key, undefined);
    this.examinations.get(key)?.dispose();
    this.examinations.delete(key);
  }

  /** An operator's kind between a workload and its deployer must be read, or the chain would break there. */
  private needOwnerOf(resource: Resource): void {
    const { owner } = resource;
    if (!owner || isBuiltIn(owner)) return;
    const runsPods = POD.is(resource) || REPLICA_SET.is(resource) || isWorkloadKind(resource);
    const id = `${owner.context}|${kindId(owner)}/${owner.namespace}`;
    if (this.ownerRequests.has(id) || (!runsPods && isBuiltIn(resource))) return;
    const reaction = new Reaction(() => this.model.needKind(owner), 'faults');
    this.ownerRequests.set(id, reaction);
    reaction.runSoon();
  }
}
