// Whatever kubectl wrote, or a snapshot that was reformatted, in the layout that we save.
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import { maskSecrets } from '../../model/mask.ts';
import { groupOf, kindId, type RawObject } from '../../model/resource.ts';
import { STANDARD_TYPES } from '../catalog.ts';
import { documentsOf } from './documents.ts';
import { checkHeader, FORMAT_VERSION, type Header, type KindRecord, linesOf } from './format.ts';
import { kubectlList } from './kubectl-list.ts';

type Fields = Record<string, unknown>;

/** The times that can't lie ahead, as a deadline or an expiry can. */
const PAST_TIME =
  /"(?:creationTimestamp|last(?:Transition|Heartbeat|Update|Observed)Time|lastTimestamp|(?:started|finished|reconciled)At)":"(\d{4}-[^"]{15,30})"/g;
/** Copying a file renews its date. So it counts as little later than its contents, yet late enough to end a grace period. */
const MAX_QUIET_MS = 6 * 60_000;

const isFields = (value: unknown): value is Fields =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

export async function convert(bytes: Buffer, modifiedMs: number): Promise<Uint8Array<ArrayBuffer>> {
  try {
    return convertDocuments([kubectlList(bytes)], modifiedMs);
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
    const documents = (await documentsOf(legacyHookDecode(bytes))).filter((document) => document != null);
    return convertDocuments(documents, modifiedMs);
  }
}

function convertDocuments(documents: unknown[], modifiedMs: number): Uint8Array<ArrayBuffer> {
  const kinds = new Map<string, KindRecord>();
  const items: string[] = [];

  const add = (value: unknown, place: string, list?: Fields | unknown[]): void => {
    const members = Array.isArray(value) ? value : isList(value) ? (value.items ?? []) : undefined;
    if (Array.isArray(members) || members instanceof Iterator) {
      const prefix = documents.length > 1 || list ? `${place}, ` : '';
      return members.forEach((item: unknown, index: number) =>
        add(item, `${prefix}item ${index + 1}`, value as Fields),
      );
    }
    const object = objectOf(value, place, list);
    record(kinds, object, !!list);
    items.push(JSON.stringify(object));
  };
  documents.forEach((document, index) => add(document, documents.length > 1 ? `document ${index + 1}` : 'it'));

  const [only, other] = documents;
  const ours = !other && isFields(only) && only.syncsleuth ? checkHeader(only.syncsleuth) : undefined;
  if (!ours && items.length === 0) throw new Error('it holds no Kubernetes objects');
  // A selector or a list of names leaves no trace in a file, so no object can be known to be absent.
  const header: Header = ours ?? {
    version: FORMAT_VERSION,
    takenAt: takenAt(items, modifiedMs),
    kinds: [...kinds.values()],
    absent: [],
  };
  return encode([...linesOf(header, items)]);
}

const isList = (value: unknown): value is Fields =>
  isFields(value) && 'items' in value && (value.kind === undefined || /List$/.test(value.kind as string));

function objectOf(value: unknown, place: string, list: Fields | unknown[] | undefined): RawObject {
  if (!isFields(value)) throw new Error(`${place} is not a Kubernetes object`);
  // The server's own lists, such as a PodList, name the kind only once.
  if (isFields(list) && typeof list.kind === 'string' && list.kind !== 'List') {
    value.kind ??= list.kind.replace(/List$/, '');
    value.apiVersion ??= list.apiVersion;
  }
  const metadata = isFields(value.metadata) ? value.metadata : {};
  const required = { kind: value.kind, apiVersion: value.apiVersion, 'metadata.name': metadata.name };
  const [lacking] = Object.entries(required).find(([, text]) => typeof text !== 'string' || !text) ?? [];
  if (lacking) throw new Error(`${place} is not a Kubernetes object: it has no ${lacking}`);

  const object = value as RawObject;
  if (!/^[A-Z][A-Za-z\d-]*$/.test(object.kind)) throw new Error(`${place} has a kind that is not valid`);
  const id = kindId({ group: groupOf(object.apiVersion), kind: object.kind });
  delete metadata.managedFields;
  if (STANDARD_TYPES.some((type) => type.namespaced && kindId(type) === id)) metadata.namespace ||= 'default';
  if (id === 'Secret') return maskSecrets(object) as RawObject;
  return id === 'Event.events.k8s.io' ? coreEvent(object) : object;
}

function coreEvent({ regarding, note, reportingController, ...event }: RawObject): RawObject {
  const renamed = Object.entries(event).map(([field, value]) => [
    field.replace(/^deprecated(.)/, (_, first: string) => first.toLowerCase()),
    value,
  ]);
  const fields = { involvedObject: regarding, message: note, reportingComponent: reportingController };
  return { ...(Object.fromEntries(renamed) as RawObject), ...fields, apiVersion: 'v1' };
}

/** A list speaks for the namespaces that appear in it. An object by itself says nothing of its siblings. */
function record(kinds: Map<string, KindRecord>, { apiVersion, kind, metadata }: RawObject, isListed: boolean): void {
  const { namespace } = metadata;
  const first: KindRecord = { group: groupOf(apiVersion), kind, namespaced: !!namespace, coverage: 'unknown' };
  const known = kinds.get(kindId(first)) ?? first;
  kinds.set(kindId(first), known);
  if (!isListed) return;
  known.coverage = 'loaded';
  if (namespace && !known.namespaces?.includes(namespace)) (known.namespaces ??= []).push(namespace);
}

function takenAt(items: string[], modifiedMs: number): string {
  let latestMs = 0;
  for (const item of items)
    for (const [, time = ''] of item.matchAll(PAST_TIME)) latestMs = Math.max(latestMs, Date.parse(time) || 0);
  return new Date(
    latestMs ? Math.max(latestMs, Math.min(modifiedMs, latestMs + MAX_QUIET_MS)) : modifiedMs,
  ).toISOString();
}

function encode(lines: string[]): Uint8Array<ArrayBuffer> {
  const bytes = Buffer.allocUnsafeSlow(lines.reduce((sum, line) => sum + Buffer.byteLength(line), 0));
  lines.reduce((offset, line) => offset + bytes.write(line, offset), 0);
  return bytes;
}
