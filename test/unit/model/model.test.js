import assert from 'node:assert/strict';
import { within } from '../../../src/model/indexes.ts';
import { POD } from '../../../src/model/kinds.ts';
import { drain, react } from '../../../src/model/reactive.ts';
import { podThatIs, worldOf } from '../../support/world.js';

describe('the model', () => {
  it("removes one context's objects from every index, tells their readers, and leaves the others", () => {
    const contexts = ['a', 'a|b'];
    const { model, put } = worldOf(contexts);
    const [pod] = contexts.flatMap((context) =>
      ['web-1', 'web-2'].map((name) => put(podThatIs(name, 'ready', { node: 'one' }), context)),
    );
    const seen = {};
    const reactions = [
      react(() => (seen.pod = model.get(pod))),
      ...contexts.map((context) => react(() => (seen[context] = model.find('node', within(context, 'one')).length))),
    ];
    const sizesWhenEmptied = [];
    model.onChange(
      () => {},
      () => sizesWhenEmptied.push(contexts.map((context) => model.sizeOf(context))),
    );

    model.removeContext('a');
    drain();
    for (const reaction of reactions) reaction.dispose();
    assert.deepEqual(seen, { pod: undefined, a: 0, 'a|b': 2 });
    assert.deepEqual(sizesWhenEmptied, [[0, 2]]);
    assert.deepEqual([model.sizeOf('a'), model.ofKind('a', POD), model.sizeOf('a|b')], [0, [], 2]);

    model.removeContext('a|b');
    assert.equal(model.get('a|b|Pod/shop/web-1'), undefined);
  });
});
