// Runs a stretch of work under a deadline, and words whatever goes wrong.
import { isDeepStrictEqual } from 'node:util';
import type { Finding } from '../../diagnosis/finding.ts';
import { messageOf } from '../../kube/errors.ts';
import { caughtUp, until } from '../../model/reactive.ts';
import { describe, type Ref, type Resource } from '../../model/resource.ts';
import { trim } from '../../model/trim.ts';
import { sentence, WatchRefusal } from './follow.ts';
import { Failure, type Parts, Run } from './run.ts';

/** A little over the default deadlines of a Deployment's rollout and of a Kustomization's health checks. */
export const DEFAULT_TIMEOUT_S = 660;
const MAX_TIMEOUT_S = 7 * 24 * 3600;
/** How long a failure may be held back for the diagnosis to catch up with it. */
const DIAGNOSIS_LAG_MS = 2000;

export interface Control {
  /** The user's cancellation. */
  signal: AbortSignal;
  report(message: string): void;
  deadline: Deadline;
}

export class Deadline {
  readonly signal: AbortSignal;

  constructor(readonly seconds = DEFAULT_TIMEOUT_S) {
    if (!(seconds > 0 && seconds <= MAX_TIMEOUT_S))
      throw new Error(`"timeoutSeconds" must be above 0 and at most ${MAX_TIMEOUT_S}, not ${seconds}.`);
    this.signal = AbortSignal.timeout(Math.ceil(seconds * 1000));
  }

  missed(doing: string, why = 'The server has not answered.'): string {
    return `${doing} timed out after ${this.seconds} s. ${sentence(why)}`;
  }
}

/** An action or a wait that ended badly, with the object to look at, and the finding if there is one. */
export class BadOutcome extends Error {
  constructor(
    message: string,
    readonly ref: Ref,
    readonly finding?: Finding,
  ) {
    super(finding ? `${message} Cause: ${sentence(finding.title)}` : message);
  }
}

/** The user stopped following a write, which that doesn't take back. */
export class Abandoned extends Error {}

/** `doing` is such as "Restarting Deployment shop/web in prod". */
export async function attempt<T>(parts: Parts, doing: string, control: Control, work: (run: Run) => Promise<T>) {
  const { cluster, diagnosis } = parts;
  const { signal, deadline } = control;
  const run = new Run(parts, AbortSignal.any([signal, deadline.signal, cluster.signal]), (text) =>
    control.report(text),
  );
  try {
    return await work(run);
  } catch (error) {
    if (signal.aborted)
      throw run.hasWritten
        ? new Abandoned(`${doing} goes on in the cluster. It is no longer followed.`)
        : signal.reason;
    if (error instanceof Failure) {
      const finding = await findingOf(parts, error.ref);
      throw new BadOutcome(`${doing} failed. ${sentence(error.message)}`, error.ref, finding);
    }
    if (deadline.signal.aborted) {
      const { state, error: outage } = cluster.status();
      if (!run.standing) throw new Error(deadline.missed(doing, outage), { cause: error });
      const { ref, text } = run.standing;
      const message = deadline.missed(doing, run.hasWritten ? `${sentence(text)} The request stands.` : text);
      throw new BadOutcome(message, ref, state === 'live' ? diagnosis.concerning(ref)[0] : undefined);
    }
    const reason = sentence(messageOf(cluster.signal.aborted ? cluster.signal.reason : error));
    const isBlind = run.hasWritten && (error instanceof WatchRefusal || cluster.signal.aborted);
    const verdict = isBlind ? "was requested, but can't be followed" : 'failed';
    throw new Error(`${doing} ${verdict}. ${reason}`, { cause: error });
  }
}

export const subjectOf = (ref: Ref): string => `${describe(ref)} in ${ref.context}`;

/** The worst finding about an object, once the model has caught up with the server and has fetched its evidence. */
export async function findingOf({ cluster, model, diagnosis }: Parts, ref: Ref): Promise<Finding | undefined> {
  if (cluster.status().state !== 'live' || model.coverage(ref) !== 'loaded') return undefined;
  const patience = AbortSignal.timeout(DIAGNOSIS_LAG_MS);
  const raw = await cluster.read(ref, patience).catch(() => undefined);
  const latest = raw && trim(raw, ref.context);
  const hasArrived = () => !latest || isDeepStrictEqual(progressOf(model.get(ref)), progressOf(latest));
  for (const isThere of [hasArrived, () => !cluster.isFetching()]) {
    await Promise.allSettled([until(isThere, patience)]);
    await caughtUp();
  }
  return diagnosis.concerning(ref)[0];
}

/** The generation of an Application counts changes of its status too. */
const progressOf = (resource?: Resource) => [resource?.generation, resource?.status.conditions];
