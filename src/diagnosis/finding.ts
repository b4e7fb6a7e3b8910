import type { Ref } from '../model/resource.ts';

export type Severity = 'error' | 'warning';

export interface Evidence {
  from: Ref;
  /** The cluster's own words, cut down to the clause that matters. */
  text: string;
  /** The whole message, where `text` is less. */
  whole?: string;
  /** Logs can hold anything, so they leave the editor only when the user says so. */
  isLog?: boolean;
  /** The cluster no longer has it: it was kept from a pod that has since gone or recovered. */
  isKept?: boolean;
}

/** The part of a manifest that is at fault, for Go to Source. */
export type FieldAtFault =
  | { type: 'image'; container: string; image: string; lastGoodImage?: string }
  | { type: 'container'; container: string; path: string[] }
  | { type: 'podSpec'; path: string[] }
  | { type: 'object'; path: string[] }
  /** The manifests could not be built; the message says where. */
  | { type: 'build'; message: string };

/** A command that would mend the fault. */
export interface Remedy {
  title: string;
  command: 'reconcile' | 'refreshApplication' | 'sync' | 'terminateSync' | 'resume' | 'restart' | 'deletePod';
  target: Ref;
  options?: Record<string, boolean>;
}

/** One root cause. Never changed once handed out. */
export interface Finding {
  /** The same for as long as it is the same fault: through retries, replaced pods and reloads. */
  id: string;
  severity: Severity;
  /** The cause, in a line. */
  title: string;
  /** The existing object nearest to the fault. */
  cause: Ref;
  /** From the outermost GitOps object down to the cause, which is last. No ReplicaSets. */
  chain: Ref[];
  /** All else that suffers: pods, workloads, GitOps objects. No ReplicaSets. */
  affects: Ref[];
  evidence: Evidence[];
  nextSteps: string[];
  /** Of the object that Git declares: the cause, or its topmost owner. */
  field?: FieldAtFault;
  remedies: Remedy[];
}

/** What it takes to count a finding. */
export interface Headline {
  id: string;
  severity: Severity;
  context: string;
}
