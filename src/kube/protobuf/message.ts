// Reads the API server's protobuf into what its JSON would parse to, and skips every field that a schema leaves out.
import type { IncomingHttpHeaders } from 'node:http';
import { PbfReader } from 'pbf';

/** `count` and `flag` are the integers and booleans that JSON leaves out when they are zero. */
type Scalar = 'string' | 'int' | 'count' | 'bool' | 'flag' | 'time' | 'quantity' | 'intOrString';

/** The fields of an `inline` message belong to the one that holds it. */
export type Field = readonly [number: number, type: Scalar | Schema, form?: 'list' | 'map' | 'inline'];

/** By the names that the fields have in JSON. */
export interface Schema {
  readonly [name: string]: Field;
}

type Tree = Record<string, unknown>;
type Read<T = unknown> = (reader: PbfReader) => T;
type ReadInto = (reader: PbfReader, holder: Tree) => void;

/** Every body starts with these bytes, and then holds its object in field 2. */
export const MAGIC = Buffer.from('k8s\0');
export const PROTOBUF = 'application/vnd.kubernetes.protobuf';

export const isProtobuf = (headers: IncomingHttpHeaders): boolean => !!headers['content-type']?.startsWith(PROTOBUF);

/** Returns the function that decodes one message. It throws on bytes that are cut short. */
export function decoderOf<T>(schema: Schema): (bytes: Buffer) => T {
  const readFields = fieldsReader(schema);
  return (bytes) => readFields(new PbfReader(bytes), {}, bytes.length) as T;
}

function fieldsReader(schema: Schema): (reader: PbfReader, holder: Tree, end: number) => Tree {
  const readers: (ReadInto | undefined)[] = [];
  for (const [name, field] of Object.entries(schema)) readers[field[0]] = fieldReader(name, field);
  return (reader, holder, end) => {
    if (end > reader.length) throw new RangeError('A message is cut short.');
    for (let number; (number = reader.nextField(end));) readers[number]?.(reader, holder);
    if (reader.pos !== end) throw new RangeError('A field runs past its message.');
    return holder;
  };
}

function messageReader(schema: Schema): (reader: PbfReader, holder?: Tree) => Tree {
  const readFields = fieldsReader(schema);
  return (reader, holder = {}) => readFields(reader, holder, reader.readVarint() + reader.pos);
}

function fieldReader(name: string, [, type, form]: Field): ReadInto {
  if (form === 'inline') return messageReader(type as Schema);
  if (form === 'map') {
    const readEntry = messageReader({ key: [1, 'string'], value: [2, type] });
    return (reader, holder) => {
      const { key, value = '' } = readEntry(reader);
      ((holder[name] ??= {}) as Tree)[key as string] = value;
    };
  }
  const read: Read = typeof type === 'string' ? SCALARS[type] : messageReader(type);
  if (form === 'list') return (reader, holder) => void ((holder[name] ??= []) as unknown[]).push(read(reader) ?? '');
  return (reader, holder) => {
    const value = read(reader);
    if (value !== undefined) holder[name] = value;
  };
}

// The reader's own `readString` goes through a TextDecoder, which takes twice as long.
function readString(reader: PbfReader): string | undefined {
  const end = reader.readVarint() + reader.pos;
  const start = reader.pos;
  reader.pos = end;
  return end > start ? (reader.buf as Buffer).toString('utf8', start, end) : undefined;
}

const readInt: Read<number> = (reader) => reader.readVarint(true);

const SCALARS: Record<Scalar, Read> = {
  string: readString,
  int: readInt,
  count: (reader) => readInt(reader) || undefined,
  bool: (reader) => reader.readBoolean(),
  flag: (reader) => reader.readBoolean() || undefined,
  time(reader) {
    const { seconds } = readTime(reader) as { seconds?: number };
    return seconds === undefined ? undefined : `${new Date(seconds * 1000).toISOString().slice(0, -5)}Z`;
  },
  quantity: (reader) => readQuantity(reader).text,
  intOrString(reader) {
    const { isText, number, text = '' } = readIntOrString(reader);
    return isText ? text : number;
  },
};

const readTime = messageReader({ seconds: [1, 'int'] });
const readQuantity = messageReader({ text: [1, 'string'] });
const readIntOrString = messageReader({ isText: [1, 'bool'], number: [2, 'int'], text: [3, 'string'] });
