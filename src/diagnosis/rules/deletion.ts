import { isDeployer } from '../../model/gitops.ts';
import { within } from '../../model/indexes.ts';
import { CLAIM, NAMESPACE, POD, STATEFUL_SET } from '../../model/kinds.ts';
import type { Model } from '../../model/model.ts';
import { eventsOf } from '../../model/events.ts';
import { byName, type Ref, type Resource } from '../../model/resource.ts';
import { after, type Description, type Fault, GRACE_MS } from '../fault.ts';
import { listed, named, nodeLabelOf, quote } from '../text.ts';

/** An object whose deletion does not end. A pod's deletionTimestamp already includes its grace period. */
export function deletionFaults(model: Model, resource: Resource): Fault[] {
  const isPod = POD.is(resource);
  if (!model.isOlderThan(resource.context, resource.deletionTimestamp, GRACE_MS.podDeletion)) return [];
  const podLevel = STATEFUL_SET.is(resource.owner) ? 'error' : 'warning';
  const [finalizer] = resource.finalizers ?? [];
  // One controller that fails to remove its finalizer strands every object that has it.
  const stem =
    finalizer && finalizer !== 'foregroundDeletion'
      ? `${resource.context}|${resource.namespace}/${finalizer}`
      : resource.key;
  return [
    {
      id: `${isPod && !finalizer ? `${resource.context}|${resource.spec.nodeName}` : stem}#deletion`,
      level: isPod ? podLevel : after(model, resource, resource.deletionTimestamp, GRACE_MS.slow, 'warning'),
      isSymptom: !isPod,
      waitsOn: holdersOf(model, resource),
      waitsOnMembers: isDeployer(resource),
      describe: () => describeStuck(model, resource),
    },
  ];
}

function holdersOf(model: Model, resource: Resource): Ref[] {
  if (CLAIM.is(resource))
    return model.findRefs('mounts', resource.key).filter((pod) => model.get(pod)?.deletionTimestamp);
  if (!NAMESPACE.is(resource)) return [];
  return model.findRefs('deleting', within(resource.context, resource.name));
}

function describeStuck(model: Model, resource: Resource): Description {
  const finalizers = resource.finalizers ?? [];
  const complaints = (resource.status.conditions ?? []).filter(({ type, status }) =>
    NAMESPACE.is(resource)
      ? status === 'True'
      : type === 'DeletionError' || (type === 'Ready' && status === 'False' && !POD.is(resource)),
  );
  const warning = eventsOf(model, resource)?.findLast(
    ({ type, lastTime, reason }) =>
      type === 'Warning' && reason !== 'Unhealthy' && lastTime >= (resource.deletionTimestamp ?? ''),
  );
  const users = CLAIM.is(resource) ? model.findRefs('mounts', resource.key).sort(byName).map(named) : [];
  const held = finalizers.length > 0 ? `, finalizers: ${finalizers.join(', ')}` : '';
  return {
    title: `${named(resource)} is stuck terminating${finalizers.length > 0 ? ` on finalizer ${listed(finalizers, 2)}` : ''}`,
    cause: resource,
    evidence: [
      ...complaints.flatMap(({ message }) => quote(resource, message)),
      ...quote(resource, warning?.message),
      ...quote(resource, `deletionTimestamp: ${resource.deletionTimestamp}${held}`),
    ],
    nextSteps: [users.length > 0 ? `It is kept for as long as ${listed(users)} uses it.` : stepFor(resource)],
  };
}

function stepFor(resource: Resource): string {
  if (POD.is(resource) && !resource.finalizers?.length) {
    return `The kubelet on ${nodeLabelOf(resource)} has not stopped it: look for a hung process or a volume that will not unmount.`;
  }
  if (NAMESPACE.is(resource)) return 'Deal with the objects or the unavailable API that its conditions name.';
  return "Check that the finalizer's controller runs, and that no admission webhook rejects the update that removes it. Removing it by hand skips the clean-up.";
}
