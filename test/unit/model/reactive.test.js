import assert from 'node:assert/strict';
import { drain, react, shallowRef, whileReacting } from '../../../src/model/reactive.ts';

describe('a reaction', () => {
  it('runs every one of its cleanups before it runs again, and when it ends', () => {
    const input = shallowRef(0);
    const cleaned = [];
    const reaction = react(() => {
      const { value } = input;
      for (const name of ['a', 'b']) whileReacting(() => cleaned.push(name + value));
    });
    input.value++;
    drain();
    assert.deepEqual(cleaned, ['a0', 'b0']);
    reaction.dispose();
    assert.deepEqual(cleaned, ['a0', 'b0', 'a1', 'b1']);
  });
});
