// Parses a page of a list in JSON while it arrives, a few objects at a time.
import type { ListMetadata, PageParser } from './page.ts';
import { parse, parseLean } from './parse.ts';

interface Page<T> {
  metadata?: ListMetadata;
  items?: T[] | null;
}

/** Under a millisecond of parsing. Twice as much makes the heap of a large list half as large again. */
const BATCH_BYTES = 48 * 1024;
const ITEMS = '"items":[';
/** Objects of one kind all start with the same key. */
const ITEM_START = /^\{"\w+":/;
const MAX_BAD_GUESSES = 16;

/**
 * Scanning each byte for the ends of objects would cost as much as parsing. So an end is guessed from the way that
 * the next object starts, and JSON.parse checks the guess: only a run of whole objects parses. Whatever can't be split
 * like this, such as indented JSON, is parsed in one piece at the end.
 */
export class JsonPageParser<T> implements PageParser<T> {
  /** Known from the first bytes for built-in kinds; custom kinds put it last. */
  metadata?: ListMetadata;
  private head = '';
  private separator?: string;
  /** One buffer for the whole page: memory outside the heap is slow to be freed. */
  private buffer = Buffer.allocUnsafe(2 * BATCH_BYTES);
  private size = 0;
  private nextTryAt = 1;

  push(chunk: Buffer): T[] {
    const needed = this.size + chunk.length;
    if (needed > this.buffer.length) this.buffer = Buffer.concat([this.buffer], 2 * needed);
    this.size += chunk.copy(this.buffer, this.size);
    if (this.size < this.nextTryAt) return [];
    if (!this.separator) this.drop(this.readHead(this.pending()));
    const { items, length } = this.takeItems(this.pending());
    this.drop(length);
    this.nextTryAt = length > 0 ? this.size + BATCH_BYTES : this.size * 2;
    return items;
  }

  end(): T[] | undefined {
    const page = parseLean<Page<T>>(this.head + this.pending().toString());
    const items = page?.items === null ? [] : page?.items;
    if (!Array.isArray(items)) return undefined;
    this.metadata = page?.metadata ?? {};
    return items;
  }

  private pending(): Buffer {
    return this.buffer.subarray(0, this.size);
  }

  private drop(length: number): void {
    this.size = this.buffer.copy(this.buffer, 0, length, this.size);
  }

  /** Returns how many bytes precede the first item, or 0 if that has yet to arrive. */
  private readHead(bytes: Buffer): number {
    const start = bytes.indexOf(ITEMS) + ITEMS.length;
    if (start < ITEMS.length) return 0;
    const opening = ITEM_START.exec(bytes.toString('utf8', start, start + 32))?.[0];
    const head = bytes.toString('utf8', 0, start);
    const page = parse<Page<T>>(`${head}]}`);
    if (!opening || !page) return 0;
    this.head = head;
    this.metadata = page.metadata;
    this.separator = `,${opening}`;
    return start;
  }

  private takeItems(bytes: Buffer): { items: T[]; length: number } {
    let end = bytes.length;
    for (let guess = 0; this.separator && guess < MAX_BAD_GUESSES; guess++) {
      end = bytes.lastIndexOf(this.separator, end - 1);
      if (end <= 0) break;
      const items = parseLean<T[]>(`[${bytes.toString('utf8', 0, end)}]`);
      if (items) return { items, length: end + 1 };
    }
    return { items: [], length: 0 };
  }
}
