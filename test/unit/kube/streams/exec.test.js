import assert from 'node:assert/strict';
import { once } from 'node:events';
import { WebSocket, WebSocketServer } from 'ws';
import { Exec } from '../../../../src/kube/streams/exec.ts';

const frame = (channel, payload = '') => Buffer.concat([Buffer.of(channel), Buffer.from(payload)]);
const SUCCESS = JSON.stringify({ status: 'Success' });

describe('exec', () => {
  let server;
  before(() => once((server = new WebSocketServer({ host: '127.0.0.1', port: 0 })), 'listening'));
  after(() => server.close());

  /** What a session makes of these frames and a close. */
  async function play(...frames) {
    server.once('connection', (peer) => {
      for (const one of frames) peer.send(one);
      peer.close();
    });
    const openSocket = () =>
      new Promise((resolve) => {
        const socket = new WebSocket(`ws://127.0.0.1:${server.address().port}`);
        socket.once('open', () => resolve(socket, socket.pause()));
      });
    let output = '';
    const exec = await Exec.open({ openSocket }, { path: '/' }, (text) => (output += text));
    return { ending: await exec.ending, output };
  }

  it('joins a character that is split around a frame of the other stream', async () => {
    const whale = Buffer.from('🐳');
    const { output } = await play(frame(1), frame(1, whale.subarray(0, 2)), frame(2, 'e'), frame(1, whale.subarray(2)));
    assert.equal(output, 'e🐳');
  });

  it('takes a status in parts, output after it, and frames that it does not know', async () => {
    const status = [frame(3, SUCCESS.slice(0, 5)), frame(3, SUCCESS.slice(5))];
    const played = await play(frame(3), Buffer.alloc(0), Buffer.of(255, 1), ...status, frame(1, 'late'));
    assert.deepEqual(played, { ending: { type: 'exited', code: 0 }, output: 'late' });
  });

  it('never takes a close without a whole status for success', async () => {
    for (const frames of [[], [frame(1, 'half')], [frame(3, SUCCESS.slice(0, -1))]])
      assert.deepEqual((await play(...frames)).ending, { type: 'lost' });
    const failure = frame(3, JSON.stringify({ status: 'Failure', message: 'container not found' }));
    assert.deepEqual((await play(failure)).ending, { type: 'failed', message: 'container not found' });
  });
});
