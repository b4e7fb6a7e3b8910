import assert from 'node:assert/strict';
import { once } from 'node:events';
import net from 'node:net';
import { listen } from '../../../src/operations/forwards/listener.ts';
import { loadForwards, saveForwards } from '../../../src/operations/forwards/saved.ts';
import { fakeStorage } from '../../support/connect.js';

describe('the local port of a forward', () => {
  for (const host of ['127.0.0.1', '::1']) {
    it(`is swapped when taken on ${host}, unless the user chose it`, async function () {
      const occupant = net.createServer().listen({ host, port: 0 });
      const [bound] = await Promise.allSettled([once(occupant, 'listening')]);
      // Without IPv6 there is no such conflict, and the listener must work all the same.
      if (bound.status === 'rejected') return (await listen({ port: 0, isChosen: false }, () => {})).close();
      const { port } = occupant.address();
      await assert.rejects(
        listen({ port, isChosen: true }, () => {}),
        /local port \d+ is in use/,
      );
      const listener = await listen({ port, isChosen: false }, () => {});
      listener.close();
      occupant.close();
      assert.notEqual(listener.port, port);
      assert.equal(listener.swappedBecause, `port ${port} is in use`);
    });
  }
});

describe('saved forwards', () => {
  it('are read in their first form, and entries of another form are kept', () => {
    const target = { context: 'prod', group: '', kind: 'Service', namespace: 'shop', name: 'web' };
    const saved = { target, identity: 'abc', port: 'http', localPort: 8080, isChosen: false };
    const storage = fakeStorage();
    storage.update('forwards', [saved, { later: true }, null]);
    assert.deepEqual(loadForwards(storage), [saved]);
    saveForwards(storage, []);
    assert.deepEqual(storage.get('forwards'), [{ later: true }, null]);
  });
});
