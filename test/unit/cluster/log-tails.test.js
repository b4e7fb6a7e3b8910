import assert from 'node:assert/strict';
import { Readable } from 'node:stream';
import { LogTails } from '../../../src/cluster/log-tails.ts';
import { until } from '../../../src/model/reactive.ts';
import { podThatIs, worldOf } from '../../support/world.js';

describe('the log tails of a cluster', () => {
  const containerStatuses = [{ name: 'main', state: { terminated: { exitCode: 1, containerID: 'a' } } }];
  const crashed = (uid) => podThatIs('web', 'Error', { metadata: { uid }, status: { containerStatuses } });

  for (const [event, happen] of [
    ['deleted', ({ model }, pod) => model.remove(pod)],
    ['replaced under its name', ({ put }) => put(crashed('second'))],
  ]) {
    it(`keep a tail until its pod is ${event}`, async () => {
      const world = worldOf();
      const client = { stream: async () => Readable.from(['no disk']) };
      const tails = new LogTails({ client, model: world.model, signal: new AbortController().signal });
      const pod = world.put(crashed('first'));
      assert.equal(await until(() => tails.get(pod, 'main')), 'no disk');
      world.put({ ...crashed('first'), spec: { nodeName: 'other' } });
      assert.equal(tails.get(pod, 'main'), 'no disk');
      happen(world, pod);
      assert.equal(tails.get(pod, 'main'), undefined);
    });
  }
});
