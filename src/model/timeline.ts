import { byTime, eventsOf, type KubeEvent } from './events.ts';
import { adapterFor } from './gitops.ts';
import { CLAIM, isUnjudged, POD, SERVICE } from './kinds.ts';
import type { Model } from './model.ts';
import { descendantsOf, podsOf, reach } from './ownership.ts';
import { isKind, keyOf, type Ref, refOf, uniqueRefs } from './resource.ts';

/** The newest of a set of events that say the same of one object or of its siblings. */
export interface TimelineEntry {
  event: KubeEvent;
  about: Ref;
  count: number;
  firstTime: string;
  /** How many siblings it was also said of. */
  others: number;
}

/** The events of an object and all beneath it, newest first, with repeats folded. Undefined while any load. */
export function timelineOf(model: Model, ref: Ref): TimelineEntry[] | undefined {
  const lists = subjectsOf(model, ref).map((about) => eventsOf(model, about)?.map((event) => ({ event, about })));
  if (lists.includes(undefined)) return undefined;
  const all = lists.flatMap((list) => list ?? []).sort((a, b) => byTime(b.event, a.event));
  const repeats = Map.groupBy(all, ({ event, about }) => {
    const family = (isKind(about, POD) && model.placed(about)?.owner?.key) || keyOf(about);
    return [family, event.type, event.reason, gistOf(event.message, about)].join('|');
  });
  return [...repeats.values()].map((group) => ({
    ...(group[0] as (typeof group)[number]),
    count: group.reduce((sum, { event }) => sum + event.count, 0),
    firstTime: group.map(({ event }) => event.firstTime).sort()[0] ?? '',
    others: new Set(group.map(({ about }) => keyOf(about))).size - 1,
  }));
}

/** The object, its sources, all beneath it, and its pods' claims. */
export function subjectsOf(model: Model, ref: Ref): Ref[] {
  const beneath = isKind(ref, SERVICE) ? podsOf(model, ref) : descendantsOf(model, ref);
  const sources = reach(ref, (reader) => {
    const resource = adapterFor(reader) && model.get(reader);
    return (resource && adapterFor(resource)?.sources(resource)) ?? [];
  });
  const claims = [ref, ...beneath].flatMap((subject) => {
    const pod = isKind(subject, POD) ? model.placed(subject) : undefined;
    const names = POD.is(pod)
      ? (pod.spec.volumes?.flatMap((volume) => volume.persistentVolumeClaim?.claimName ?? []) ?? [])
      : [];
    return names.map((name) => ({ ...refOf(subject), kind: CLAIM.kind, name }));
  });
  return uniqueRefs([ref, ...sources, ...beneath.filter((subject) => !isUnjudged(subject)), ...claims]);
}

/** A message without what differs from one repeat to the next: the pod's name, ids and durations. */
const gistOf = (message: string, about: Ref): string =>
  message
    .replace('(combined from similar events): ', '')
    .replaceAll(about.name, '')
    .replace(/\b[0-9a-f-]{32,}\b|\b[\d.]+[mµ]?s\b/g, '');
