import { NODE, isUnjudged } from '../model/kinds.ts';
import { describe, isKind, type Ref, refOf, type Resource } from '../model/resource.ts';
import { attempt, type Control, subjectOf } from './actions/attempt.ts';
import { followAll, stillThere, type Verdict, WatchRefusal } from './actions/follow.ts';
import type { Parts, Run, Seen } from './actions/run.ts';
import { readinessOf } from './wait-readiness.ts';

const MAX_NAMED_OBJECTS = 3;

export const waitingFor = (ref: Ref, isPrefix: boolean): string =>
  `Waiting for ${subjectOf(isPrefix ? { ...ref, name: `${ref.name}*` } : ref)}`;

/** Resolves with the object that is ready. With `isPrefix`, any whose name starts with that of `ref` will do. */
export function waitUntilReady(parts: Parts, ref: Ref, isPrefix: boolean, control: Control): Promise<Ref> {
  return attempt(parts, waitingFor(ref, isPrefix), control, async (run) => {
    if (isUnjudged(ref)) throw new Error(`A ${ref.kind} has no readiness to wait for.`);
    const name = await (isPrefix ? waitForAny(run, ref) : waitForOne(run, ref));
    return refOf({ ...ref, name });
  });
}

async function waitForOne(run: Run, ref: Ref): Promise<string> {
  let known: Resource | undefined;
  const judge = ([seen]: Seen[]): Verdict => {
    known ??= seen?.resource;
    const advice = isKind(ref, NODE) ? ' For a node that is yet to join, give "namePrefix".' : '';
    if (!known) throw new Error(`${describe(ref)} does not exist.${advice}`);
    const { awaiting, hopeless } = readinessOf(run.parts, stillThere(known, seen));
    if (hopeless) throw hopeless;
    return awaiting === undefined ? { done: ref.name } : { awaiting };
  };
  try {
    return await followAll(run, ref, false, judge);
  } catch (error) {
    // Who may only get the object can still learn that there is nothing to wait for.
    const seen = error instanceof WatchRefusal && !known && (await run.read(ref).catch(() => undefined));
    if (seen && 'done' in judge([seen])) return ref.name;
    throw error;
  }
}

function waitForAny(run: Run, ref: Ref): Promise<string> {
  // Those that were there before may well go, as a node does that is being replaced.
  let earlier: Set<string> | undefined;
  let newcomer: Resource | undefined;
  return followAll(run, ref, true, (all) => {
    const candidates = all.filter(({ resource }) => !resource.deletionTimestamp);
    earlier ??= new Set(all.map(({ resource }) => resource.uid));
    newcomer = candidates.find(({ resource }) => !earlier?.has(resource.uid))?.resource ?? newcomer;
    if (newcomer && candidates.length === 0) throw new Error(`${describe(newcomer)} was deleted.`);

    const states = candidates.map((seen) => ({ name: seen.resource.name, ...readinessOf(run.parts, seen) }));
    const ready = states.find(({ awaiting }) => awaiting === undefined);
    if (ready) return { done: ready.name };
    const named = states.slice(0, MAX_NAMED_OBJECTS).map(({ name, awaiting }) => `${name}: ${awaiting}`);
    return { awaiting: named.join('; ') || `There is no ${ref.kind} yet whose name starts with ${ref.name}` };
  });
}
