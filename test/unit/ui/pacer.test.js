import assert from 'node:assert/strict';
import { schedule, shallowRef } from '../../../src/model/reactive.ts';
import { PacedReaction, Pacer } from '../../../src/ui/views/pacer.ts';

const reactionsRun = () => new Promise((resolve) => schedule(resolve, 'paint'));

describe("a view's pacer", () => {
  let pacer, canRefresh, value, seen, refreshed;

  beforeEach(() => {
    [canRefresh, value, seen, refreshed] = [shallowRef(false), shallowRef(0), [], Promise.withResolvers()];
    pacer = new Pacer({ canRefresh: () => canRefresh.value, isLoading: () => false }, () => {
      refreshed.resolve([...seen]);
      return true;
    });
    new PacedReaction(() => seen.push(value.value), pacer);
  });

  afterEach(() => pacer.dispose());

  it('does no work for a view that cannot show it, and then only the last', async () => {
    for (value.value = 1; value.value < 4; value.value++) await reactionsRun();
    assert.deepEqual(seen, [0]);
    canRefresh.value = true;
    assert.deepEqual(await refreshed.promise, [0, 4]);
  });

  it('does what it holds back when it is hurried', async () => {
    value.value = 1;
    await reactionsRun();
    await pacer.hurry();
    assert.deepEqual(seen, [0, 1]);
  });
});
