import { isDeepStrictEqual } from 'node:util';
import { type Application, SAVED_AUTO_SYNC } from '../../model/argo/application.ts';
import type { Ref } from '../../model/resource.ts';
import { nothingToDo, type Patch, type Plan, type Run, type Seen } from './run.ts';
import { undoingOf } from './undoing.ts';

const AUTOMATED_PATH = ['spec', 'syncPolicy', 'automated'];
const ENABLED_PATH = [...AUTOMATED_PATH, 'enabled'];

type Automated = ReturnType<typeof automatedOf>;

const automatedOf = ({ resource }: Seen<Application>) => resource.spec.syncPolicy?.automated;
const setting = (automated: Automated | null): Patch => ({ spec: { syncPolicy: { automated } } });
const saving = (text: string | null): Patch => ({ metadata: { annotations: { [SAVED_AUTO_SYNC]: text } } });

export async function planPause(run: Run, ref: Ref): Promise<Plan> {
  const seen = await run.read<Application>(ref);
  const automated = automatedOf(seen);
  if (!automated || automated.enabled === false) return nothingToDo('It was already off');

  // Before Argo CD 3.1 the server drops `enabled`, and only removing the whole policy pauses.
  const disabling = setting({ enabled: false });
  const hasSwitch = automatedOf(await run.tryPatch<Application>(ref, disabling))?.enabled === false;
  const notes = [
    'Argo CD stops syncing it by itself. A sync that is under way goes on.',
    !hasSwitch && 'This Argo CD has no switch for that, so the policy is moved to an annotation until you resume.',
    undoingOf(run.parts.model, seen, hasSwitch ? ENABLED_PATH : AUTOMATED_PATH),
  ];
  const patch = hasSwitch ? disabling : { ...setting(null), ...saving(JSON.stringify(automated)) };
  return { confirmation: { action: 'Pause auto-sync of', notes }, carryOut: (run) => write(run, seen, patch) };
}

export async function planUnpause(run: Run, ref: Ref): Promise<Plan> {
  const seen = await run.read<Application>(ref);
  const automated = automatedOf(seen);
  if (automated && automated.enabled !== false) return nothingToDo('It was already on');

  const policy = automated ?? savedPolicyOf(seen);
  const notes = [
    'Argo CD syncs it by itself again, at once if it is out of sync.',
    policy.prune && 'Objects that are no longer in Git are deleted.',
    policy.selfHeal && 'Changes made by hand are overwritten.',
    automated && undoingOf(run.parts.model, seen, ENABLED_PATH),
  ];
  const patch = automated ? setting({ enabled: true }) : { ...setting(policy), ...saving(null) };
  return { confirmation: { action: 'Resume auto-sync of', notes }, carryOut: (run) => write(run, seen, patch) };
}

function savedPolicyOf({ resource }: Seen<Application>): NonNullable<Automated> {
  const saved = resource.annotations[SAVED_AUTO_SYNC];
  if (!saved) throw new Error('It has no auto-sync to resume. Set spec.syncPolicy.automated, or use Sync.');
  try {
    return { ...(JSON.parse(saved) as Automated) };
  } catch (error) {
    throw new Error(`Its annotation ${SAVED_AUTO_SYNC} is not JSON.`, { cause: error });
  }
}

async function write(run: Run, seen: Seen<Application>, patch: Patch): Promise<string> {
  await run.patch(seen, (current) => {
    // Merged into a policy that has since been removed, `enabled` would make a new one.
    if (!isDeepStrictEqual(automatedOf(current), automatedOf(seen)))
      throw new Error('Its sync policy has changed meanwhile. Look at it, then try again.');
    return patch;
  });
  return '';
}
