import { adapterFor } from '../gitops.ts';
import type { Model } from '../model.ts';
import { childrenOf, parentsOf } from '../ownership.ts';
import { untracked } from '../reactive.ts';
import { keyOf, type Ref, uniqueRefs } from '../resource.ts';
import { namesOf } from './names.ts';
import { credentialsIn } from './patterns.ts';
import { Redactor } from './redactor.ts';
import { isOrdinary } from './words.ts';

export const LOG_LEFT_OUT = '(The log is left out, since a log can hold anything.)';

/** The parts of a finding that name objects or hold the cluster's words. */
interface Redactable {
  title: string;
  cause: Ref;
  chain: Ref[];
  affects: Ref[];
  evidence: { from: Ref; text: string; whole?: string; isLog?: boolean }[];
  nextSteps: string[];
  field?: object;
  remedies: { title: string }[];
}

/** For text about these objects. It knows their literals, and those of whatever owns, deploys or feeds them. */
export function redactorFor(model: Model, refs: Iterable<Ref>): Redactor {
  const redactor = new Redactor();
  const involved = new Map(Array.from(refs, (ref) => [keyOf(ref), ref]));
  untracked(() => {
    for (const ref of involved.values()) {
      const resource = model.get(ref);
      redactor.spare(resource ? namesOf(resource) : [ref.name, ref.namespace]);
      redactor.strike(resource?.literals);
      const sources = (resource && adapterFor(resource)?.sources(resource)) ?? [];
      for (const next of [...parentsOf(model, ref), ...sources]) involved.set(keyOf(next), next);
    }
  });
  return redactor;
}

/** A copy that may leave the editor. */
export function redactFinding<F extends Redactable>(
  model: Model,
  finding: F,
  { includeLogs = false }: { includeLogs?: boolean } = {},
): F {
  const { title, cause, chain, affects, evidence, nextSteps, field, remedies } = finding;
  // A deployer's messages quote what it applies.
  const speakers = uniqueRefs([cause, ...evidence.map(({ from }) => from)]);
  const quoted = untracked(() => speakers.flatMap((ref) => childrenOf(model, ref)));
  const redactor = redactorFor(model, [...speakers, ...quoted, ...chain, ...affects]);
  // A title is cut from a message, perhaps without the part that gives a credential away.
  const credentials = evidence.flatMap(({ text, whole = text }) => credentialsIn(whole));
  redactor.strike(credentials.filter((credential) => !isOrdinary(credential, '')));
  const redact = (text: string) => redactor.redact(text);
  return {
    ...finding,
    title: redact(title),
    evidence: evidence.map(({ whole, ...item }) =>
      item.isLog && !includeLogs
        ? { ...item, text: LOG_LEFT_OUT }
        : { ...item, text: redact(item.text), ...(whole && { whole: redact(whole) }) },
    ),
    nextSteps: nextSteps.map(redact),
    remedies: remedies.map((remedy) => ({ ...remedy, title: redact(remedy.title) })),
    ...(field && 'message' in field && { field: { ...field, message: redact(String(field.message)) } }),
  };
}
