import { healthOf } from '../model/health/health.ts';
import { REPLICA_SET } from '../model/kinds.ts';
import type { Model } from '../model/model.ts';
import { ancestorsOf } from '../model/ownership.ts';
import { Changes, Reaction } from '../model/reactive.ts';
import { keyOf, type Ref, refOf } from '../model/resource.ts';
import type { Finding, Severity } from './finding.ts';

/** Keeps the findings of a model current. Every read is reactive. */
export class Diagnosis {
  private readonly reactions = new Map<string, Reaction>();
  private readonly byId = new Map<string, Finding>();
  private readonly changes = new Changes();
  private readonly stopListening: () => void;

  constructor(private readonly model: Model) {
    this.stopListening = model.onChange((before, after) => {
      if (after && !before) {
        const reaction = new Reaction(() => this.judge(after.key), 'faults');
        this.reactions.set(after.key, reaction);
        reaction.runSoon();
      } else if (before && !after) {
        this.reactions.get(before.key)?.dispose();
        this.reactions.delete(before.key);
        if (this.byId.delete(before.key)) this.changes.changed();
      }
    });
  }

  /** The ids of all findings, worst first. Its readers run again only when the set or the order changes. */
  ids(): string[] {
    this.changes.read();
    return [...this.byId.keys()].sort();
  }

  get(id: string): Finding | undefined {
    this.changes.read();
    return this.byId.get(id);
  }

  /** The findings that an object causes or suffers from, worst first. */
  concerning(ref: Ref): Finding[] {
    this.changes.read();
    return [...this.byId.values()].filter(({ cause, affects }) =>
      [cause, ...affects].some((one) => keyOf(one) === keyOf(ref)),
    );
  }

  /** The worst severity among `concerning`. Its readers run again only when that changes. */
  severityOf(ref: Ref): Severity | undefined {
    return this.concerning(ref)[0]?.severity;
  }

  dispose(): void {
    this.stopListening();
    for (const reaction of this.reactions.values()) reaction.dispose();
  }

  private judge(key: string): void {
    const resource = this.model.get(key);
    const health = resource && healthOf(this.model, resource);
    if (resource && health?.state === 'failing') {
      const cause = refOf(resource);
      const affects = ancestorsOf(this.model, resource).filter((ref) => !REPLICA_SET.is(ref));
      const evidence = health.message ? [{ from: cause, text: health.message }] : [];
      const chain = [...affects.toReversed(), cause];
      this.byId.set(key, {
        id: key,
        severity: 'error',
        title: health.summary,
        cause,
        chain,
        affects,
        evidence,
        nextSteps: [],
        remedies: [],
      });
    } else if (!this.byId.delete(key)) return;
    this.changes.changed();
  }
}
