import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { followKubeconfig } from '../../../src/fleet/follow-kubeconfig.ts';
import { until } from '../../rig/until.js';
import { startFleet } from '../../support/connect.js';
import { writeKubeconfig } from '../../support/kubeconfigs.js';

describe('a kubeconfig on disk', () => {
  it('is read again when it appears with its folder, is replaced twice, is edited and is removed', async () => {
    const home = fs.mkdtempSync(path.join(os.tmpdir(), 'home-'));
    const file = path.join(home, '.kube', 'config');
    const { fleet, close } = startFleet(file);
    const follower = followKubeconfig(fleet, (error) => {
      throw error;
    });
    const write = (to, name) =>
      writeKubeconfig(to, { [name]: { cluster: { server: 'https://127.0.0.1:1' }, user: {} } });
    const sees = (name) => until(`context ${name}`, () => fleet.kubeconfig.value.currentContext === name, 20_000);
    try {
      const first = await fleet.reload();
      await until('the watch to begin', () => fleet.kubeconfig.value !== first);
      fs.mkdirSync(path.dirname(file));
      write(file, 'first');
      await sees('first');
      for (const name of ['second', 'third']) {
        fs.renameSync(write(`${file}.new`, name), file);
        await sees(name);
      }
      write(file, 'edited');
      await sees('edited');
      fs.rmSync(file);
      await sees(undefined);
    } finally {
      follower.dispose();
      await close();
      fs.rmSync(home, { recursive: true });
    }
  });
});
