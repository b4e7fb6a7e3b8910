import { on } from 'node:events';
import type { Readable } from 'node:stream';

const MAX_QUEUED_CHUNKS = 16;

/** An entry holds no array, so the first `]` ends the field, unless it is in a string: then the rest won't parse. */
const MANAGED_FIELDS = /,"managedFields":\[\{"(?:manager|apiVersion)":[^\]]*\]/g;

/** Leaves out managedFields, which take longer to parse than all the rest. Undefined if it is not JSON. */
export function parseLean<T>(json: string): T | undefined {
  return parse<T>(json.replace(MANAGED_FIELDS, '')) ?? parse<T>(json);
}

export function parse<T>(json: string): T | undefined {
  try {
    return JSON.parse(json) as T;
  } catch {
    return undefined;
  }
}

/** The chunks as they came. A stream's own iterator would join all that is waiting, megabytes at a time. */
export async function* chunksOf(body: Readable): AsyncGenerator<Buffer> {
  try {
    if (body.errored) throw body.errored;
    for await (const [chunk] of on(body, 'data', { close: ['end'], highWaterMark: MAX_QUEUED_CHUNKS })) {
      yield chunk as Buffer;
    }
  } finally {
    body.destroy();
  }
}
