import assert from 'node:assert/strict';
import fc from 'fast-check';
import { Pacer } from '../../../../src/operations/shells/pacer.ts';

const [REQUEST, ANSWER] = ['\x1b[5n', '\x1b[0n'];
const LINES = 'a line of a flood\r\n'.repeat(1000);

function paced() {
  const state = { shown: '', isPaused: false, nowMs: 0 };
  const source = { pause: () => (state.isPaused = true), resume: () => (state.isPaused = false) };
  const pacer = new Pacer(
    source,
    (text) => (state.shown += text),
    () => state.nowMs,
  );
  const flood = (text = LINES) => {
    for (let count = 0; count < 100 && !state.isPaused; count++) pacer.output(text);
  };
  return Object.assign(state, { pacer, flood });
}

describe('pacing a shell', () => {
  it('holds a flood back until the terminal has caught up, even one with no lines', () => {
    for (const text of [LINES, 'x'.repeat(20_000)]) {
      const terminal = paced();
      terminal.flood(text);
      assert.ok(terminal.isPaused && terminal.shown.length < 600_000);
      assert.equal(terminal.pacer.input(ANSWER), false);
      assert.equal(terminal.isPaused, false);
    }
  });

  it("passes on keys, and the answer to a program's own request", () => {
    const { pacer } = paced();
    for (const text of ['a', '\x03', ANSWER]) assert.equal(pacer.input(text), true);
  });

  it('loses nothing and breaks no escape sequence', () => {
    const stream = `\x1b[38;5;208m${'word '.repeat(9)}\x1b[0m\r\n`.repeat(12_000);
    const sizes = fc.array(fc.integer({ min: 200, max: 40_000 }), { minLength: 1 });
    const property = fc.property(sizes, (chunks) => {
      const terminal = paced();
      for (let at = 0, turn = 0; at < stream.length; turn++) {
        terminal.pacer.output(stream.slice(at, (at += chunks[turn % chunks.length])));
        if (terminal.isPaused) terminal.pacer.input(ANSWER);
      }
      const parts = terminal.shown.split(REQUEST);
      assert.ok(parts.length > 2 && parts.every((part) => part.endsWith('\n') || part === ''));
      assert.ok(parts.join('') === stream);
    });
    fc.assert(property, { seed: 1, numRuns: 20 });
  });

  it('skips to the end of a flood after Ctrl-C, says so, and later holds back again', () => {
    const terminal = paced();
    terminal.flood();
    terminal.pacer.input('\x03');
    terminal.flood();
    terminal.pacer.output('^C\r\n# ');
    terminal.shown = '';
    terminal.pacer.input(ANSWER);
    assert.match(terminal.shown.replace(REQUEST, ''), /^\r\n\[output skipped\]\r\n(a line of a flood\r\n)+\^C\r\n# $/);
    assert.ok(terminal.shown.length < 100_000);
    terminal.nowMs = 60_000;
    terminal.flood();
    assert.ok(terminal.isPaused);
  });
});
