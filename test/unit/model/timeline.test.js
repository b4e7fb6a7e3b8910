import assert from 'node:assert/strict';
import { timelineOf } from '../../../src/model/timeline.ts';
import { statefulSet } from '../../rig/fixtures/index.js';
import { podThatIs, worldOf } from '../../support/world.js';

describe('a timeline', () => {
  it('has the events of all beneath an object, newest first, with repeats folded across its pods', () => {
    const { model, put } = worldOf();
    const set = statefulSet({ name: 'db', namespace: 'shop' });
    const target = put(set);
    const [first, second, stranger] = [
      podThatIs('db-0', 'ready', { owner: set }),
      podThatIs('db-1', 'ready', { owner: set }),
      podThatIs('x', 'ready'),
    ].map((pod) => put(pod));
    const event = ({ apiVersion, kind, namespace, name, uid }, second, message, count = 1) =>
      put({
        apiVersion: 'v1',
        kind: 'Event',
        metadata: { name: `event-${second}`, namespace },
        involvedObject: { apiVersion, kind, namespace, name, uid },
        lastTimestamp: `2027-01-01T00:00:0${second}Z`,
        message,
        count,
      });
    event(target, 1, 'created db-0');
    event(first, 2, 'Back-off restarting db-0', 3);
    event(second, 3, 'Back-off restarting db-1', 4);
    event(second, 4, 'another thing');
    event(stranger, 5, 'not ours');
    event({ ...first, uid: 'an earlier db-0' }, 6, 'long ago');

    assert.deepEqual(
      timelineOf(model, target).map(({ event, count, others }) => [event.message, count, others]),
      [
        ['another thing', 1, 0],
        ['Back-off restarting db-1', 7, 1],
        ['created db-0', 1, 0],
      ],
    );
  });
});
