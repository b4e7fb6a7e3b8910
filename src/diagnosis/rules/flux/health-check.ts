import type { FluxObject } from '../../../model/flux/types.ts';
import { healthOf } from '../../../model/health/health.ts';
import { BUILT_IN_KINDS } from '../../../model/kinds.ts';
import { ADAPTERS } from '../../../model/gitops.ts';
import type { Model } from '../../../model/model.ts';
import { memberContextOf, membersOf } from '../../../model/ownership.ts';
import { type Condition, groupOf, qualifiedName, type Ref, refOf } from '../../../model/resource.ts';
import type { Fault } from '../../fault.ts';
import { listed, named, quote, titled } from '../../text.ts';
import { MAX_QUOTED_MEMBERS, remoteStep } from '../members.ts';
import { reconcileRemedy } from './own.ts';

type Named = Pick<Ref, 'kind' | 'namespace' | 'name'> & { entry: string };

/** Flux 2.2 lists every innocent object too, as Unknown. */
export function namedIn(message: string): Named[] {
  const entries = [
    ...message.matchAll(/(?<![\w./:-])(\w+)\/(?:([\w.-]+)\/)?([\w.:-]+) status: '(\w+)'(?:: [^,\]]*)?/g),
  ];
  const known = entries.filter((entry) => entry[4] !== 'Unknown');
  return (known.length > 0 ? known : entries).map(([entry, kind = '', namespace, name = '']) => ({
    kind,
    namespace,
    name,
    entry,
  }));
}

/** The message gives no group: that comes from the inventory, the health checks or the kinds that we know. */
export function resolve(model: Model, deployer: FluxObject, objects: Named[]): Ref[] {
  const context = memberContextOf(model, deployer);
  if (context === undefined) return [];
  const checked = (deployer.spec.healthChecks ?? []).map(({ kind, apiVersion = '' }) => ({
    kind,
    group: groupOf(apiVersion),
  }));
  const groups = new Map(
    [...ADAPTERS, ...BUILT_IN_KINDS, ...checked, ...membersOf(model, deployer)].map(({ kind, group }) => [kind, group]),
  );
  return objects.flatMap((object) => {
    const group = groups.get(object.kind);
    return group === undefined ? [] : refOf({ ...object, group, context });
  });
}

/** A health check lists objects, not reasons. The reasons are in those objects. */
export function healthCheckFault(model: Model, deployer: FluxObject, { message = '' }: Condition): Fault {
  const objects = namedIn(message);
  const waitsOn = resolve(model, deployer, objects);
  for (const ref of waitsOn) model.needKind(ref);
  const evidence = quote(
    deployer,
    message,
    message.replace(/\[[^]*\]/, (list) =>
      objects.length > 0 ? `[${objects.map(({ entry }) => entry).join(', ')}]` : list,
    ),
  );
  return {
    id: `${deployer.key}#reconcile`,
    level: 'error',
    isSymptom: true,
    waitsOn,
    waitsOnMembers: objects.length === 0,
    aside: { evidence },
    describe() {
      const states = waitsOn.map((ref) => {
        const resource = model.get(ref);
        return { ref, health: resource && healthOf(model, resource) };
      });
      const absent = waitsOn.find((ref) => model.isMissing(ref));
      const unwell = states.filter(({ health }) => health && health.state !== 'healthy');
      const suspended = unwell.find(({ health }) => health?.state === 'suspended')?.ref;
      const hasRecovered =
        states.length === objects.length &&
        states.length > 0 &&
        states.every(({ health }) => health?.state === 'healthy');
      const names = listed((unwell.length > 0 ? unwell.map(({ ref }) => ref) : objects).map(named), 2);
      return {
        title: absent
          ? `Health check waits for ${absent.kind} ${qualifiedName(absent)}, which does not exist`
          : names
            ? `Health check failed on ${names}${hasRecovered ? ', healthy since' : ''}`
            : titled('Health check failed', message),
        cause: deployer,
        evidence: [
          ...evidence,
          ...unwell
            .slice(0, MAX_QUOTED_MEMBERS)
            .flatMap(({ ref, health }) => quote(ref, health?.message ?? health?.summary)),
        ],
        nextSteps: [
          remoteStep(model, deployer) ??
            (absent
              ? 'Correct spec.healthChecks, or find out what deleted it.'
              : hasRecovered
                ? 'Reconcile to clear it. If it is always this slow, raise spec.timeout.'
                : suspended
                  ? `${named(suspended)} is suspended or paused. Resume it, or stop waiting for it.`
                  : 'Open the objects named. If they are only slow, raise spec.timeout.'),
        ],
        remedies: [reconcileRemedy(deployer)],
      };
    },
  };
}
