// Follows objects with the watch code of the views, but on a watch of its own. That starts from a consistent list, so it
// can't lag a write made just before, and it needs no more than the right to see the one object.
import { isForbidden, isNotFound } from '../../kube/errors.ts';
import { ellipsis } from '../../model/format.ts';
import { taintsOf } from '../../model/health/node.ts';
import { NODE } from '../../model/kinds.ts';
import { react, Reaction, untracked, whileReacting } from '../../model/reactive.ts';
import { describe, type RawObject, type Ref, type Resource } from '../../model/resource.ts';
import type { Run, Seen } from './run.ts';

const MAX_QUOTED_CHARS = 400;
const MAX_DESCRIBED_OBJECTS = 3;

/** A judge returns the outcome, or what is still awaited, or throws. It may read the model. */
export type Verdict = { done: string } | { awaiting: string };

/** The server won't let us watch. */
export class WatchRefusal extends Error {}

export const quote = (...parts: (string | false | undefined)[]): string =>
  ellipsis(parts.filter(Boolean).join(': '), MAX_QUOTED_CHARS);

/** Follows one object, which must stay the same one. */
export function follow<R extends Resource>(run: Run, resource: R, judge: (seen: Seen<R>) => Verdict): Promise<string> {
  return followAll(run, resource, false, ([seen]) => judge(stillThere(resource, seen) as Seen<R>));
}

export function stillThere(known: Resource, seen: Seen | undefined): Seen {
  if (seen?.resource.uid !== known.uid) throw new Error(`${describe(known)} was deleted.`);
  if (seen.resource.deletionTimestamp) throw new Error(`${describe(known)} is being deleted.`);
  return seen;
}

/** Asks `judge` at each change of the objects that have the name of `ref`, or start with it. Never with stale data. */
export async function followAll(run: Run, ref: Ref, isPrefix: boolean, judge: (all: Seen[]) => Verdict) {
  const { cluster } = run.parts;
  const { promise, resolve, reject } = Promise.withResolvers<string>();
  const objects = new Map<string, Seen>();
  const isWanted = ({ metadata }: RawObject) => metadata.name.startsWith(ref.name);
  let isCurrent = false;
  let trouble: Error | undefined;

  const judging = new Reaction(() => {
    try {
      if (!isCurrent) return;
      const verdict = judge([...objects.values()]);
      if ('done' in verdict) resolve(verdict.done);
      else if (!trouble) showAwaited(run, ref, verdict.awaiting, objects);
    } catch (error) {
      reject(error);
    }
  }, 'views');

  const onTrouble = (error: Error | undefined) => {
    trouble = error;
    isCurrent = !error;
    if (!error) return judging.run();
    if (isForbidden(error) || isNotFound(error)) return reject(new WatchRefusal(error.message, { cause: error }));
    run.standing = { ref, text: error.message };
    run.report(`Reconnecting. ${error.message}`);
  };

  run.signal.throwIfAborted();
  run.standing = undefined;
  const type = cluster.typeOf(ref);
  // Runs again when new credentials replace the client.
  const watching = react(() => {
    const { client } = cluster;
    const controller = new AbortController();
    whileReacting(() => controller.abort());
    trouble = undefined;
    untracked(() =>
      client.watch<RawObject>({
        type,
        namespace: ref.namespace,
        fieldSelector: isPrefix ? undefined : `metadata.name=${ref.name.replace(/[\\,=]/g, '\\$&')}`,
        signal: AbortSignal.any([controller.signal, run.signal]),
        onListStart() {
          isCurrent = false;
          objects.clear();
        },
        onListEnd() {
          isCurrent = true;
          judging.run();
        },
        onObjects(batch) {
          // One by one: a controller that retries at once shows its verdict for only one version.
          for (const raw of batch.filter(isWanted)) {
            objects.set(raw.metadata.name, run.see(raw));
            judging.run();
          }
        },
        onDeleted: (raw) => objects.delete(raw.metadata.name) && judging.run(),
        onTrouble,
      }),
    );
  });

  const abort = () => reject(run.signal.reason);
  run.signal.addEventListener('abort', abort);
  try {
    return await promise;
  } finally {
    run.signal.removeEventListener('abort', abort);
    watching.dispose();
    judging.dispose();
  }
}

function showAwaited(run: Run, ref: Ref, awaiting: string, objects: Map<string, Seen>): void {
  const shown = objects.values().take(MAX_DESCRIBED_OBJECTS);
  const details = shown.flatMap(({ resource }) => lastStateOf(resource, resource.name !== ref.name));
  run.standing = { ref, text: [awaiting, ...details].map(sentence).join(' ') };
  const [finding] = run.parts.cluster.status().state === 'live' ? run.parts.diagnosis.concerning(ref) : [];
  run.report(finding ? `${sentence(awaiting)} ${finding.title}` : awaiting);
}

function lastStateOf(resource: Resource, isNamed: boolean): string[] {
  const of = isNamed ? ` of ${resource.name}` : '';
  const conditions = (resource.status.conditions ?? []).map(({ type, status, reason, message }) => {
    const isUnremarkable = NODE.is(resource) && type !== 'Ready' && status === 'False';
    const why = isUnremarkable ? '' : quote(reason, message);
    return `${type}${status ? `=${status}` : ''}${why && ` (${why})`}`;
  });
  return [
    ...(conditions.length > 0 ? [`Last conditions${of}: ${conditions.join(', ')}`] : []),
    ...(NODE.is(resource) ? [`Taints${of}: ${taintsOf(resource).join(', ') || 'none'}`] : []),
  ];
}

export const sentence = (text: string): string => (/[.!?…]$/.test(text) ? text : `${text}.`);
