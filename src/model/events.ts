import { BUILT_IN_KINDS, EVENT } from './kinds.ts';
import { maskQuotedSecrets } from './mask.ts';
import type { Model } from './model.ts';
import { compareText, groupOf, isKind, keyOf, type RawObject, type Ref, type Resource } from './resource.ts';

export interface KubeEvent {
  about: Omit<Ref, 'context'> & { uid?: string; fieldPath?: string };
  type: string;
  reason: string;
  message: string;
  source: string;
  count: number;
  firstTime: string;
  lastTime: string;
}

interface RawEvent extends RawObject {
  involvedObject?: {
    apiVersion?: string;
    kind?: string;
    namespace?: string;
    name?: string;
    uid?: string;
    fieldPath?: string;
  };
  series?: { count?: number; lastObservedTime?: string };
  source?: { component?: string };
  type?: string;
  reason?: string;
  message?: string;
  reportingComponent?: string;
  count?: number;
  eventTime?: string;
  firstTimestamp?: string;
  lastTimestamp?: string;
}

export function eventFields(raw: RawEvent): KubeEvent {
  const { apiVersion = '', kind = '', namespace, name = '', uid, fieldPath } = raw.involvedObject ?? {};
  const created = raw.eventTime ?? raw.metadata.creationTimestamp ?? '';
  return {
    about: {
      group: apiVersion ? groupOf(apiVersion) : (BUILT_IN_KINDS.find((known) => known.kind === kind)?.group ?? ''),
      kind,
      namespace: namespace || undefined,
      name,
      uid,
      fieldPath,
    },
    type: raw.type ?? 'Normal',
    reason: raw.reason ?? '',
    message: maskQuotedSecrets(raw.message ?? ''),
    source: raw.source?.component || raw.reportingComponent || '',
    count: raw.series?.count ?? raw.count ?? 1,
    firstTime: raw.firstTimestamp ?? created,
    lastTime: raw.series?.lastObservedTime ?? raw.lastTimestamp ?? created,
  };
}

export const isEvent = (resource: Resource): resource is Resource<KubeEvent> => isKind(resource, EVENT);

export const subjectKeyOf = (event: Resource<KubeEvent>): string =>
  keyOf({ ...event.spec.about, context: event.context });

const podsNamedAfter = (owner: Ref): string => `${owner.context}|pods of/${owner.namespace}/${owner.name}`;

/** A pod's events are also filed under the stem of its name, where they can be found after it is gone. */
export function subjectKeysOf(event: Resource<KubeEvent>): string[] {
  const { about } = event.spec;
  if (about.kind !== 'Pod' || event.spec.type !== 'Warning') return [subjectKeyOf(event)];
  const stem = about.name.slice(0, about.name.lastIndexOf('-'));
  return [subjectKeyOf(event), podsNamedAfter({ ...about, context: event.context, name: stem })];
}

/** Events about cluster-scoped objects are filed under `default`. */
export const eventNamespaceOf = (ref: Ref): string => ref.namespace ?? 'default';

export const byTime = (a: KubeEvent, b: KubeEvent): number =>
  Date.parse(a.lastTime) - Date.parse(b.lastTime) || compareText(a.message, b.message);

/**
 * The events of an object, oldest first, or undefined while they load. Reading them in a reaction keeps them coming.
 * Names are reused, so those of an earlier object of the same name are left out.
 */
export function eventsOf(model: Model, ref: Ref): KubeEvent[] | undefined {
  const current = model.placed(ref);
  // The kubelet gives a node's name as its uid, and a static pod's mirror hash as the pod's.
  const uids = current?.uid && [current.uid, current.name, current.annotations['kubernetes.io/config.mirror']];
  return filedUnder(model, ref, keyOf(ref))?.filter(({ about }) => !uids || !about.uid || uids.includes(about.uid));
}

/** As `eventsOf`: the warnings of the pods that a ReplicaSet, StatefulSet, DaemonSet or Job made, deleted ones too. */
export const podWarningsOf = (model: Model, owner: Ref): KubeEvent[] | undefined =>
  filedUnder(model, owner, podsNamedAfter(owner));

function filedUnder(model: Model, ref: Ref, key: string): KubeEvent[] | undefined {
  const namespace = eventNamespaceOf(ref);
  model.needEvents(ref.context, namespace);
  if (model.coverage({ ...EVENT, context: ref.context, namespace }) === 'loading') return undefined;
  return model
    .find('about', key)
    .filter(isEvent)
    .map((event) => event.spec)
    .sort(byTime);
}
