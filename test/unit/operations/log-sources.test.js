import assert from 'node:assert/strict';
import { PassThrough } from 'node:stream';
import { Model } from '../../../src/model/model.ts';
import { keyOf } from '../../../src/model/resource.ts';
import { LogSession, MAX_STREAMS } from '../../../src/operations/logs/session.ts';
import { snapshotLog } from '../../../src/operations/logs/snapshot.ts';
import { until } from '../../rig/until.js';

const ref = { context: 'test', group: 'apps', kind: 'StatefulSet', namespace: 'shop', name: 'db' };

function podOf(name, state = { running: {} }) {
  const id = { context: 'test', group: '', kind: 'Pod', namespace: 'shop', name };
  const status = {
    phase: 'Running',
    conditions: [{ type: 'Ready', status: state.running ? 'True' : 'False' }],
    containerStatuses: [{ name: 'main', containerID: name, restartCount: 0, ready: !!state.running, state }],
  };
  const [owner, spec] = [{ ...ref, key: keyOf(ref), uid: 'db' }, { containers: [{ name: 'main' }] }];
  return { ...id, key: keyOf(id), uid: name, labels: {}, annotations: {}, owner, spec, status };
}

const textOf = (buffer) => (buffer.flush(), buffer.lines.map(({ text }) => text).join('\n'));

describe('the containers in a log', () => {
  it('are bounded, with a note, and a failing one takes the place of a healthy one', async () => {
    const model = new Model();
    for (let index = 0; index < 100; index++) model.put(podOf(`db-${index}`));
    const requests = [];
    const stream = async (request) => (requests.push(request), new PassThrough({ signal: request.signal }));
    const cluster = { model, client: { stream }, signal: new AbortController().signal };
    const session = new LogSession({ model, fleet: { live: () => cluster } }, { ref }, () => {});
    const open = () => requests.filter(({ signal }) => !signal.aborted);
    await until('the streams', () => open().length === MAX_STREAMS);
    model.put(podOf('db-99', { terminated: { exitCode: 1, containerID: 'db-99' } }));
    await until('the failing pod', () => open().some(({ path }) => path.includes('db-99')));
    assert.equal(open().length, MAX_STREAMS);
    assert.match(textOf(session.buffer), /Following 30 of 100 containers/);
    assert.match(textOf(session.buffer), /No longer followed/);
    session.stop();
    assert.equal(open().length, 0);
  });

  it('show what a snapshot has, or that it has nothing', () => {
    const model = new Model();
    model.put(podOf('db-0'));
    assert.match(textOf(snapshotLog(model, { ref })), /^# The snapshot has no logs/);
    model.suppliers.set('test', { logTail: () => 'no disk' });
    assert.match(textOf(snapshotLog(model, { ref })), /\n\[db-0\] no disk$/);
  });
});
