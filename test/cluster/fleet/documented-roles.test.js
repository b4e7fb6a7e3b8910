import assert from 'node:assert/strict';
import fs from 'node:fs';
import { parse } from 'yaml';
import { sharedCluster } from '../../rig/index.js';
import { connect } from '../../support/connect.js';

describe('the roles in the manual', () => {
  const manual = fs.readFileSync(new URL('../../../docs/clusters.md', import.meta.url), 'utf8');
  const [read, act] = [...manual.matchAll(/```yaml\n([^]*?)```/g)].map(([, text]) => parse(text));

  it('leave nothing unreadable, and give no Secret', async () => {
    const cluster = await sharedCluster();
    const { cluster: live, close } = await connect(await cluster.userWith(read.rules));
    try {
      assert.deepEqual([live.status().state, live.unreadable(), live.confinedTo()], ['live', [], undefined]);
      await assert.rejects(
        live.read({ context: 'test', group: '', kind: 'Secret', namespace: 'default', name: 'any' }),
        { code: 403 },
      );
      assert.equal((await cluster.apply(act))[0].rules.length, act.rules.length);
    } finally {
      await close();
    }
  });
});
