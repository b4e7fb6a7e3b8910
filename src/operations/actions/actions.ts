// The actions by command: what each applies to, how it is worded, and how it is planned.
import { APPLICATION } from '../../model/argo/application.ts';
import { HELM_GROUP } from '../../model/flux/types.ts';
import { POD } from '../../model/kinds.ts';
import { isKind, type Kind, type Ref } from '../../model/resource.ts';
import { attempt, type Control, subjectOf } from './attempt.ts';
import { planPause, planUnpause } from './auto-sync.ts';
import { isReconcilable, planFluxSuspension, planReconcile, type ReconcileOptions } from './flux.ts';
import { sentence } from './follow.ts';
import type { Parts, Plan, Run } from './run.ts';
import { planRefresh, planSync, planTermination } from './sync.ts';
import { isRestartable, planPodDeletion, planRestart } from './workloads.ts';

export interface Action {
  /** Such as "Restarting" and "Restarted". The object's name follows. */
  words(kind: Kind): [doing: string, done: string];
  appliesTo(kind: Kind): boolean;
  /** What it applies to, for a refusal. */
  needs: string;
  plan(run: Run, ref: Ref): Promise<Plan>;
}

const isApplication = (kind: Kind) => isKind(kind, APPLICATION);
const isRelease = (kind: Kind) => isKind(kind, { group: HELM_GROUP, kind: 'HelmRelease' });

const ON_APPLICATIONS = { appliesTo: isApplication, needs: 'an Argo CD Application' };
const ON_RELEASES = { appliesTo: isRelease, needs: 'a HelmRelease' };
const ON_FLUX = { appliesTo: isReconcilable, needs: 'an object that Flux reconciles' };
const ON_GITOPS = {
  appliesTo: (kind: Kind) => isApplication(kind) || isReconcilable(kind),
  needs: `${ON_FLUX.needs}, or ${ON_APPLICATIONS.needs}`,
};

export const reconcile = (options: ReconcileOptions = {}): Action => ({
  ...(options.force || options.reset ? ON_RELEASES : ON_FLUX),
  words: () => ['Reconciling', 'Reconciled'],
  plan: (run, ref) => planReconcile(run, ref, options),
});

export const sync = ({ prune = false } = {}): Action => ({
  ...ON_APPLICATIONS,
  words: () => ['Syncing', 'Synced'],
  plan: (run, ref) => planSync(run, ref, prune),
});

export const refreshApplication = ({ hard = false } = {}): Action => ({
  ...ON_APPLICATIONS,
  words: () => ['Refreshing', 'Refreshed'],
  plan: (run, ref) => planRefresh(run, ref, hard),
});

export const terminateSync = (): Action => ({
  ...ON_APPLICATIONS,
  words: () => ['Terminating the sync of', 'Terminated the sync of'],
  plan: planTermination,
});

export const suspend = (): Action => ({
  ...ON_GITOPS,
  words: (kind) =>
    isApplication(kind) ? ['Pausing auto-sync of', 'Paused auto-sync of'] : ['Suspending', 'Suspended'],
  plan: (run, ref) => (isApplication(ref) ? planPause(run, ref) : planFluxSuspension(run, ref, true)),
});

export const resume = (): Action => ({
  ...ON_GITOPS,
  words: (kind) => (isApplication(kind) ? ['Resuming auto-sync of', 'Resumed auto-sync of'] : ['Resuming', 'Resumed']),
  plan: (run, ref) => (isApplication(ref) ? planUnpause(run, ref) : planFluxSuspension(run, ref, false)),
});

export const restart = (): Action => ({
  appliesTo: isRestartable,
  needs: 'a Deployment, StatefulSet or DaemonSet',
  words: () => ['Restarting', 'Restarted'],
  plan: planRestart,
});

export const deletePod = (): Action => ({
  appliesTo: (kind) => isKind(kind, POD),
  needs: 'a Pod',
  words: () => ['Deleting', 'Deleted'],
  plan: planPodDeletion,
});

/** What an action needs of whoever started it. */
export interface Host {
  /** Rejects unless the user agrees. */
  confirm(action: string, detail: string): Promise<void>;
  /** Runs one stretch of work. The time that a confirmation stays open lies between two of them. */
  inProgress<T>(title: string, work: (control: Control) => Promise<T>): Promise<T>;
}

/** Plans, asks, writes and follows. Resolves with the outcome, in words. */
export async function perform(parts: Parts, action: Action, ref: Ref, host: Host): Promise<string> {
  const [doing, done] = action.words(ref).map((words) => `${words} ${subjectOf(ref)}`) as [string, string];
  if (!action.appliesTo(ref)) throw new Error(`${doing} is not possible: that needs ${action.needs}.`);
  const stretch = <T>(work: (run: Run) => Promise<T>) =>
    host.inProgress(doing, (control) => attempt(parts, doing, control, work));

  const plan = await stretch((run) => action.plan(run, ref));
  const { confirmation } = plan;
  if (confirmation) await host.confirm(confirmation.action, confirmation.notes.filter(Boolean).join('\n\n'));
  const outcome = await stretch((run) => plan.carryOut(run));
  return [done, outcome].filter(Boolean).map(sentence).join(' ');
}
