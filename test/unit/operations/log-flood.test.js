import assert from 'node:assert/strict';
import { LOG_LIMITS, LogBuffer } from '../../../src/operations/logs/buffer.ts';
import { Flood } from '../../../src/operations/logs/flood.ts';

/** The advice after each step of `[lines, milliseconds]`. */
function adviceOn(...steps) {
  let nowMs = 10_000;
  const flood = new Flood(() => nowMs);
  return steps.map(([lines, ms]) => {
    for (let line = 0; line < lines; line++) flood.countLine();
    nowMs += ms;
    const advice = flood.advise();
    if (advice === 'all') flood.end();
    return advice;
  });
}

describe('a flood of lines', () => {
  it('is neither a short burst nor a busy log', () => {
    assert.deepEqual(adviceOn([1500, 100], [2500, 600], [2500, 600]), ['all', 'all', 'all']);
  });

  it('shows its newest lines twice a second, and at once when it pauses', () => {
    const advice = adviceOn([5000, 100], [2000, 250], [2000, 250], [900, 15], [0, 15], [0, 15]);
    assert.deepEqual(advice, ['newest', 'wait', 'newest', 'wait', 'newest', 'wait']);
  });

  it('ends once it has been slow for a while, though lines still come', () => {
    assert.deepEqual(adviceOn([5000, 100], [3, 300], [3, 300], [900, 15]), ['newest', 'wait', 'all', 'all']);
  });

  it('keeps the lines before those that were skimmed, however many follow, and counts all that it drops', () => {
    const buffer = new LogBuffer();
    let count = 0;
    const add = (lines) => {
      while (lines-- > 0) buffer.add({ raw: String(++count), orderMs: count, mark: () => '' });
    };
    const span = () => [parseInt(buffer.leftOut) + 1, Number(buffer.lines[0].text), Number(buffer.lines.at(-1).text)];
    for (const lines of [30_000, 9000]) {
      add(lines);
      assert.deepEqual(
        buffer.skim(2).map(({ text }) => Number(text)),
        [count - 1, count],
      );
    }
    add(2 * LOG_LIMITS.lines);
    for (const [flush, last] of [
      ['flushSkimmed', 39_000],
      ['flush', count],
    ]) {
      buffer[flush]();
      const first = last - buffer.lines.length + 1;
      assert.deepEqual(span(), [first, first, last]);
    }
  });
});
