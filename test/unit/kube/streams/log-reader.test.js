import assert from 'node:assert/strict';
import { Readable } from 'node:stream';
import fc from 'fast-check';
import { ApiError } from '../../../../src/kube/errors.ts';
import { LogReader } from '../../../../src/kube/streams/log-reader.ts';

const stamped = (ms, text) => `${new Date(1e12 + ms).toISOString().replace('Z', '000000Z')} ${text}\n`;

/** A reader on a kubelet whose logs the test changes. `cutAt` ends the answer after that many bytes. */
function readerOn(kubelet) {
  const got = [];
  const stream = async ({ query: { previous, sinceTime = 0 } }) => {
    const log = previous ? kubelet.previous : kubelet.current;
    if (!log) throw new ApiError(400, {});
    const lines = log.filter((line) => Date.parse(line.split(' ')[0]) >= new Date(sinceTime));
    return Readable.from([Buffer.from(lines.join('')).subarray(0, kubelet.cutAt)], { objectMode: false });
  };
  const sink = { onOpen() {}, onLine: (text) => got.push(text), onGap: () => got.push('GAP') };
  const reader = new LogReader(() => ({ stream }), { pod: 'p', container: 'c' }, sink);
  return { got, read: () => reader.read({ follow: true }, new AbortController().signal) };
}

describe('LogReader', () => {
  it('passes each line once, wherever the stream breaks and however times repeat', async () => {
    const steps = fc.array(fc.constantFrom(0, 0, 1, 400, 1500), { maxLength: 20 });
    const property = fc.asyncProperty(steps, fc.array(fc.nat(500), { maxLength: 6 }), async (gaps, cuts) => {
      let ms = 0;
      const kubelet = { current: gaps.map((gap, index) => stamped((ms += gap), `é${index}`)) };
      const { got, read } = readerOn(kubelet);
      for (kubelet.cutAt of [...cuts, undefined]) await read();
      assert.deepEqual(
        got,
        gaps.map((_, index) => `é${index}`),
      );
    });
    await fc.assert(property, { seed: 5 });
  });

  it('copes with stdout and stderr out of order', async () => {
    const kubelet = { current: [stamped(1001, 'a'), stamped(999, 'b')] };
    const { got, read } = readerOn(kubelet);
    await read();
    kubelet.current.push(stamped(1000, 'c'));
    await read();
    assert.deepEqual(got, ['a', 'b', 'c']);
  });

  it('marks a gap after rotation, and none after a restart that it was not told of', async () => {
    const kubelet = { current: [stamped(1, 'a')] };
    const { got, read } = readerOn(kubelet);
    await read();
    kubelet.current = [stamped(5, 'e')];
    await read();
    Object.assign(kubelet, { previous: [stamped(5, 'e'), stamped(6, 'f')], current: [stamped(9, 'again')] });
    await read();
    assert.deepEqual(got, ['a', 'GAP', 'e', 'f', 'again']);
  });
});
