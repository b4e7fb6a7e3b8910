import { LRUCache } from 'lru-cache';
import writeFileAtomic from 'write-file-atomic';
import type { LiveCluster } from '../../cluster/live-cluster.ts';
import { FORMAT_VERSION, type Header, linesOf, MAX_FILE_MIB } from '../../cluster/snapshot/format.ts';
import { pacedEach } from '../../pace.ts';
import type { Diagnosis } from '../../diagnosis/diagnosis.ts';
import type { Fleet } from '../../fleet/fleet.ts';
import { isAbort, messageOf } from '../../kube/errors.ts';
import { isEvent, subjectKeyOf } from '../../model/events.ts';
import { adapterFor } from '../../model/gitops.ts';
import { literalsOf } from '../../model/literals.ts';
import type { Model } from '../../model/model.ts';
import { descendantsOf } from '../../model/ownership.ts';
import { caughtUp, until } from '../../model/reactive.ts';
import { namesOf } from '../../model/redaction/names.ts';
import { redactTexts, strip } from '../../model/redaction/objects.ts';
import { Redactor } from '../../model/redaction/redactor.ts';
import { addressOf, compareText, keyOf, type RawObject, type Ref, type Resource } from '../../model/resource.ts';
import { trim } from '../../model/trim.ts';
import { listAll } from './listing.ts';
import { logsOf } from './logs.ts';
import { selectionFor } from './selection.ts';

export interface SaveOptions {
  context: string;
  path: string;
  /** Without one, the whole context. */
  target?: Ref;
  includeLogs?: boolean;
  signal?: AbortSignal;
}

interface Parts {
  fleet: Fleet;
  model: Model;
  diagnosis: Diagnosis;
}

const OWNER_ONLY = 0o600;
const REMEMBERED_TEXTS = 20_000;

/** Writes the whole file or none of it. Returns how many objects it holds. */
export async function saveSnapshot(parts: Parts, options: SaveOptions): Promise<number> {
  const cluster = parts.fleet.live(options.context);
  const failed = new AbortController();
  const signal = AbortSignal.any([cluster.signal, failed.signal, ...(options.signal ? [options.signal] : [])]);
  try {
    const { header, items } = await capture(parts, cluster, options, signal);
    const bytes = await encode([...linesOf(header, items)], signal);
    signal.throwIfAborted();
    await writeFileAtomic(options.path, bytes, { mode: OWNER_ONLY });
    return items.length;
  } catch (error) {
    failed.abort();
    if (isAbort(error)) throw error;
    const why = WRITE_FAULTS[(error as NodeJS.ErrnoException).code ?? ''] ?? messageOf(error);
    throw new Error(`Can't save a snapshot of ${cluster.name} to ${options.path}: ${why}`, { cause: error });
  }
}

/** The system's own messages name the temporary file. */
const WRITE_FAULTS: Record<string, string> = {
  ENOENT: 'its folder does not exist.',
  EISDIR: 'that is a folder.',
  EACCES: 'you may not write there.',
  ENOSPC: 'the disk is full.',
};

async function capture(
  parts: Parts,
  cluster: LiveCluster,
  { target, includeLogs = false }: SaveOptions,
  signal: AbortSignal,
) {
  const { model } = parts;
  await loaded(cluster, target, signal);
  const selection = target && selectionFor(parts, target);
  const logs = includeLogs ? await logsOf(parts, cluster, selection, signal) : undefined;
  const absent = selection?.filter((ref) => model.isMissing(ref)).map(addressOf);

  const redactor = new Redactor();
  const stripped = new Map<string, string>();
  const remembered: Record<string, object> = {};
  const isWanted = selection ? matcherOf(selection) : () => true;
  const add = (raw: RawObject) => {
    const resource = trim(raw, cluster.name, cluster.isClusterScoped);
    // Even of a neighbour that is left out, as messages may quote it.
    redactor.strike(resource.literals ?? literalsOf(raw));
    if (!isEvent(resource)) redactor.spare(namesOf(resource));
    if (!isWanted(resource)) return;
    const earlier = earlierStatusOf(model, resource);
    if (earlier) remembered[addressOf(resource)] = earlier;
    stripped.set(resource.key, JSON.stringify(strip(raw, resource, { includeLogs })));
  };
  const onObjects = (objects: RawObject[]) => pacedEach(objects, add, signal);
  const kinds = await listAll({ cluster, selection, signal, onObjects });
  const takenAt = new Date(model.now(cluster.name)).toISOString();

  // Replicas repeat most of their texts.
  const texts = new LRUCache<string, string>({ max: REMEMBERED_TEXTS, memoMethod: (text) => redactor.redact(text) });
  const cached = { redact: (text: string) => texts.memo(text) };
  const items: string[] = [];
  const redactItem = (key: string) => {
    const object = JSON.parse(stripped.get(key) ?? '') as RawObject;
    stripped.delete(key);
    redactTexts(object, cached);
    items.push(JSON.stringify(object));
  };
  await pacedEach([...stripped.keys()].sort(compareText), redactItem, signal);
  redactTexts([remembered, logs], redactor);
  const unreadable = cluster.unreadable();
  const header: Header = {
    version: FORMAT_VERSION,
    context: cluster.name,
    takenAt,
    kinds,
    absent,
    unreadable,
    remembered,
    logs,
  };
  return { header, items };
}

async function loaded(cluster: LiveCluster, target: Ref | undefined, signal: AbortSignal): Promise<void> {
  const isSettled = () => {
    const { state, error } = cluster.status();
    if (state === 'stale' || state === 'failed') throw new Error(`its server can't be reached. ${error}`);
    for (const ref of target ? descendantsOf(cluster.model, target) : []) cluster.model.needKind(ref);
    return state === 'live' && cluster.isLoaded() && !cluster.isFetching();
  };
  do {
    await until(isSettled, signal);
    await caughtUp();
  } while (!isSettled());
}

/** Also takes what the selected objects have made since, and the events of pods that they no longer have. */
function matcherOf(selection: Ref[]): (resource: Resource) => boolean {
  const keys = new Set(selection.map(keyOf));
  const stems = new Set(selection.map(({ namespace, name }) => `${namespace}/${name}`));
  return (resource) => {
    if (!isEvent(resource))
      return keys.has(resource.key) || (resource.kind === 'Pod' && keys.has(resource.owner?.key ?? ''));
    const { kind, namespace, name } = resource.spec.about;
    return (
      keys.has(subjectKeyOf(resource)) || (kind === 'Pod' && stems.has(`${namespace}/${name.replace(/-\w+$/, '')}`))
    );
  };
}

/** What the model has carried over from an object's earlier versions, such as the failure that a retry hides. */
function earlierStatusOf(model: Model, resource: Resource): object | undefined {
  const known = model.get(resource);
  if (known?.uid !== resource.uid) return undefined;
  const after = { ...resource, status: { ...resource.status } };
  adapterFor(resource)?.carryOver?.(known, after);
  const added = Object.entries(after.status).filter(([field, value]) => value && !(field in resource.status));
  return added.length > 0 ? structuredClone(Object.fromEntries(added)) : undefined;
}

async function encode(lines: string[], signal: AbortSignal): Promise<Buffer> {
  let size = 0;
  await pacedEach(lines, (line) => (size += Buffer.byteLength(line)), signal);
  if (size > MAX_FILE_MIB * 2 ** 20)
    throw new Error(
      `it would be over ${MAX_FILE_MIB} MiB, too large to open. Save one application, or fewer namespaces.`,
    );
  const bytes = Buffer.allocUnsafeSlow(size);
  let offset = 0;
  await pacedEach(lines, (line) => (offset += bytes.write(line, offset)), signal);
  return bytes;
}
