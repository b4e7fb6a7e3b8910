import { fluxHealth, isStatic, isSuspended } from '../../model/flux/status.ts';
import { EXTENSIONS_GROUP, type FluxObject, OPERATOR_GROUP } from '../../model/flux/types.ts';
import { shortRevision } from '../../model/format.ts';
import { adapterFor } from '../../model/gitops.ts';
import { conditionOf, describe, isTrue, keyOf, type Kind, type Ref } from '../../model/resource.ts';
import { follow, quote, sentence, type Verdict } from './follow.ts';
import { Failure, nothingToDo, type Plan, type Run, type Seen } from './run.ts';
import { undoingOf } from './undoing.ts';

const REQUESTED_AT = 'reconcile.fluxcd.io/requestedAt';

/** What a HelmRelease can be asked for besides. Each counts only with the same token as the request itself. */
const EXTRAS = {
  force: {
    annotation: 'reconcile.fluxcd.io/forceAt',
    acknowledgedIn: 'lastHandledForceAt',
    note: 'Helm installs or upgrades the release once, even if nothing has changed. Its hooks run again.',
  },
  reset: {
    annotation: 'reconcile.fluxcd.io/resetAt',
    acknowledgedIn: 'lastHandledResetAt',
    note: 'The failure counts go back to zero, so Helm tries a failed install or upgrade again.',
  },
};

type Extra = keyof typeof EXTRAS;

export type ReconcileOptions = Partial<Record<Extra | 'withSource', boolean>>;

/** An ExternalArtifact is only a record, which some other controller writes. */
export const isReconcilable = (kind: Kind): boolean =>
  !!adapterFor(kind) && kind.group.includes('fluxcd') && kind.kind !== 'ExternalArtifact';

export async function planReconcile(run: Run, ref: Ref, options: ReconcileOptions): Promise<Plan> {
  const extras = (['force', 'reset'] as const).filter((extra) => options[extra]);
  const target = await run.read<FluxObject>(ref);
  if (isStatic(target.resource)) throw new Error('Flux keeps no status for it, so there is nothing to reconcile.');
  assertActive(target);
  const sources = options.withSource ? await sourcesOf(run, target, new Set([keyOf(ref)])) : [];
  const action = options.force ? 'Force a release of' : 'Reset the retries of';
  return {
    confirmation: extras.length > 0 ? { action, notes: extras.map((extra) => EXTRAS[extra].note) } : undefined,
    async carryOut(run) {
      for (const source of sources) await reconcile(run, source, [], `${describe(source.resource)}: `);
      return await reconcile(run, target, extras);
    },
  };
}

/** A suspended object would acknowledge the request and do nothing. */
function assertActive({ resource }: Seen<FluxObject>): void {
  if (isSuspended(resource)) throw new Error(`${describe(resource)} is suspended. Resume it first.`);
}

/** Furthest first: a repository, then the HelmChart made from it. */
async function sourcesOf(run: Run, { resource }: Seen<FluxObject>, visited: Set<string>): Promise<Seen<FluxObject>[]> {
  const chain: Seen<FluxObject>[] = [];
  for (const ref of adapterFor(resource)?.sources(resource) ?? []) {
    if (visited.has(keyOf(ref))) continue;
    visited.add(keyOf(ref));
    if (!isReconcilable(ref))
      throw new Error(`Its source, ${describe(ref)}, takes no requests. Reconcile whatever produces that instead.`);
    const source = await run.read<FluxObject>(ref);
    if (isStatic(source.resource)) continue;
    assertActive(source);
    chain.push(...(await sourcesOf(run, source, visited)), source);
  }
  return chain;
}

async function reconcile(run: Run, seen: Seen<FluxObject>, extras: Extra[], label = ''): Promise<string> {
  const token = new Date().toISOString();
  const names = [REQUESTED_AT, ...extras.map((extra) => EXTRAS[extra].annotation)];
  const written = await run.patch(seen, (current) => {
    assertActive(current);
    return { metadata: { annotations: Object.fromEntries(names.map((name) => [name, token])) } };
  });
  return await followRun(run, written.resource, token, extras, label);
}

/** Without a token, it waits for the object's generation alone. */
function followRun(run: Run, written: FluxObject, token?: string, extras: Extra[] = [], label = ''): Promise<string> {
  // Somebody else's later request replaces ours, and serves as well.
  const tokens = new Set([token]);
  return follow(run, written, (seen): Verdict => {
    const { resource } = seen;
    assertActive(seen);
    const requested = resource.annotations[REQUESTED_AT];
    if (requested !== written.status.lastHandledReconcileAt) tokens.add(requested);
    const { lastHandledReconcileAt = '', observedGeneration = -1 } = resource.status;
    const ready = conditionOf(resource, 'Ready');
    const observed = Math.max(ready?.observedGeneration ?? -1, Number(observedGeneration));
    const isAnswered = token ? tokens.has(lastHandledReconcileAt) : observed >= (written.generation ?? 0);
    const isOver = ready?.status === 'True' || ready?.status === 'False' || isTrue(resource, 'Stalled');
    if (!isAnswered || !isOver)
      return { awaiting: label + ((!isOver && quote(ready?.message)) || 'Waiting for Flux to answer') };

    if (ready?.status !== 'True' || isTrue(resource, 'Stalled')) throw failureOf(resource, label);
    const status = seen.raw.status as Record<string, unknown>;
    const missed = extras.find((extra) => status[EXTRAS[extra].acknowledgedIn] !== token);
    if (missed) throw new Error(`Flux reconciled it, but ignored the ${missed}. That needs Flux 2.2 or later.`);
    return { done: shortRevision(quote(ready.message)) || 'It is ready' };
  });
}

function failureOf(resource: FluxObject, label: string): Failure {
  const { summary, message } = fluxHealth(resource);
  const isOutOfRetries = conditionOf(resource, 'Stalled')?.reason === 'RetriesExceeded';
  const advice = isOutOfRetries ? ' It is out of retries: change it, or use Reset Helm Retries.' : '';
  return new Failure(label + sentence(quote(summary, message)) + advice, resource);
}

export async function planFluxSuspension(run: Run, ref: Ref, suspend: boolean): Promise<Plan> {
  const seen = await run.read<FluxObject>(ref);
  if (isSuspended(seen.resource) === suspend)
    return nothingToDo(suspend ? 'It was already suspended' : 'It was not suspended');

  const annotation = [OPERATOR_GROUP, EXTENSIONS_GROUP].includes(ref.group) ? `${ref.group}/reconcile` : undefined;
  const path = annotation ? ['metadata', 'annotations', annotation] : ['spec', 'suspend'];
  const effect = suspend
    ? 'Flux leaves it alone until it is resumed. What is running stays as it is.'
    : 'Flux catches up with its source at once, which overwrites changes made by hand.';
  return {
    confirmation: { action: suspend ? 'Suspend' : 'Resume', notes: [effect, undoingOf(run.parts.model, seen, path)] },
    async carryOut(run) {
      // An annotation raises no generation, so only a token can start the run and tell its end.
      const token = annotation && !suspend ? new Date().toISOString() : undefined;
      const annotations = {
        [annotation ?? '']: suspend ? 'disabled' : 'enabled',
        ...(token && { [REQUESTED_AT]: token }),
      };
      const { resource } = await run.patch(seen, () =>
        annotation ? { metadata: { annotations } } : { spec: { suspend } },
      );
      if (isSuspended(resource) !== suspend) throw new Error(`This version of Flux can't suspend a ${ref.kind}.`);
      return suspend || isStatic(resource) ? '' : await followRun(run, resource, token);
    },
  };
}
