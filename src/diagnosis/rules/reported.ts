// From a message that an object holds to a fault: by a pattern if one matches, else in the cluster's own words.
import { SECRET_MAKERS } from '../../model/custom.ts';
import { SECRET, SERVICE } from '../../model/kinds.ts';
import type { Model } from '../../model/model.ts';
import { podsOf, workloadOf } from '../../model/ownership.ts';
import { isKind, keyOf, type Ref, uniqueRefs } from '../../model/resource.ts';
import { after, type Description, type Fault, GRACE_MS, pending } from '../fault.ts';
import type { Meaning } from '../messages/pattern.ts';
import { quote, titled } from '../text.ts';

export interface Complaint {
  id: string;
  from: Ref;
  /** By default, `from`. */
  cause?: Ref;
  message: string | undefined;
  meaning: Meaning | undefined;
  /** For a message that no pattern knows: what failed, and what to do. */
  headline: string;
  nextStep: string;
  /** When it began. Without that, nothing is waited for. */
  since?: string;
  /** By default, a short while for what may pass by itself, and none for the rest. */
  graceMs?: number;
  /** Adds to the description, or amends it. */
  amend?(description: Description): Partial<Description>;
}

/** What must work for `needed` to be there: the workloads behind a Service, or whatever makes a Secret. */
function providersOf(model: Model, needed: Ref): Ref[] | 'loading' {
  if (isKind(needed, SERVICE)) return uniqueRefs(podsOf(model, needed).map((pod) => workloadOf(model, pod) ?? pod));
  if (!isKind(needed, SECRET)) return [needed];
  const scopes = SECRET_MAKERS.map((kind) => ({ ...kind, context: needed.context, namespace: needed.namespace }));
  for (const scope of scopes) model.needKind(scope);
  return scopes.some((scope) => model.coverage(scope) === 'loading')
    ? 'loading'
    : model.findRefs('makes', keyOf(needed));
}

export function faultFrom(model: Model, complaint: Complaint): Fault {
  const { from, message, meaning, since } = complaint;
  const waitsOn = meaning?.needs ? providersOf(model, meaning.needs) : [];
  if (waitsOn === 'loading') return pending(complaint.id);
  const isBeingMade = waitsOn.length > 0 && meaning?.needs?.kind === SECRET.kind;
  const graceMs = isBeingMade ? GRACE_MS.settling : (complaint.graceMs ?? (meaning?.mayPass ? GRACE_MS.missing : 0));
  const evidence = quote(from, message, meaning?.clause);
  return {
    id: meaning?.sharedId ?? complaint.id,
    level: graceMs > 0 ? after(model, from, since, graceMs) : 'error',
    rank: meaning ? 1 : 0,
    isSymptom: waitsOn.length > 0 || meaning?.isSymptom,
    waitsOn,
    aside: { evidence },
    describe() {
      const description = {
        title: meaning?.title ?? titled(complaint.headline, message),
        cause: complaint.cause ?? from,
        evidence,
        nextSteps: meaning?.nextSteps ?? [complaint.nextStep],
        field: meaning?.field,
      };
      return { ...description, ...complaint.amend?.(description) };
    },
  };
}
