import { stringify } from 'yaml';
import { FollowedObject } from '../../cluster/followed-object.ts';
import { maskSecrets } from '../../model/mask.ts';
import { podsOf } from '../../model/ownership.ts';
import { type RankedPod, steadyChoice } from '../../model/pod-choice.ts';
import { untracked } from '../../model/reactive.ts';
import { describe, keyOf, type RawObject, type Ref } from '../../model/resource.ts';
import type { Services } from '../services.ts';
import { oneLine } from '../text.ts';
import type { Address } from './address.ts';

/** The text of a YAML document. */
export class YamlText {
  private followed = new Map<string, FollowedObject>();
  private chosen?: RankedPod;

  constructor(
    private readonly services: Services,
    private readonly address: Address,
  ) {}

  /** Reactive. Undefined while it loads. */
  text(): string | undefined {
    const { model, fleet } = this.services;
    const { ref, withPod } = this.address;
    if (withPod && fleet.find(ref.context))
      this.chosen = steadyChoice(model, podsOf(model, ref), 'investigate', this.chosen?.pod);
    const parts = this.follow(this.chosen ? [this.chosen.pod, ref] : [ref]).map(partOf);
    if (parts.includes(undefined)) return undefined;
    const choice =
      this.chosen && `# The pod of ${describe(ref)} to look at (${this.chosen.reason}). The ${ref.kind} follows it.\n`;
    return (choice ?? '') + parts.join('---\n');
  }

  dispose(): void {
    this.follow([]);
  }

  private follow(refs: Ref[]): FollowedObject[] {
    const before = this.followed;
    this.followed = new Map();
    for (const ref of refs) {
      const followed = before.get(keyOf(ref)) ?? new FollowedObject(ref, present);
      const cluster = this.services.fleet.find(ref.context);
      untracked(() => followed.followIn(cluster));
      this.followed.set(keyOf(ref), followed);
      before.delete(keyOf(ref));
    }
    for (const followed of before.values()) followed.followIn(undefined);
    return [...this.followed.values()];
  }
}

function present({ apiVersion, kind, metadata, ...rest }: RawObject): string {
  const object = { apiVersion, kind, metadata: { ...metadata, managedFields: undefined }, ...rest };
  // Quoted as the servers' YAML 1.1 needs it, so that a copy means the same.
  return stringify(maskSecrets(object), {
    version: '1.1',
    lineWidth: 0,
    indentSeq: false,
    aliasDuplicateObjects: false,
  });
}

function partOf(followed: FollowedObject): string | undefined {
  const { text, problem } = followed.state.value;
  if (text === undefined && problem === undefined) return undefined;
  return (problem ? `# NOT LIVE: ${oneLine(problem)}\n` : '') + (text ?? '');
}
