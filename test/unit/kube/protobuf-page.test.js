import assert from 'node:assert/strict';
import fc from 'fast-check';
import { PbfWriter } from 'pbf';
import { decoderOf, MAGIC } from '../../../src/kube/protobuf/message.ts';
import { ProtobufPageParser } from '../../../src/kube/watch/protobuf-page.ts';

/** From `[number, text or more fields]`. */
function encode(fields) {
  const writer = new PbfWriter();
  for (const [number, value] of fields)
    writer.writeBytesField(number, typeof value === 'string' ? Buffer.from(value) : encode(value));
  return Buffer.from(writer.finish());
}

const ENCODING_AND_TYPE = [3, 4].map((number) => [number, '']);

function pageOf(names) {
  const metadata = [1, [2, 3].map((number) => [number, `field ${number}`])];
  const items = names.map((name) => [
    2,
    [
      [7, 'skipped'.repeat(name.length)],
      [1, name],
    ],
  ]);
  return Buffer.concat([MAGIC, encode([[1, [[2, 'PodList']]], [2, [metadata, ...items]], ...ENCODING_AND_TYPE])]);
}

const decode = decoderOf({ name: [1, 'string'] });

function read(bytes, chunkSize) {
  const parser = new ProtobufPageParser(decode);
  const batches = [];
  for (let start = 0; start < bytes.length; start += chunkSize)
    batches.push(parser.push(bytes.subarray(start, start + chunkSize)));
  batches.push(parser.end());
  return batches.includes(undefined) ? undefined : { items: batches.flat(), metadata: parser.metadata };
}

describe('a page in protobuf', () => {
  it('reads the same however it is split', () => {
    const names = fc.array(fc.string({ unit: 'grapheme', minLength: 1, maxLength: 60 }), { maxLength: 20 });
    const property = fc.property(names, fc.oneof(fc.constant(1), fc.integer({ min: 2, max: 900 })), (all, size) => {
      assert.deepEqual(read(pageOf(all), size), {
        items: all.map((name) => ({ name })),
        metadata: { resourceVersion: 'field 2', continue: 'field 3' },
      });
    });
    fc.assert(property, { seed: 8, numRuns: 150 });
  });

  it('is refused wherever it is cut before its last item ends', () => {
    const bytes = pageOf(['a', 'b'.repeat(40), 'c']);
    for (let size = 0; size < bytes.length - encode(ENCODING_AND_TYPE).length; size++)
      assert.equal(read(bytes.subarray(0, size), 16), undefined, `cut at ${size}`);
  });

  it('is refused if an item claims more bytes than it has, or it is something else', () => {
    const bytes = pageOf(['name']);
    bytes[bytes.indexOf('name') - 1] = 9;
    assert.equal(read(bytes, 100), undefined);
    assert.equal(read(Buffer.from('<html><body>Sign in first</body></html>'), 100), undefined);
  });
});
