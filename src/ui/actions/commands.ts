import type { Category } from '../../fleet/candidates.ts';
import * as actions from '../../operations/actions/actions.ts';
import { Deadline } from '../../operations/actions/attempt.ts';
import type { Call } from '../commands/call.ts';
import { withProgress } from '../notify.ts';
import { menuOf } from '../views/menu.ts';
import { partsOf, showFailure, showSuccess } from './outcome.ts';

const GITOPS: Category[] = ['deployer', 'source'];

/** `menuWord` narrows the palette's choice to the objects whose rows offer the command. */
async function act(call: Call, action: actions.Action, prompt: string, among: Category[], menuWord?: string) {
  const timeoutSeconds = call.option('timeoutSeconds', 'number');
  const ref = await call.target({
    prompt,
    among,
    accepts: (ref) => action.appliesTo(ref) && (!menuWord || menuOf(call.services, ref).includes(menuWord)),
    mayBeMissing: true,
  });
  await call.assertWritable(ref.context);
  const host: actions.Host = {
    confirm: (words, detail) => call.confirm(words, ref, detail),
    inProgress: (title, work) =>
      withProgress(title, (signal, report) => work({ signal, report, deadline: new Deadline(timeoutSeconds) })),
  };
  await actions.perform(partsOf(call, ref.context), action, ref, host).then(
    (outcome) => showSuccess(call, ref, outcome),
    (error) => showFailure(call, error),
  );
}

/** A variant is its base command with one option set. */
const isOn = (call: Call, option: string, preset?: string) => option === preset || call.option(option, 'boolean');

const reconciling = (prompt: string, preset?: string) => (call: Call) => {
  const [withSource, force, reset] = ['withSource', 'force', 'reset'].map((option) => isOn(call, option, preset));
  return act(call, actions.reconcile({ withSource, force, reset }), prompt, GITOPS, 'flux');
};

const syncing = (prompt: string, preset?: string) => (call: Call) =>
  act(call, actions.sync({ prune: isOn(call, 'prune', preset) }), prompt, GITOPS);

const refreshing = (prompt: string, preset?: string) => (call: Call) =>
  act(call, actions.refreshApplication({ hard: isOn(call, 'hard', preset) }), prompt, GITOPS);

export const reconcile = reconciling('Reconcile…');
export const reconcileWithSource = reconciling('Fetch the source of, then reconcile…', 'withSource');
export const forceRelease = reconciling('Force a release of…', 'force');
export const resetRetries = reconciling('Reset the retries of…', 'reset');
export const sync = syncing('Sync…');
export const syncAndPrune = syncing('Sync and prune…', 'prune');
export const refreshApplication = refreshing('Refresh…');
export const hardRefreshApplication = refreshing('Refresh, without the caches…', 'hard');
export const terminateSync = (call: Call) =>
  act(call, actions.terminateSync(), 'Terminate the sync of…', GITOPS, 'syncing');
export const suspend = (call: Call) => act(call, actions.suspend(), 'Suspend…', GITOPS, 'suspendable');
export const resume = (call: Call) => act(call, actions.resume(), 'Resume…', GITOPS, 'suspended');
export const restart = (call: Call) => act(call, actions.restart(), 'Restart…', ['workload']);
export const deletePod = (call: Call) => act(call, actions.deletePod(), 'Delete the pod…', ['pod']);
