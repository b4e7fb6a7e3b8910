// Decodes a page of a list in protobuf while it arrives, object by object.
import { PbfReader } from 'pbf';
import { decoderOf, MAGIC } from '../protobuf/message.ts';
import type { ListMetadata, PageParser } from './page.ts';

const LIST_FIELD = 2;
const [METADATA_FIELD, ITEM_FIELD] = [1, 2];
/** Ends a number or a length that has only partly arrived. */
const PADDING = Buffer.alloc(2);

const decodeMetadata = decoderOf<ListMetadata>({ resourceVersion: [2, 'string'], continue: [3, 'string'] });

/** Every field of the envelope and of the list in it is a number, a length, and that many bytes. */
export class ProtobufPageParser<T> implements PageParser<T> {
  metadata?: ListMetadata;
  private pending: Buffer[] = [];
  private missingBytes = MAGIC.length;
  private hasStarted = false;
  /** How much of the list is still to be read. Unset before it starts. */
  private listBytes?: number;

  constructor(private readonly decode: (bytes: Buffer) => T) {}

  push(chunk: Buffer): T[] | undefined {
    this.pending.push(chunk);
    if ((this.missingBytes -= chunk.length) > 0) return [];
    try {
      return this.takeItems();
    } catch {
      return undefined;
    }
  }

  end(): T[] | undefined {
    return this.listBytes === 0 ? [] : undefined;
  }

  private takeItems(): T[] {
    const bytes = Buffer.concat([...this.pending, PADDING]);
    const size = bytes.length - PADDING.length;
    const reader = new PbfReader(bytes);
    const items: T[] = [];
    let start = (reader.pos = this.hasStarted ? 0 : MAGIC.length);
    this.hasStarted = true;
    while (start < size) {
      const number = reader.readVarint() >>> 3;
      const length = reader.readVarint();
      const opensList = this.listBytes === undefined && number === LIST_FIELD;
      const end = opensList ? reader.pos : reader.pos + length;
      this.missingBytes = reader.pos > size ? 1 : end - size;
      if (this.missingBytes > 0) break;
      if (opensList) this.listBytes = length;
      else if (this.listBytes) {
        const field = bytes.subarray(reader.pos, end);
        if (number === METADATA_FIELD) this.metadata = decodeMetadata(field);
        else if (number === ITEM_FIELD) items.push(this.decode(field));
        this.listBytes -= end - start;
      }
      start = reader.pos = end;
    }
    this.pending = [bytes.subarray(start, size)];
    return items;
  }
}
