import type { Status } from '../errors.ts';
import { decoderOf, MAGIC } from './message.ts';

const decodeBody = decoderOf<Status>({
  object: [
    2,
    {
      message: [3, 'string'],
      reason: [4, 'string'],
      details: [
        5,
        {
          name: [1, 'string'],
          kind: [3, 'string'],
          causes: [4, { reason: [1, 'string'], message: [2, 'string'], field: [3, 'string'] }, 'list'],
        },
      ],
    },
    'inline',
  ],
});

/** A server that was asked for protobuf refuses in it too. */
export const decodeStatus = (body: Buffer): Status => decodeBody(body.subarray(MAGIC.length));
