import type { Status } from '../errors.ts';
import { decoderOf, MAGIC } from './message.ts';

const decodeBody = decoderOf<Status>({ object: [2, { message: [3, 'string'], reason: [4, 'string'] }, 'inline'] });

/** A server that was asked for protobuf refuses in it too. */
export const decodeStatus = (body: Buffer): Status => decodeBody(body.subarray(MAGIC.length));
