import { eventsOf } from '../../model/events.ts';
import type { Claim } from '../../model/kinds.ts';
import type { Model } from '../../model/model.ts';
import { after, type Fault, GRACE_MS, pending } from '../fault.ts';
import { interpret, type Pattern, specField } from '../messages/pattern.ts';
import { faultFrom } from './reported.ts';

const PATTERNS: Pattern[] = [
  [
    /no storage class is set/,
    (_, { name }) => ({
      title: `Claim ${name} has no storage class, and there is no default`,
      nextSteps: ['Name a storage class in the claim, or mark one as the default of the cluster.'],
      field: specField('storageClassName'),
    }),
  ],
  [
    /storageclass\.storage\.k8s\.io "([^"]+)" not found/,
    ([name], { context }) => ({
      title: `StorageClass ${name} not found`,
      nextSteps: ['Create it, or recreate the claim with a class that exists.'],
      field: specField('storageClassName'),
      sharedId: `${context}|StorageClass//${name}#missing`,
    }),
  ],
  [
    /to be created,? (?:either )?by (?:the )?external provisioner ["']([^"']+)/,
    ([name], { context }) => ({
      title: `Provisioner ${name} does not create the volume`,
      nextSteps: [`Check that ${name} is installed and running, and read its log.`],
      sharedId: `${context}|${name}#driver`,
    }),
  ],
];

/** The reason is often in an event of type Normal. */
export function claimFaults(model: Model, claim: Claim): Fault[] {
  const id = `${claim.key}#unbound`;
  const isLost = claim.status.phase === 'Lost';
  const events = eventsOf(model, claim);
  if (!events) return [pending(id)];
  const event =
    events.findLast(({ type }) => type === 'Warning') ??
    events.findLast(({ reason }) => reason === 'FailedBinding' || reason === 'ExternalProvisioning');
  // With WaitForFirstConsumer a claim is pending until a pod uses it.
  if (!event && !isLost) return [];
  const fault = faultFrom(model, {
    id,
    from: claim,
    message: event?.message ?? 'its PersistentVolume no longer exists',
    meaning: interpret(PATTERNS, event?.message, claim),
    headline: `Claim ${claim.name} ${isLost ? 'has lost its volume' : 'is not bound'}`,
    nextStep: isLost
      ? 'Restore the PersistentVolume under its old name, or recreate the claim from a backup.'
      : "Check the claim against its storage class, and read the provisioner's log.",
  });
  const isProvisioning = event?.reason === 'ExternalProvisioning';
  const isEarlier = event && event.firstTime < (claim.creationTimestamp ?? '');
  const since = isProvisioning || isEarlier ? event.firstTime : claim.creationTimestamp;
  return [
    {
      ...fault,
      level: isLost ? 'error' : after(model, claim, since, isProvisioning ? GRACE_MS.settling : GRACE_MS.missing),
    },
  ];
}
