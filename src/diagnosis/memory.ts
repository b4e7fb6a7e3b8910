import { isDeployer } from '../model/gitops.ts';
import type { Pod } from '../model/kinds.ts';
import { Changes } from '../model/reactive.ts';
import { keyOf, type Ref } from '../model/resource.ts';
import type { Description } from './fault.ts';
import type { Severity } from './finding.ts';

/** What was known of a fault when its last pod went or recovered. */
export interface Remains {
  id: string;
  severity: Severity;
  description: Description;
  pod: Pod;
  endedAt: string;
}

const MAX_HOLDERS = 500;

/** Evidence that the cluster destroys, filed under the workload and the deployer that the pod belonged to. */
export class Memory {
  private readonly byHolder = new Map<string, Remains>();
  private readonly specChanges = new Map<string, string>();
  private readonly changes = new Changes();

  of(holder: Ref): Remains | undefined {
    this.changes.read(keyOf(holder));
    return this.byHolder.get(keyOf(holder));
  }

  keep(holders: Ref[], remains: Remains): void {
    const evidence = remains.description.evidence.map((one) => ({ ...one, isKept: true }));
    const kept = { ...remains, description: { ...remains.description, evidence, isPartial: false } };
    for (const key of holders.map(keyOf)) {
      this.byHolder.delete(key);
      this.byHolder.set(key, kept);
      this.changes.changed(key);
    }
    for (const oldest of this.byHolder.keys()) {
      if (this.byHolder.size <= MAX_HOLDERS) break;
      this.drop(oldest);
    }
  }

  /** No timestamp in an object says when its generation last rose. Not reactive: the object changes with it. */
  specChangedAt(ref: Ref): string | undefined {
    return this.specChanges.get(keyOf(ref));
  }

  noteSpecChange(ref: Ref, timeMs: number): void {
    this.specChanges.set(keyOf(ref), new Date(timeMs).toISOString());
  }

  /** A workload starts afresh. A deployer can be green over a failing pod, so it keeps what it has. */
  recovered(ref: Ref): void {
    this.specChanges.delete(keyOf(ref));
    if (!isDeployer(ref)) this.drop(keyOf(ref));
  }

  forget(key: string): void {
    this.specChanges.delete(key);
    this.drop(key);
  }

  forgetUnless(exists: (key: string) => boolean): void {
    for (const key of [...this.specChanges.keys(), ...this.byHolder.keys()]) {
      if (!exists(key)) this.forget(key);
    }
  }

  private drop(key: string): void {
    if (this.byHolder.delete(key)) this.changes.changed(key);
  }
}
