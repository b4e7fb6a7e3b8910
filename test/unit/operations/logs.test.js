import assert from 'node:assert/strict';
import fc from 'fast-check';
import { LOG_LIMITS, LogBuffer } from '../../../src/operations/logs/buffer.ts';
import { plainText, spansOf } from '../../../src/operations/logs/escapes.ts';

describe('control sequences in logs', () => {
  it('colour, and do nothing else', () => {
    const line = '\x1b]52;c;aGk=\x07\x1b[2J\x1b[1;31mred\x1b[0m\rthen \x1b[38;5;46mgreen\x1b[30m\u202eblack\r';
    const text = plainText(line);
    assert.equal(text, 'red then greenblack');
    const painted = spansOf(line).map(({ start, end, colour }) => `${text.slice(start, end)}=${colour}`);
    assert.deepEqual(painted, ['red=red', 'green=green']);
  });

  it('never survive, however they are broken', () => {
    const parts = fc.constantFrom('\x1b', '[', ']', '31', 'm', ';', '\x07', '\\', '\r', '\x9b', '\0', '\u2028', 'é');
    const property = fc.property(fc.string({ unit: parts, maxLength: 30 }), (line) => {
      assert.doesNotMatch(plainText(line), /[\p{Cc}\u2028]/u);
      for (const { start, end } of spansOf(line)) assert.ok(start < end && end <= plainText(line).length);
    });
    fc.assert(property, { seed: 5, numRuns: 500 });
  });
});

describe('LogBuffer', () => {
  it('goes on from the lines of an earlier connection', () => {
    const [earlier, buffer] = [new LogBuffer(), new LogBuffer()];
    earlier.add({ raw: 'from a deleted pod', mark: () => '', orderMs: 1 });
    buffer.continueFrom(earlier);
    buffer.add({ raw: 'new', mark: () => '', orderMs: 2 });
    buffer.flush();
    const texts = buffer.lines.map(({ text }) => text);
    assert.deepEqual(texts, ['from a deleted pod', '# Connected anew. Recent lines may show again.', 'new']);
  });

  it('keeps an unbroken run of the newest lines, and counts the rest', () => {
    const buffer = new LogBuffer();
    const total = LOG_LIMITS.lines * 3;
    for (let index = 0; index < total; index++) {
      buffer.add({ raw: String(index), mark: () => '', orderMs: index });
      if (index === 10) buffer.flush();
    }
    assert.ok(buffer.wouldDrop());
    buffer.flush();
    const first = total - buffer.lines.length;
    assert.ok(buffer.lines.length <= LOG_LIMITS.lines);
    assert.ok(buffer.lines.every(({ text }, index) => text === String(first + index)));
    assert.match(buffer.leftOut, new RegExp(`^${first} earlier lines`));
  });
});
