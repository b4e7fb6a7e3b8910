// Which ports an object offers, and what one of them means in each of its pods.
import { isDeployer } from '../../model/gitops.ts';
import { POD, type Pod, SERVICE, type Service } from '../../model/kinds.ts';
import type { Model } from '../../model/model.ts';
import { descendantsOf, podsOf, workloadOf } from '../../model/ownership.ts';
import { describe, isKind, keyOf, type Ref, refOf, uniqueRefs } from '../../model/resource.ts';

/** A number, or a name in the Service or the pod. */
export type Port = number | string;

export interface Offer {
  /** A pod, workload or Service. */
  target: Ref;
  number: number;
  name?: string;
  protocol?: string;
}

export const MAX_PORT = 65_535;

export const isPortNumber = (port: unknown): port is number =>
  Number.isInteger(port) && Number(port) > 0 && Number(port) <= MAX_PORT;

export const isTcp = ({ protocol = 'TCP' }: { protocol?: string }): boolean => protocol === 'TCP';

export const portLabel = ({ name, number }: Offer): string => (name ? `${name} (${number})` : String(number));

const matches = (offer: Omit<Offer, 'target'>, port: Port): boolean => offer.number === port || offer.name === port;

export function parsePort(value: unknown): Port {
  const port = typeof value === 'string' && /^\d+$/.test(value) ? Number(value) : value;
  if (isPortNumber(port) || (typeof port === 'string' && port)) return port;
  throw new Error(`"port" must be a port's name or a number from 1 to ${MAX_PORT}, not ${JSON.stringify(value)}.`);
}

const declaredBy = ({ spec }: Pod) =>
  [...(spec.containers ?? []), ...(spec.initContainers ?? [])]
    .flatMap(({ ports }) => ports ?? [])
    .map(({ containerPort, name, protocol }) => ({ number: containerPort, name, protocol }));

function serviceOf(model: Model, ref: Ref): Service | undefined {
  const service = model.get(ref);
  return SERVICE.is(service) ? service : undefined;
}

/** The object itself or, for a GitOps object, its Services that have pods and then its workloads. */
export function targetsIn(model: Model, ref: Ref): Ref[] {
  if (!isDeployer(ref)) return [ref];
  const below = descendantsOf(model, ref);
  const services = below.filter((child) => serviceOf(model, child)?.spec.selector);
  const workloads = below.filter((child) => isKind(child, POD)).map((pod) => workloadOf(model, pod) ?? pod);
  return uniqueRefs([...services, ...workloads]).map(refOf);
}

export function offersOf(model: Model, ref: Ref): Offer[] {
  return targetsIn(model, ref).flatMap((target) => {
    const declared = isKind(target, SERVICE)
      ? (serviceOf(model, target)?.spec.ports ?? []).map(({ port, name, protocol }) => ({
          number: port,
          name,
          protocol,
        }))
      : podsOf(model, target).flatMap(declaredBy);
    const distinct = new Map(declared.map((port) => [`${port.name}/${port.number}/${port.protocol}`, port]));
    return Array.from(distinct.values(), (port) => ({ ...port, target }));
  });
}

/** What `port` means on `ref`; without one, its only port. Throws a clause that says why not. */
export function findOffer(model: Model, ref: Ref, port: Port | undefined): Offer {
  const offers = offersOf(model, ref);
  const matching = offers.filter((offer) => port === undefined || matches(offer, port));
  const usable = matching.filter(isTcp);
  const list = (some: Offer[]) =>
    some.map((offer) => portLabel(offer) + (isDeployer(ref) ? ` of ${describe(offer.target)}` : '')).join(', ');
  const [first] = usable;
  if (first) {
    if (usable.every((other) => leadAlike(model, first, other))) return first;
    throw new Error(`it has several: ${list(usable)}. Name one${isDeployer(ref) ? ', and its object' : ' as "port"'}.`);
  }
  if (matching[0]) throw new Error(`${list(matching)} is ${matching[0].protocol}, and Kubernetes forwards only TCP.`);
  // A container may listen on a port that it doesn't declare.
  const [only, other] = targetsIn(model, ref).filter((target) => !isKind(target, SERVICE));
  if (typeof port === 'number' && only && !other) return { target: only, number: port };
  if (offers.length > 0) throw new Error(`it has no port ${port}, only ${list(offers)}.`);
  if (podsOf(model, ref).length === 0) throw new Error('it has no pods.');
  throw new Error(`it declares no ports. Give a number as "port"${other ? ', and one of its workloads' : ''}.`);
}

/** As a Service and its workload do, or one name in two revisions. */
function leadAlike(model: Model, a: Offer, b: Offer): boolean {
  if (keyOf(a.target) === keyOf(b.target)) return a.number === b.number || (!!a.name && a.name === b.name);
  const [ofA, ofB] = [podsOf(model, a.target), podsOf(model, b.target)];
  const inPod = (offer: Offer, pod: Pod) => portIn(pod, podPortOf(model, offer.target, offer.number));
  return ofA.some((pod) => ofB.includes(pod) && inPod(a, pod) === inPod(b, pod));
}

/** What a target's port is called in its pods. Undefined if a Service has no such port. */
export function podPortOf(model: Model, target: Ref, port: Port): Port | undefined {
  if (!isKind(target, SERVICE)) return port;
  const served = serviceOf(model, target)?.spec.ports?.find(
    (one) => isTcp(one) && matches({ number: one.port, name: one.name }, port),
  );
  return served && (served.targetPort || served.port);
}

export const declares = (pod: Pod, port: Port | undefined): boolean =>
  port !== undefined && declaredBy(pod).some((one) => matches(one, port));

export const portIn = (pod: Pod, port: Port | undefined): number | undefined =>
  typeof port === 'string' ? declaredBy(pod).find((one) => isTcp(one) && one.name === port)?.number : port;
