import { dependenciesOf } from '../../../model/flux/references.ts';
import type { FluxObject } from '../../../model/flux/types.ts';
import { adapterFor } from '../../../model/gitops.ts';
import { healthOf } from '../../../model/health/health.ts';
import type { Model } from '../../../model/model.ts';
import { reach } from '../../../model/ownership.ts';
import { byName, type Condition, describe, keyOf, qualifiedName, type Ref, refOf } from '../../../model/resource.ts';
import { after, type Fault, GRACE_MS } from '../../fault.ts';
import { specField } from '../../messages/pattern.ts';
import { named, quote } from '../../text.ts';
import { MAX_QUOTED_MEMBERS } from '../members.ts';
import { ownFault } from './own.ts';

export function dependencyFaults(model: Model, object: FluxObject, error: Condition): Fault[] {
  const ring = ringOf(model, object);
  if (ring.length > 0) return [ringFault(model, ring)];
  const dependencies = dependenciesOf(object);
  // The message names only the first that is in the way.
  const first = dependencies.find((ref) => error.message?.includes(`'${qualifiedName(ref)}'`));
  const blockers = dependencies.filter((ref) => {
    const dependency = model.need(ref);
    return ref === first || (dependency ? healthOf(model, dependency).state !== 'healthy' : model.isMissing(ref));
  });
  const awaited = blockers.find((ref) => model.isMissing(ref)) ?? first ?? blockers[0] ?? dependencies[0];
  if (awaited) return [{ ...awaitedFault(model, object, awaited, error, ['dependsOn']), waitsOn: blockers }];
  return [
    {
      ...ownFault(model, object, error),
      level: after(model, object, error.lastTransitionTime, GRACE_MS.slow, 'warning'),
    },
  ];
}

/** `object` waits for a dependency or a source. That is a finding only if it lasts, and the other says nothing itself. */
export function awaitedFault(model: Model, object: FluxObject, ref: Ref, error: Condition, path: string[]): Fault {
  const evidence = quote(object, error.message);
  const since = error.lastTransitionTime;
  if (model.isMissing(ref)) {
    return {
      id: `${keyOf(ref)}#missing`,
      level: after(model, object, since, GRACE_MS.missing),
      describe: () => ({
        title: `${describe(ref)} not found`,
        cause: object,
        evidence,
        nextSteps: [
          `Create it, or correct spec.${path.join('.')} of ${named(object)}. A reference without a namespace means ${object.namespace}.`,
        ],
        field: specField(...path),
      }),
    };
  }

  const other = model.get(ref);
  const isSuspended = !!other && !!adapterFor(other)?.isSuspended(other);
  return {
    id: `${keyOf(ref)}#awaited`,
    level: after(
      model,
      object,
      since ?? object.creationTimestamp,
      isSuspended ? GRACE_MS.missing : GRACE_MS.slow,
      'warning',
    ),
    isSymptom: true,
    aside: { evidence },
    describe: () => ({
      title: isSuspended
        ? `${named(ref)} is suspended, and holds up what depends on it`
        : `Still waiting for ${named(ref)}`,
      cause: other ?? object,
      evidence: [...evidence, ...(other ? quote(other, healthOf(model, other).message) : [])],
      nextSteps: [isSuspended ? `Resume ${named(ref)}, or stop depending on it.` : `Look at ${describe(ref)}.`],
      remedies: isSuspended ? [{ title: `Resume ${ref.name}`, command: 'resume', target: refOf(ref) }] : [],
    }),
  };
}

/** The objects that both depend on this one and are depended on by it, itself included. Flux never reports a cycle. */
function ringOf(model: Model, object: FluxObject): Ref[] {
  if (!dependenciesOf(object).some((ref) => model.placed(ref))) return [];
  const dependants = (ref: Ref) => model.findRefs('dependency', keyOf(ref));
  const above = new Map([object, ...reach(object, dependants)].map((ref) => [keyOf(ref), ref]));
  const onRing = (ref: Ref) => dependenciesOf(model.get(ref) ?? object).filter((next) => above.has(keyOf(next)));
  return onRing(object).length > 0 ? [object, ...reach(object, onRing)].sort(byName) : [];
}

function ringFault(model: Model, ring: Ref[]): Fault {
  const [first] = ring as [Ref];
  return {
    id: `${keyOf(first)}#cycle`,
    level: 'error',
    waitsOn: ring,
    describe() {
      const path = [first];
      const keys = new Set(ring.map(keyOf));
      const nextOf = (ref: Ref) => dependenciesOf(model.get(ref) as FluxObject).find((next) => keys.has(keyOf(next)));
      for (let next = nextOf(first); next; next = nextOf(next)) {
        const key = keyOf(next);
        const isClosed = path.some((ref) => keyOf(ref) === key);
        path.push(next);
        if (isClosed) break;
      }
      return {
        title: `Dependency cycle: ${path.map(({ name }) => name).join(' → ')}`,
        cause: first,
        evidence: ring
          .slice(0, MAX_QUOTED_MEMBERS)
          .flatMap((ref) => quote(ref, healthOf(model, model.get(ref) as FluxObject).message)),
        nextSteps: ['Remove one of these dependsOn entries. Each waits for the next, so none will ever start.'],
        field: specField('dependsOn'),
      };
    },
  };
}
