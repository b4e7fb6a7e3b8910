// Every command of the palette, where it has nothing to work on.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { merge } from '../rig/fixtures/index.js';
import { startCluster, startEditor, until } from '../rig/index.js';
import { entriesOf, scratchFile, writeKubeconfig } from '../support/kubeconfigs.js';
import { untilMatch } from '../support/workbench.js';

const { contributes } = JSON.parse(fs.readFileSync(new URL('../../package.json', import.meta.url), 'utf8'));
const hidden = contributes.menus.commandPalette.map(({ command }) => command);
const CHANGING_THE_CONNECTION = ['syncsleuth.disconnect', 'syncsleuth.openDemo', 'syncsleuth.refresh'];
const commands = contributes.commands
  .map(({ command }) => command)
  .filter((id) => ![...hidden, ...CHANGING_THE_CONNECTION].includes(id));

describe('the palette', () => {
  let cluster, editor, kubeconfig;

  /** Runs each command to its end, dismissing what it asks. Returns the questions, by command. */
  async function runAll() {
    const question = editor.page.locator('.quick-input-widget').filter({ visible: true });
    const questions = {};
    for (const id of commands) {
      let isDone = false;
      const run = editor.execute(id).finally(() => (isDone = true));
      await until(`the end of ${id}`, async () => {
        for (const text of await question.allInnerTexts()) {
          questions[id] = text;
          await editor.execute('workbench.action.closeQuickOpen');
        }
        return isDone;
      });
      await run;
    }
    await editor.reset();
    return questions;
  }

  /** The log has each error that the user was shown. None may be a bug's. */
  async function expectError(pattern) {
    const read = () => fs.readFileSync(fs.globSync(`${editor.logsDir}/**/SyncSleuth.log`)[0], 'utf8');
    assert.doesNotMatch(await untilMatch(read, pattern), /undefined|\[object|Cannot read|is not a function|\[error\]/);
  }

  before(async () => {
    cluster = await startCluster({ crds: false, controllers: false });
    kubeconfig = scratchFile(cluster, 'kubeconfig');
    editor = await startEditor({ kubeconfig });
  });

  after(async () => {
    await editor?.close();
    await cluster?.stop();
  });

  it('says that there is no kubeconfig', async () => {
    await runAll();
    await expectError(/reveal failed: No kubeconfig was found/);
  });

  it('says that an empty cluster has nothing to act on', async () => {
    const empty = entriesOf(cluster);
    writeKubeconfig(kubeconfig, { empty, broken: merge(empty, { cluster: { server: 'https://127.0.0.1:1' } }) });
    await editor.execute('syncsleuth.connect', { context: 'empty' });
    await editor.execute('syncsleuth.findings');
    assert.match((await runAll())['syncsleuth.reconcile'], /There is nothing here that this command applies to/);
    await editor.execute('syncsleuth.disconnect', {});
  });

  it("says why a cluster can't be reached", async () => {
    await assert.rejects(editor.execute('syncsleuth.connect', { context: 'broken' }), /ECONNREFUSED/);
    await runAll();
    await expectError(/reveal failed: Can't reach context "broken"/);
  });
});
