// From a message that an object holds to a fault: by a pattern if one matches, else in the cluster's own words.
import { SECRET_MAKERS } from '../../model/custom.ts';
import { SECRET, SERVICE } from '../../model/kinds.ts';
import type { Model } from '../../model/model.ts';
import { podsOf, workloadOf } from '../../model/ownership.ts';
import { isKind, keyOf, type Ref, uniqueRefs } from '../../model/resource.ts';
import { after, type Description, type Fault, GRACE_MS } from '../fault.ts';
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
  /** When it began. Given only where what may pass by itself should be waited for. */
  since?: string;
  /** Adds to the description, or amends it. */
  amend?(description: Description): Partial<Description>;
}

/** The workloads behind a Service. */
export const backendsOf = (model: Model, service: Ref): Ref[] =>
  uniqueRefs(podsOf(model, service).map((pod) => workloadOf(model, pod) ?? pod));

function providersOf(model: Model, needed: Ref): Ref[] {
  if (isKind(needed, SERVICE)) return backendsOf(model, needed);
  if (!isKind(needed, SECRET)) return [needed];
  for (const kind of SECRET_MAKERS) model.needKind({ ...kind, context: needed.context, namespace: needed.namespace });
  return model.findRefs('makes', keyOf(needed));
}

export function faultFrom(model: Model, complaint: Complaint): Fault {
  const { from, message, meaning, since } = complaint;
  const waitsOn = meaning?.needs ? providersOf(model, meaning.needs) : [];
  const evidence = quote(from, message, meaning?.clause);
  return {
    id: meaning?.sharedId ?? complaint.id,
    level: meaning?.mayPass && since ? after(model, from, since, GRACE_MS.missing) : 'error',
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
