import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { targetOf } from '../rig/fixtures/index.js';
import { needsNodes, sharedCluster, sharedEditor, until } from '../rig/index.js';
import { assertNoSecrets, LOG_LINE, plantSecrets } from '../support/snapshot-secrets.js';
import { activeDocument, untilMatch } from '../support/workbench.js';

describe('sharing from the editor', () => {
  let editor, planted, wasConnected;
  const target = (object) => ({ context: 'test', ...targetOf(object) });
  const contexts = async () => (await editor.execute('syncsleuth.findings')).contexts.map(({ name }) => name);

  async function invoke(name, input) {
    const answer = await editor.evaluate(
      async (vscode, name, input) => {
        const { content } = await vscode.lm.invokeTool(`syncsleuth_${name}`, { input });
        return content.map(({ value }) => value).join('');
      },
      name,
      input,
    );
    assertNoSecrets(answer);
    assert.ok(answer.length <= 16_000);
    return answer;
  }

  before(async function () {
    needsNodes(this);
    [editor, planted] = await Promise.all([sharedEditor(), sharedCluster().then(plantSecrets)]);
    wasConnected = (await contexts()).includes('test');
    await editor.execute('syncsleuth.connect', { context: 'test' });
  });

  afterEach(async () => {
    for (const context of await contexts())
      if (context.startsWith('snapshot:')) await editor.execute('syncsleuth.disconnect', { context });
    await editor.reset();
  });

  after(async () => {
    await planted?.remove();
    if (!wasConnected) await editor?.execute('syncsleuth.disconnect', { context: 'test' });
  });

  describe('the language model tools', () => {
    it('list and explain failures, without secrets or logs', async () => {
      const causes = ['HelmRelease', 'Application', '(Deployment|Pod)'];
      for (const kind of causes)
        await untilMatch(
          () => invoke('listFailures', {}),
          new RegExp(`"kind":"${kind}","namespace":"${planted.namespace}"`),
        );
      assert.match(await invoke('explainFailure', target(planted.release)), /bad login ••••••/);
      assert.match(await invoke('explainFailure', target(planted.blog)), /https:\/\/••••••@git\.example\.com/);
      const crash = await invoke('explainFailure', target(planted.apps));
      assert.match(crash, /Kustomization \S+\/apps → Deployment \S+\/cart/);
      assert.ok(!crash.includes(LOG_LINE));
    });

    it('read the events of an object and all beneath it', async () => {
      const events = await invoke('readEvents', target(planted.apps));
      assert.match(events, /Progressing Kustomization \S+ \(×1\): configured ••••••, ••••••/);
      assert.match(events, /Started Pod \S+\/cart-/);
    });

    it('locate a source, in a file whose secrets stay behind', async () => {
      const file = path.join(editor.folder, 'planted-release.yaml');
      fs.writeFileSync(file, JSON.stringify(planted.release, null, 2));
      try {
        await untilMatch(() => invoke('locateSource', target(planted.release)), /planted-release\.yaml/);
      } finally {
        fs.rmSync(file);
      }
    });

    it('read a log only when the user agrees', async () => {
      const refused = assert.rejects(invoke('readLogTail', target(planted.cart)), /declined/);
      assert.match((await editor.dialog()).message, /read the log of Pod \S+\/cart-\S+ in test\?/);
      await editor.answerDialog('Cancel');
      await refused;
      const answer = invoke('readLogTail', target(planted.cart));
      await editor.answerDialog('Share Log');
      assert.match(await answer, new RegExp(`${LOG_LINE}: •••••• --login=•••••• •••••• ••••••@queue`));
    });

    it('connect no context, and name what is wrong with a target', async () => {
      await assert.rejects(invoke('listFailures', { context: 'test-viewer' }), /test-viewer is not connected/);
      await assert.rejects(invoke('readEvents', { ...target(planted.cart), name: 'none' }), /does not exist/);
      assert.ok(!(await contexts()).includes('test-viewer'));
    });
  });

  describe('snapshots', () => {
    it('are saved, and opened as a read-only context', async () => {
      const file = path.join(editor.home, 'apps.json');
      await editor.execute('syncsleuth.saveSnapshot', { ...target(planted.apps), path: file });
      assertNoSecrets(fs.readFileSync(file, 'utf8'));
      const { context } = await editor.execute('syncsleuth.openSnapshot', { path: file });
      const cart = { ...target(planted.cart), context };
      await editor.execute('syncsleuth.openYaml', cart);
      await untilMatch(() => activeDocument(editor), /name: LOGIN\n\s+value: ••••••/);
      await assert.rejects(editor.execute('syncsleuth.restart', { ...cart, confirmed: true }), /is a snapshot/);
    });

    it('are saved from the palette, which asks what, whether with logs, and where', async () => {
      const file = path.join(editor.home, 'asked.json');
      await editor.runCommand('SyncSleuth: Save Snapshot…');
      if ((await contexts()).length > 1) await editor.pick('test');
      await editor.pick('All of test');
      await editor.pick('Without logs');
      const input = editor.page.locator('.quick-input-box input');
      await untilMatch(() => input.inputValue(), /test-.*\.json$/);
      await input.fill(file);
      // The editor's file dialog checks a path as it is typed, and ignores Enter meanwhile.
      await until('the file dialog to accept the path', async () => {
        if (await input.isVisible()) await input.press('Enter', { timeout: 1000 });
        return fs.existsSync(file);
      });
      await untilMatch(editor.notifications, /Saved .*asked\.json \(\d+ objects, redacted, without logs\)/);
      assertNoSecrets(fs.readFileSync(file, 'utf8'));
    });

    it("open from kubectl's YAML, whose secrets the tools still keep", async () => {
      const file = path.join(editor.home, 'release.yaml');
      const cluster = await sharedCluster();
      fs.writeFileSync(file, await cluster.kubectl('get', 'helmrelease', 'db', '-n', planted.namespace, '-o', 'yaml'));
      const { context } = await editor.execute('syncsleuth.openSnapshot', { path: file });
      assert.match(await invoke('explainFailure', { ...target(planted.release), context }), /bad login ••••••/);
    });
  });
});
