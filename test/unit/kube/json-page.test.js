import assert from 'node:assert/strict';
import fc from 'fast-check';
import { JsonPageParser } from '../../../src/kube/watch/json-page.ts';

function parseInChunks(json, chunkBytes) {
  const [bytes, parser, batches] = [Buffer.from(json), new JsonPageParser(), []];
  for (let at = 0; at < bytes.length; at += chunkBytes) batches.push(parser.push(bytes.subarray(at, at + chunkBytes)));
  batches.push(parser.end());
  return { batches, metadata: parser.metadata };
}

const withoutManagedFields = (item) => ({ ...item, metadata: { ...item.metadata, managedFields: undefined } });

describe('parsing a page as it arrives', () => {
  const nasty = fc.constantFrom(
    '',
    'é😀',
    ']',
    '}]}',
    ',{"metadata":',
    '"items":[',
    ',"managedFields":[{"manager":',
    '\\',
  );
  const item = fc.record({
    metadata: fc.record({
      name: nasty,
      managedFields: fc.array(fc.record({ manager: nasty, fieldsV1: fc.dictionary(nasty, fc.constant({})) })),
    }),
    lookalikes: fc.array(fc.record({ metadata: fc.record({ name: nasty }) }), { maxLength: 30 }),
    padding: fc.nat(30_000).map((length) => 'x'.repeat(length)),
  });

  it('agrees with JSON.parse, however the text is laid out and cut', () => {
    const metadata = { resourceVersion: '7', continue: 'next' };
    const layout = {
      isCustom: fc.boolean(),
      indent: fc.constantFrom(0, 0, 0, 2),
      chunkBytes: fc.integer({ min: 20, max: 20_000 }),
    };
    fc.assert(
      fc.property(
        fc.array(item, { maxLength: 30, size: 'max' }),
        fc.record(layout),
        (items, { isCustom, indent, chunkBytes }) => {
          const json = JSON.stringify(isCustom ? { items, metadata } : { metadata, items }, null, indent);
          const parsed = parseInChunks(json, chunkBytes);
          assert.deepEqual(
            parsed.batches.flat().map(withoutManagedFields),
            JSON.parse(json).items.map(withoutManagedFields),
          );
          assert.deepEqual(parsed.metadata, metadata);
          assert.equal(parseInChunks(json.slice(0, -2), chunkBytes).batches.at(-1), undefined);
        },
      ),
      { seed: 4, numRuns: 60 },
    );
  });

  it('yields small batches, and the continue token from the first bytes', () => {
    const items = Array.from({ length: 500 }, (_, index) => ({
      metadata: { name: `${index}` },
      spec: 'x'.repeat(8000),
    }));
    const json = JSON.stringify({ metadata: { continue: 'next' }, items });
    assert.ok(parseInChunks(json, 16_384).batches.every((batch) => batch.length < 20));
    const parser = new JsonPageParser();
    parser.push(Buffer.from(json.slice(0, 100)));
    assert.equal(parser.metadata.continue, 'next');
  });
});
