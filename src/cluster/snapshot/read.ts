import { once } from 'node:events';
import { open, stat } from 'node:fs/promises';
import { extname, join } from 'node:path';
import { Worker } from 'node:worker_threads';
import { isAbort, messageOf } from '../../kube/errors.ts';
import { addressOf, describe, type Kind, kindId, type RawObject, type Resource } from '../../model/resource.ts';
import { trim } from '../../model/trim.ts';
import { MAX_OBJECTS } from '../cluster.ts';
import { flawOf } from './check.ts';
import { BEFORE_ITEMS, checkHeader, CLOSING, type Header, MAX_FILE_MIB, OPENING } from './format.ts';
import { pacedEach } from '../../pace.ts';

export interface Contents {
  header: Header;
  /** By key. The whole object stays in the file's bytes, which are smaller than it and off the heap. */
  objects: Map<string, { resource: Resource; start: number; end: number }>;
  bytes: Buffer;
}

const NEWLINE = 0x0a;
const COMMA = 0x2c;
const WORKER = join(import.meta.dirname, `snapshot.worker${extname(import.meta.filename)}`);
const WORKER_HEAP_MB = 4096;

export async function readSnapshot(path: string, context: string, signal?: AbortSignal): Promise<Contents> {
  try {
    const file = await stat(path);
    if (!file.isFile()) throw new Error(`it is ${file.isDirectory() ? 'a folder' : 'not a regular file'}`);
    if (file.size > MAX_FILE_MIB * 2 ** 20)
      throw new Error(`it is larger than ${MAX_FILE_MIB} MiB. Save fewer namespaces, or one application`);
    const saved = await readIfOurs(path, file.size);
    const contents = saved && (await parse(saved, context, signal).catch(unlessEdited));
    return contents ?? (await parse(await converted(path, file.mtimeMs, signal), context, signal));
  } catch (error) {
    if (isAbort(error)) throw error;
    const why = (error as NodeJS.ErrnoException).code === 'ENOENT' ? 'there is no such file' : messageOf(error);
    throw new Error(`Can't open ${path} as a snapshot: ${why}.`, { cause: error });
  }
}

async function readIfOurs(path: string, size: number): Promise<Buffer | undefined> {
  const file = await open(path);
  try {
    const read = async (position: number, length: number) =>
      (await file.read(Buffer.alloc(length), 0, length, Math.max(0, position))).buffer.toString();
    const isOurs =
      (await read(0, OPENING.length)) === OPENING && (await read(size - CLOSING.length, CLOSING.length)) === CLOSING;
    if (!isOurs) return undefined;
    // In one read, since each turn of a busy event loop would hold up the next.
    const { buffer, bytesRead } = await file.read(Buffer.allocUnsafeSlow(size), 0, size, 0);
    return buffer.subarray(0, bytesRead);
  } finally {
    await file.close();
  }
}

/** Lines that are not as we wrote them may still be valid JSON, and if not, the conversion says where. */
function unlessEdited(error: unknown): undefined {
  if (!(error instanceof SyntaxError || error instanceof TypeError)) throw error;
}

async function converted(path: string, modifiedMs: number, signal?: AbortSignal): Promise<Buffer> {
  const resourceLimits = { maxOldGenerationSizeMb: WORKER_HEAP_MB };
  const worker = new Worker(WORKER, { workerData: { path, modifiedMs }, resourceLimits });
  try {
    const [answer] = (await once(worker, 'message', { signal })) as [Uint8Array | string];
    if (typeof answer === 'string') throw new Error(answer);
    return Buffer.from(answer.buffer, answer.byteOffset, answer.length);
  } finally {
    void worker.terminate();
  }
}

async function parse(bytes: Buffer, context: string, signal?: AbortSignal): Promise<Contents> {
  const itemsStart = bytes.indexOf(NEWLINE) + 1;
  const header = checkHeader(JSON.parse(bytes.toString('utf8', OPENING.length, itemsStart - BEFORE_ITEMS.length)));
  const clusterScoped = new Set(header.kinds.filter(({ namespaced }) => !namespaced).map(kindId));
  const isClusterScoped = (kind: Kind) => clusterScoped.size > 0 && clusterScoped.has(kindId(kind));

  const objects: Contents['objects'] = new Map();
  const add = ([start, end]: [number, number]) => {
    const raw = JSON.parse(bytes.toString('utf8', start, end)) as RawObject;
    const resource = trimChecked(raw, context, isClusterScoped);
    const remembered = header.remembered?.[addressOf(resource)];
    if (remembered) resource.status = { ...remembered, ...resource.status };
    if (objects.set(resource.key, { resource, start, end }).size > MAX_OBJECTS)
      throw new Error(`it has more than ${MAX_OBJECTS.toLocaleString('en')} objects`);
  };
  await pacedEach(linesIn(bytes, itemsStart, bytes.length - CLOSING.length), add, signal);
  return { header, objects, bytes };
}

function* linesIn(bytes: Buffer, from: number, to: number): Generator<[number, number]> {
  for (let start = from, end; start < to; start = end + 1) {
    end = bytes.indexOf(NEWLINE, start);
    yield [start, bytes[end - 1] === COMMA ? end - 1 : end];
  }
}

function trimChecked(raw: RawObject, context: string, isClusterScoped: (kind: Kind) => boolean): Resource {
  const ref = { kind: raw.kind, namespace: raw.metadata.namespace, name: raw.metadata.name };
  let resource: Resource;
  try {
    resource = trim(raw, context, isClusterScoped);
  } catch (error) {
    throw new Error(`${describe(ref)} has a field of the wrong type`, { cause: error });
  }
  const flaw = flawOf(resource);
  if (flaw) throw new Error(`in ${describe(ref)}, ${flaw}`);
  return resource;
}
