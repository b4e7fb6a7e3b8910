// Objects of any other kind, judged by their conditions.
import { APPLICATION } from '../../model/argo/application.ts';
import { type CustomObject, providerOf } from '../../model/custom.ts';
import { eventsOf } from '../../model/events.ts';
import { complaintOf } from '../../model/health/conditions.ts';
import { healthOf } from '../../model/health/health.ts';
import type { Model } from '../../model/model.ts';
import { managersOf } from '../../model/ownership.ts';
import type { Ref } from '../../model/resource.ts';
import { after, type Fault, GRACE_MS } from '../fault.ts';
import { named, quote, titled } from '../text.ts';
import { isForgotten } from './job.ts';

/** Many operators say Ready=False while they work. These reasons mean that something has gone wrong. */
const SURE_REASONS = /err|fail|invalid|denied|forbidden|notfound|expired|unauthori|stalled|degraded/i;

/** Argo CD judges autoscalers and Ingresses, which Flux and Helm don't wait for. */
const makesApplication = (model: Model, member: Ref, health: string): boolean =>
  managersOf(model, member)
    .map((manager) => model.get(manager))
    .some((manager) => APPLICATION.is(manager) && manager.status.health?.status === health);

export function customFaults(model: Model, resource: CustomObject): Fault[] {
  const { state, summary } = healthOf(model, resource);
  if (summary === 'no address yet') return addressFaults(model, resource);
  const complaint = state === 'failing' && complaintOf(resource);
  if (!complaint) return [];
  const { type, reason = '', message, lastTransitionTime = resource.creationTimestamp } = complaint;
  const provider = providerOf(resource);
  if (provider) model.needKind(provider);

  // An autoscaler has no metrics for new pods at first, and its workload runs without it.
  const isAutoscaler = resource.kind === 'HorizontalPodAutoscaler';
  const isSure = !isAutoscaler && SURE_REASONS.test(`${type} ${reason}`);
  const isOneOff = type === 'Phase' || type === 'Succeeded';
  const severity = isAutoscaler || (isOneOff && isForgotten(model, resource, lastTransitionTime)) ? 'warning' : 'error';
  const evidence = quote(resource, message || `${type}: ${reason}`);
  const isOrphan = provider && model.isMissing(provider);
  return [
    {
      id: `${resource.key}#condition`,
      level: isSure ? severity : after(model, resource, lastTransitionTime, GRACE_MS.settling, severity),
      isHarmless: isAutoscaler && !makesApplication(model, resource, 'Degraded'),
      isSymptom: true,
      waitsOn: provider && [provider],
      aside: { evidence },
      describe() {
        const warning = eventsOf(model, resource)?.findLast((event) => event.type === 'Warning');
        return {
          title: isOrphan
            ? `${named(provider)} not found for ${named(resource)}`
            : titled(`${named(resource)} ${isSure ? 'fails' : 'is not ready'}`, message || reason),
          cause: resource,
          evidence: [...evidence, ...quote(resource, warning?.message)],
          nextSteps: [
            isOrphan
              ? 'Create it, or correct the reference.'
              : "Open its events and its YAML, then its controller's log.",
          ],
        };
      },
    },
  ];
}

/** Some ingress controllers never write an address, so for an Ingress it counts only if Argo CD waits for it. */
function addressFaults(model: Model, resource: CustomObject): Fault[] {
  const isService = resource.kind === 'Service';
  if (!isService && !makesApplication(model, resource, 'Progressing')) return [];
  return [
    {
      id: `${resource.key}#address`,
      level: isService ? after(model, resource, resource.creationTimestamp, GRACE_MS.slow, 'warning') : 'early',
      describe() {
        const warning = eventsOf(model, resource)?.findLast((event) => event.type === 'Warning');
        return {
          title: titled(`${named(resource)} has no address`, warning?.message),
          cause: resource,
          evidence: quote(resource, warning?.message ?? 'status.loadBalancer is empty'),
          nextSteps: [
            `Check that ${isService ? 'a load balancer controller' : 'the controller of its ingress class'} runs and has an address to give.`,
          ],
        };
      },
    },
  ];
}
