// Which pods Run on Pods takes, and why it passes over the others.
import { POD, type Pod } from '../../model/kinds.ts';
import type { Model } from '../../model/model.ts';
import { ownersOf, podsOf, workloadOf } from '../../model/ownership.ts';
import { type RankedPod, rankPods, whyNoPod } from '../../model/pod-choice.ts';
import { describe, isKind, keyOf, type Ref, type Resource } from '../../model/resource.ts';
import { usualContainerOf, whyNotRunning, whyOutOfReach } from './containers.ts';

/** `this` is the pod that was named, as it is. */
export type Selection = 'this' | 'any' | 'all' | { ordinal: number } | { label: string };

export interface Wish {
  target: Ref;
  pods: Selection;
  container?: string;
}

export interface Choice {
  /** What the pods were chosen among. */
  scope: Ref;
  chosen: Pod[];
  skipped: { pod: string; reason: string }[];
}

const LABEL_TERM = /^\s*(?:(!?)([\w./-]+)|([\w./-]+)\s*(!=|==?)\s*([\w.-]*))\s*$/;

export function parseSelection(value: unknown, target: Ref): Selection {
  if (value == null) return isKind(target, POD) ? 'this' : 'any';
  if (value === 'any' || value === 'all') return value;
  const { ordinal, label, ...others } = Object(value) as Record<string, unknown>;
  if (Object.keys(others).length === 0) {
    if (label === undefined && Number.isInteger(ordinal) && Number(ordinal) >= 0) return { ordinal: Number(ordinal) };
    if (ordinal === undefined && typeof label === 'string' && isLabelSelector(label)) return { label };
  }
  throw new Error(
    `"pods" must be "any", "all", { "ordinal": 0 } or { "label": "role=leader" }, not ${JSON.stringify(value)}.`,
  );
}

/** `key=value`, `key!=value`, `key` and `!key`, joined by commas. */
export const isLabelSelector = (text: string): boolean => text.split(',').every((term) => LABEL_TERM.test(term));

function hasLabels({ labels }: Pod, selector: string): boolean {
  return selector.split(',').every((term) => {
    const [, not, bareKey, key = '', operator, value] = LABEL_TERM.exec(term) ?? [];
    return bareKey ? Object.hasOwn(labels, bareKey) === !not : (labels[key] === value) === (operator !== '!=');
  });
}

/** Operators number their pods as StatefulSets do. A generated name can end in five digits by chance. */
export function ordinalOf({ labels, name }: Pod): number | undefined {
  const index = labels['apps.kubernetes.io/pod-index'] ?? labels['batch.kubernetes.io/job-completion-index'];
  const digits = index ?? /-(\d{1,4})$/.exec(name)?.[1];
  return digits === undefined ? undefined : Number(digits);
}

function whyUnmatched(pod: Pod, pods: Selection): string | undefined {
  if (typeof pods === 'string') return undefined;
  if ('label' in pods) return hasLabels(pod, pods.label) ? undefined : `does not match ${pods.label}`;
  return ordinalOf(pod) === pods.ordinal ? undefined : `not ordinal ${pods.ordinal}`;
}

/** A pod stands for its workload. Some operators give each pod a workload, so a label is sought further up too. */
export function scopeOf(model: Model, target: Ref, pods: Selection): Ref {
  if (pods === 'this' || !isKind(target, POD)) return target;
  const workload = workloadOf(model, target) ?? target;
  if (typeof pods === 'string' || !('label' in pods)) return workload;
  const hasMatch = (owner: Ref) => podsOf(model, owner).some((pod) => hasLabels(pod, pods.label));
  return [workload, ...ownersOf(model, workload)].find(hasMatch) ?? workload;
}

function judge(model: Model, ranked: RankedPod, { pods, container }: Wish): RankedPod {
  const { pod, eligible, reason } = ranked;
  const unfit = pods === 'this' ? whyOutOfReach(model, pod) : eligible ? undefined : reason;
  const objection = whyUnmatched(pod, pods) ?? unfit ?? whyNotRunning(pod, container ?? usualContainerOf(pod));
  return { ...ranked, eligible: !objection, reason: objection ?? reason };
}

export function choosePods(model: Model, wish: Wish): Choice {
  const scope = scopeOf(model, wish.target, wish.pods);
  const judged = rankPods(model, podsOf(model, scope), 'serve').map((ranked) => judge(model, ranked, wish));
  const fit = judged.filter(({ eligible }) => eligible).map(({ pod }) => pod);
  if (judged.length === 0 && isKind(scope, POD))
    throw new Error(`${describe(scope)} is gone from ${scope.context}, or in a namespace that is not watched.`);
  if (fit.length === 0) throw new Error(whyNoPod(model, scope, judged));
  const one = fit.find(({ key }) => key === keyOf(wish.target)) ?? fit[0];
  const isChosen = ({ pod, eligible }: RankedPod) => eligible && (wish.pods !== 'any' || pod === one);
  const { chosen = [], skipped = [] } = Object.groupBy(judged.sort(byNumberedName), (ranked) =>
    isChosen(ranked) ? 'chosen' : 'skipped',
  );
  return {
    scope,
    chosen: chosen.map(({ pod }) => pod),
    skipped: skipped.map(({ pod, eligible, reason }) => ({
      pod: pod.name,
      reason: eligible ? 'ready, but one pod is enough' : reason,
    })),
  };
}

const NUMBERED = new Intl.Collator('en', { numeric: true });
const byNumberedName = (a: RankedPod, b: RankedPod) => NUMBERED.compare(a.pod.name, b.pod.name);

/** `pod` is what now has the chosen pod's name. */
export function whyNoLonger(model: Model, chosen: Pod, pod: Resource | undefined, wish: Wish): string | undefined {
  if (!POD.is(pod) || pod.uid !== chosen.uid) return 'deleted meanwhile';
  const [now] = rankPods(model, [pod], 'serve').map((ranked) => judge(model, ranked, wish));
  return now?.eligible ? undefined : `changed meanwhile: ${now?.reason}`;
}
