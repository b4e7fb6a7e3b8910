// What a rule says about one object. Faults with the same id make one finding.
import type { Model } from '../model/model.ts';
import type { Ref, Resource } from '../model/resource.ts';
import type { Evidence, FieldAtFault, Remedy, Severity } from './finding.ts';

/** `early` is what may still be normal. It shows only if it explains a symptom that nothing surer explains. */
export type Level = Severity | 'early';

export const WEIGHTS: Record<Level, number> = { early: 0, warning: 1, error: 2 };

export interface Description {
  title: string;
  cause: Ref;
  evidence: Evidence[];
  nextSteps: string[];
  field?: FieldAtFault;
  remedies?: Remedy[];
  /** More evidence is on its way, so an earlier description is better for now. */
  isPartial?: boolean;
}

export interface Fault {
  id: string;
  level: Level;
  /** Runs for one object of each finding, so it may read logs and search widely. Undefined while there is nothing to say yet. */
  describe(): Description | undefined;
  /** Of the faults with one id, the highest describes the finding. */
  rank?: number;
  /** It gives way to any fault in what its object owns or waits on. */
  isSymptom?: boolean;
  waitsOn?: Ref[];
  waitsOnMembers?: boolean;
  /** Objects that it stops although they may say nothing, such as the pods of a dead node. */
  victims?: Ref[];
  /** Its object works for now, so it holds nothing up. */
  isHarmless?: boolean;
  /** It counts as early until this many objects have it. */
  quorum?: number;
  /** What a symptom adds to the finding that explains it. */
  aside?: Partial<Pick<Description, 'evidence' | 'nextSteps' | 'remedies'>>;
}

const SECOND_MS = 1000;
const MINUTE_MS = 60 * SECOND_MS;

/** How long each thing may go on before it is a finding. */
export const GRACE_MS = {
  /** Before a starting pod's events are even asked for. */
  podStart: 10 * SECOND_MS,
  /** For something that may be on its way in the same apply. */
  missing: 15 * SECOND_MS,
  scheduling: 30 * SECOND_MS,
  podSetup: 30 * SECOND_MS,
  unready: 30 * SECOND_MS,
  podDeletion: MINUTE_MS,
  /** For a volume to move, a source to be fetched, a controller to restart or a condition to clear. */
  settling: 2 * MINUTE_MS,
  /** For whatever gives no reason for taking long. */
  slow: 5 * MINUTE_MS,
  verySlow: 15 * MINUTE_MS,
} as const;

/** How long each thing still counts once it is over. */
export const RECENT_MS = {
  replacedPod: 2 * MINUTE_MS,
  crash: 10 * MINUTE_MS,
  eviction: 15 * MINUTE_MS,
  oneOffRun: 24 * 60 * MINUTE_MS,
} as const;

/** `level` once the grace period that began at `since` is over, and `early` until then. */
export const after = (
  model: Model,
  ref: Ref,
  since: string | undefined,
  graceMs: number,
  level: Level = 'error',
): Level => (model.isOlderThan(ref.context, since, graceMs) ? level : 'early');

/** A status can be older than its object, as after a restore from backup. */
export const sinceCreation = ({ creationTimestamp = '' }: Resource, time = ''): string =>
  time > creationTimestamp ? time : creationTimestamp;

/** Stands in while the evidence loads, so that the symptoms above don't show meanwhile. */
export const pending = (id: string): Fault => ({ id: `${id}#pending`, level: 'early', describe: () => undefined });

/** Never a finding, and explains nothing itself: it only lets the faults of what it waits on travel through its object. */
export const conduit = (id: string, links: Pick<Fault, 'waitsOn' | 'waitsOnMembers' | 'aside'>): Fault => ({
  id: `${id}#conduit`,
  level: 'early',
  isSymptom: true,
  isHarmless: true,
  describe: () => undefined,
  ...links,
});
