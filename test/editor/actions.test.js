import assert from 'node:assert/strict';
import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import path from 'node:path';
import { parse, stringify } from 'yaml';
import { answerFlux, answerSync, fluxRequest, fluxStatus } from '../rig/controllers/index.js';
import { application, applicationStatus, gitRepository, kustomization, targetOf } from '../rig/fixtures/index.js';
import { sharedCluster, sharedEditor, until } from '../rig/index.js';

describe('Actions in the editor', () => {
  let cluster, editor, namespace, apps, app;
  const notification = (pattern) =>
    until(`a notification like ${pattern}`, async () =>
      (await editor.notifications()).find((shown) => pattern.test(JSON.stringify(shown))),
    );
  const press = (pattern, name) =>
    editor.page.locator('.notification-list-item', { hasText: pattern }).getByRole('button', { name }).click();
  const shot = (name) => process.env.SCREENSHOTS && editor.screenshot(`${process.env.SCREENSHOTS}/${name}.png`);

  async function fromPalette(title, label) {
    await editor.runCommand(`SyncSleuth: ${title}`);
    await editor.pick(label);
  }

  before(async () => {
    [cluster, editor] = await Promise.all([sharedCluster(), sharedEditor()]);
    namespace = await cluster.newNamespace('acting');
    const [source] = await cluster.apply(gitRepository({ name: 'acting-source', namespace }));
    [apps, app] = await cluster.apply(
      kustomization({ name: 'acting-apps', namespace, source }),
      application({ name: 'acting-shop', namespace, status: applicationStatus({ sync: 'OutOfSync' }) }),
    );
    for (const object of [source, apps]) await cluster.setStatus(object, fluxStatus(object));
    await editor.execute('syncsleuth.connect', { context: 'test' });
  });

  afterEach(() => editor.reset());

  after(async () => {
    await editor.configure('syncsleuth.readOnlyContexts', undefined);
    await cluster.delete({ kind: 'Namespace', name: namespace });
  });

  it('names context, object and revision before a sync, and writes only when told to', async () => {
    const declined = assert.rejects(editor.execute('syncsleuth.syncAndPrune', targetOf(app)), /Cancel/);
    assert.equal((await editor.dialog()).message, `Sync and prune Application ${namespace}/acting-shop in test?`);
    await editor.answerDialog('Cancel');
    await declined;
    assert.equal((await cluster.get(app)).operation, undefined);

    await fromPalette('Sync', 'acting-shop');
    assert.match((await editor.dialog()).detail, /Revision 3f2a91c \(main\)[^]*Nothing is pruned/);
    await shot('sync');
    await editor.answerDialog('Sync');
    assert.equal((await answerSync(cluster, app)).operation.sync.prune, undefined);
    await notification(/Synced Application \S+ in test\. Revision 3f2a91c/);
  });

  it('shows progress, and ends a failure in its finding, with Explain', async () => {
    await fromPalette('Reconcile', 'acting-apps');
    await notification(/Reconciling Kustomization .*Waiting for Flux/);
    const message = 'kustomization path not found: stat /tmp/kustomization-1/acting-apps: no such file or directory';
    await answerFlux(cluster, apps, { ready: false, reason: 'ArtifactFailed', message });
    await notification(/in test failed\. .*Cause: /);
    await shot('failure');
    await press(/in test failed/, 'Explain');
    await (await editor.webview()).getByText('no such file or directory').first().waitFor();
    await cluster.setStatus(apps, ({ status }) => ({ ...status, ...fluxStatus(apps) }));
  });

  it('says that a cancelled action goes on', async () => {
    const cancelled = assert.rejects(editor.execute('syncsleuth.reconcile', targetOf(apps)), /Cancel/);
    await fluxRequest(cluster, apps);
    await press(/Reconciling Kustomization/, 'Cancel');
    await cancelled;
    await notification(/goes on in the cluster/);
    await answerFlux(cluster, apps);
  });

  it('waits for a node that is yet to join, and says nothing when cancelled', async () => {
    await editor.runCommand('SyncSleuth: Wait Until Ready');
    await until('the picker', async () => /acting-/.test(JSON.stringify(await editor.picks())));
    await editor.page.keyboard.type('pool-z-');
    await editor.pick(/yet to join/);
    await editor.page.getByText('whose name starts with').first().waitFor();
    await editor.answerInput('pool-z-');
    await notification(/Waiting for Node pool-z-\* in test.*no Node yet/);
    await shot('wait');
    await press(/Waiting for Node/, 'Cancel');
    await until('silence', async () => !/pool-z-|reconnect/i.test(JSON.stringify(await editor.notifications())));
  });

  it('takes plain targets, and rejects with the reason', async () => {
    const wait = (target) => editor.execute('syncsleuth.waitUntilReady', target);
    assert.equal((await wait({ kind: 'Kustomization', namespace, namePrefix: 'acting-' })).name, 'acting-apps');
    await assert.rejects(wait({ kind: 'Node', namePrefix: 'pool-z-', timeoutSeconds: 1 }), /timed out after 1 s/);
    await assert.rejects(wait({ ...targetOf(apps), timeoutSeconds: -1 }), /"timeoutSeconds" must be above 0/);
    await editor.execute('syncsleuth.suspend', { ...targetOf(apps), confirmed: true });
    await assert.rejects(editor.execute('syncsleuth.reconcile', targetOf(apps)), /is suspended\. Resume it first/);
  });

  it('times out while a context has never answered', async () => {
    const silent = net.createServer((socket) => socket.on('error', () => {}).resume()).listen(0, '127.0.0.1');
    await once(silent, 'listening');
    const config = parse(fs.readFileSync(cluster.kubeconfig, 'utf8'));
    config.clusters.push({ name: 'silent', cluster: { server: `https://127.0.0.1:${silent.address().port}` } });
    config.contexts.push({ name: 'silent', context: { ...config.contexts[0].context, cluster: 'silent' } });
    const file = path.join(cluster.dir, 'silent.kubeconfig');
    fs.writeFileSync(file, stringify(config));
    const before = await editor.evaluate((vscode) => vscode.workspace.getConfiguration('syncsleuth').get('kubeconfig'));
    await editor.configure('syncsleuth.kubeconfig', file);
    try {
      // It may not return before the server answers.
      editor.execute('syncsleuth.connect', { context: 'silent' }).catch(() => {});
      const target = { context: 'silent', kind: 'Node', name: 'any', timeoutSeconds: 1 };
      await until('a timeout', async () => {
        await assert.rejects(editor.execute('syncsleuth.waitUntilReady', target), /silent.* timed out after 1 s/);
        return true;
      });
    } finally {
      await editor.execute('syncsleuth.disconnect', { context: 'silent' });
      await editor.configure('syncsleuth.kubeconfig', before || undefined);
      silent.close();
    }
  });

  it('refuses every write in a read-only context, confirmed or not', async () => {
    await editor.configure('syncsleuth.readOnlyContexts', ['te*']);
    const commands = `reconcile reconcileWithSource forceRelease resetRetries sync syncAndPrune refreshApplication
      hardRefreshApplication terminateSync suspend resume restart deletePod`.split(/\s+/);
    for (const command of commands) {
      const target = { ...targetOf(app), confirmed: true };
      await assert.rejects(editor.execute(`syncsleuth.${command}`, target), /test is read-only: it matches "te\*"/);
    }
    await editor.openView('SyncSleuth');
    await editor.chooseFromMenu('acting-apps', 'Resume', 'GitOps');
    await notification(/test is read-only/);
    assert.equal((await cluster.get(apps)).spec.suspend, true);
  });
});
