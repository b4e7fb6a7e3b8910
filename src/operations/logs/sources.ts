// Which containers make up the logs of a target.
import { containerStatusOf } from '../../cluster/log-runs.ts';
import { POD, type Pod } from '../../model/kinds.ts';
import type { Model } from '../../model/model.ts';
import { podsOf } from '../../model/ownership.ts';
import { rankPods } from '../../model/pod-choice.ts';
import { isKind, type Ref } from '../../model/resource.ts';
import { containerNamesOf, suspectContainerOf } from './containers.ts';

export interface LogTarget {
  ref: Ref;
  /** Without one, all. */
  container?: string;
}

export interface Source {
  id: string;
  pod: Pod;
  container: string;
  /** Lower is more worth reading. */
  tier: number;
  isSuspect: boolean;
}

const hasSucceeded = (pod: Pod, container: string): boolean =>
  containerStatusOf(pod, container)?.state?.terminated?.exitCode === 0;

/** Reactive. Failing containers come first; init containers that have done their work come last. */
export function sourcesOf(model: Model, { ref, container }: LogTarget): Source[] {
  const ranked = rankPods(model, podsOf(model, ref), 'investigate');
  const sources = ranked.flatMap(({ pod, tier }) => {
    const suspect = suspectContainerOf(pod, model.now(pod.context));
    const names = containerNamesOf(pod).filter((name) => name === (container ?? name));
    return names.map((name) => {
      const isSpent = hasSucceeded(pod, name) && !!pod.spec.initContainers?.some((init) => init.name === name);
      const isSuspect = name === suspect;
      return {
        id: `${pod.uid}/${name}`,
        pod,
        container: name,
        tier: isSpent ? Number.MAX_SAFE_INTEGER : tier * 2 + Number(!isSuspect),
        isSuspect,
      };
    });
  });
  return sources.sort((a, b) => a.tier - b.tier);
}

export function markOf({ ref }: LogTarget, { pod, container }: Source): string {
  if (isKind(ref, POD)) return `[${container}]`;
  return containerNamesOf(pod).length > 1 ? `[${pod.name} ${container}]` : `[${pod.name}]`;
}
