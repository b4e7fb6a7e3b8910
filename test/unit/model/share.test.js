import assert from 'node:assert/strict';
import { isDeepStrictEqual } from 'node:util';
import fc from 'fast-check';
import { share } from '../../../src/model/share.ts';

describe('share', () => {
  // Few names and values, so that pairs often agree in part.
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      fc.constantFrom(null, 0, 'a', false),
      fc.array(tie('value'), { maxLength: 2 }),
      fc.dictionary(fc.constantFrom('0', 'a', 'length', '__proto__'), tie('value'), { maxKeys: 2 }),
    ),
  }));
  const json = value.map((it) => JSON.stringify(it));

  it('changes the meaning of neither value, and returns the second just when they are equal', () => {
    const holds = (first, second) => {
      const like = JSON.parse(second);
      const shared = share(JSON.parse(first), like);
      assert.deepEqual([shared, like], [JSON.parse(first), JSON.parse(second)]);
      assert.equal(shared === like, isDeepStrictEqual(JSON.parse(first), like));
    };
    fc.assert(fc.property(json, json, holds), { seed: 1, numRuns: 3000 });
  });

  it('keeps equal parts once', () => {
    const like = { name: 'a', spec: { node: 'one', containers: [{ image: 'web' }] } };
    const shared = share({ name: 'b', spec: { node: 'two', containers: [{ image: 'web' }] } }, like);
    assert.equal(shared.spec.containers, like.spec.containers);
  });
});
