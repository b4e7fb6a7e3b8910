import assert from 'node:assert/strict';
import { paced, pacedEach } from '../../src/pace.ts';

function spin(ms) {
  for (const endsAt = performance.now() + ms; performance.now() < endsAt;);
}

describe('paced work', () => {
  it('lets the event loop turn during a long loop, and keeps its order', async () => {
    const [numbers, done] = [Array.from({ length: 30 }, (_, number) => number), []];
    let doneAtTurn;
    setImmediate(() => (doneAtTurn = done.length));
    await pacedEach(numbers, (number) => (spin(1), done.push(number)));
    assert.deepEqual(done, numbers);
    assert.ok(doneAtTurn < numbers.length);
  });

  it('never runs inside its caller, whose reads may be tracked', async () => {
    const order = [];
    const working = paced(() => order.push('work'));
    order.push('caller');
    await working;
    assert.deepEqual(order, ['caller', 'work']);
  });

  it('stops an endless loop once it is aborted', async () => {
    const stop = new AbortController();
    setImmediate(() => stop.abort());
    const endless = { [Symbol.iterator]: () => ({ next: () => ({ done: false }) }) };
    await assert.rejects(
      pacedEach(endless, () => {}, stop.signal),
      { name: 'AbortError' },
    );
  });
});
