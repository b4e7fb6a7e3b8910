// Finding a kubeconfig, several clusters at once, and what the views say when there is little to show.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import {
  application,
  applicationStatus,
  deployment,
  kustomization,
  kustomizationStatus,
  merge,
} from '../rig/fixtures/index.js';
import { minimalCrd, startCluster, startEditor, until } from '../rig/index.js';
import { entriesOf, scratchFile, writeKubeconfig } from '../support/kubeconfigs.js';
import { activeDocument, outline, untilMatch } from '../support/workbench.js';

describe('contexts', () => {
  let hub, edge, editor, kubeconfig, contexts;
  const gitOps = () => outline(editor, 'GitOps');
  const sidebar = () => editor.page.locator('.part.sidebar').innerText();
  const web = deployment({ name: 'web', namespace: 'default', replicas: 0 });

  before(async () => {
    [hub, edge] = await Promise.all([startCluster({ crds: false, controllers: false }), startCluster({ crds: false })]);
    kubeconfig = scratchFile(hub, 'kubeconfig');
    contexts = { hub: entriesOf(hub), edge: entriesOf(edge), guest: entriesOf(hub, 'nobody') };
    editor = await startEditor({ kubeconfig, viewport: { width: 1400, height: 1200 } });
  });

  afterEach(() => editor?.reset());

  after(async () => {
    await editor?.close();
    await Promise.all([hub?.stop(), edge?.stop()]);
  });

  it('welcomes a user with no kubeconfig, and notices when one appears', async () => {
    await editor.openView('SyncSleuth');
    await untilMatch(sidebar, /No kubeconfig with a context was found[^]*Open Demo/);
    await assert.rejects(editor.execute('syncsleuth.connect', {}), /No kubeconfig was found at /);
    writeKubeconfig(kubeconfig, contexts);
    await untilMatch(sidebar, /No context is connected/);
  });

  it('tells not installed from empty and from forbidden', async () => {
    await editor.runCommand('SyncSleuth: Connect…');
    await editor.pick('hub');
    await untilMatch(gitOps, /^Not installed: Flux and Argo CD/);

    await hub.apply(minimalCrd(application({ name: 'any' })), minimalCrd(kustomization({ name: 'any' })));
    await untilMatch(gitOps, /^No GitOps objects/);

    await editor.execute('syncsleuth.connect', { context: 'guest' });
    await untilMatch(
      gitOps,
      /^guest \| live\n {2}Forbidden to list Applications and Kustomizations \| \n {2}Forbidden to list pods \| \nhub \| live\n {2}No GitOps/,
    );
    await untilMatch(() => outline(editor, 'Failures'), /No failures visible in guest/);
    await editor.chooseFromMenu('guest', 'Disconnect…', 'GitOps');
    await untilMatch(gitOps, /^No GitOps objects/);
  });

  it("shows an Application's workloads and findings from the cluster that it deploys to, once the user has chosen it", async () => {
    const broken = merge(web, { spec: { replicas: 1, template: { spec: { serviceAccountName: 'absent' } } } });
    await edge.apply(broken);
    const spec = { destination: { server: edge.server } };
    await hub.apply(
      web,
      application({ name: 'shop', namespace: 'default', spec, status: applicationStatus({ objects: [web] }) }),
    );
    await untilMatch(gitOps, /^shop \| Application · default · in another cluster .*\nNot managed by GitOps \| 1/);

    await editor.expand('shop', 'GitOps');
    await editor.row('Choose its context…', 'GitOps').click();
    await untilMatch(editor.picks, /^edge\n/);
    await editor.pick('edge');
    await untilMatch(gitOps, /^hub \| live\n {2}shop \| Application .*\n {4}web \| Deployment · default · 0\/1 ready/m);

    const finding = await until('the finding', async () => (await editor.execute('syncsleuth.findings')).findings[0]);
    assert.deepEqual([finding.context, finding.cause.name], ['edge', 'web']);
    assert.ok(finding.affects.some(({ context, name }) => context === 'hub' && name === 'shop'));
    await editor.row('web', 'GitOps').locator('.label-name').click();
    await untilMatch(() => activeDocument(editor), /^# Context edge: live\n[^]*serviceAccountName: absent/);
    await assert.rejects(
      editor.execute('syncsleuth.openYaml', { kind: 'Deployment', name: 'web' }),
      /Several contexts/,
    );
  });

  it('disconnects and asks when a context comes to mean another server', async () => {
    writeKubeconfig(kubeconfig, { ...contexts, edge: contexts.hub });
    await untilMatch(editor.notifications, /disconnected from edge: its server or certificate authority has changed/);
    await untilMatch(gitOps, /^shop \| Application · default · in another cluster/);
  });

  it("keeps a cluster's words as text, and filters the rows", async () => {
    const message = '[click](command:workbench.action.quit) <img src=x> $(check)';
    const status = kustomizationStatus({ ready: false, reason: 'Odd', message });
    await hub.apply(kustomization({ name: 'odd', namespace: 'default', status }));
    await untilMatch(editor.notifications, /\[click\] \(command:workbench.action.quit\)/);
    assert.equal(await editor.page.locator('.notification-list-item-message a').count(), 0);
    await editor.execute('syncsleuth.explain', { kind: 'Kustomization', name: 'odd' });
    await until('the page', async () => (await editor.webview().locator('main').innerText()).includes(message));

    await editor.runCommand('SyncSleuth: Show Failing Only');
    await untilMatch(gitOps, /^odd \| [^\n]*$/);
    await editor.execute('syncsleuth.showAll');
    await editor.execute('syncsleuth.filter', { text: 'application' });
    await untilMatch(gitOps, /^shop \| [^\n]*(\n .*)*$/);
    await editor.execute('syncsleuth.reveal', { kind: 'Deployment', name: 'web' });
    await untilMatch(
      () => editor.page.locator('.part.sidebar .monaco-list-row.selected.focused').allInnerTexts(),
      /^web/m,
    );
    await editor.chooseFromMenu('odd', 'Copy Name', 'GitOps');
    await untilMatch(() => editor.evaluate((vscode) => vscode.env.clipboard.readText()), /^odd$/);
  });

  it('masks a Secret, its last-applied copy included, and says when it is gone', async () => {
    const file = scratchFile(hub, 'secret');
    const secret = {
      apiVersion: 'v1',
      kind: 'Secret',
      metadata: { name: 'db', namespace: 'default' },
      stringData: { password: 'hunter2-hunter2' },
    };
    fs.writeFileSync(file, JSON.stringify(secret));
    await hub.kubectl('apply', '--filename', file);
    await editor.execute('syncsleuth.openYaml', { kind: 'Secret', name: 'db' });
    const text = await untilMatch(() => activeDocument(editor), /last-applied-configuration[^]*password: •+/);
    assert.doesNotMatch(text, /hunter2|aHVudGVy/);
    await hub.delete(secret);
    await untilMatch(() => activeDocument(editor), /# NOT LIVE: Secret default\/db does not exist any more/);
  });

  it("lets a workspace add to the user's read-only contexts, and never take from them", async () => {
    const restart = () => editor.execute('syncsleuth.restart', { kind: 'Deployment', name: 'web', confirmed: true });
    const setInWorkspace = (globs) =>
      editor.evaluate(
        (vscode, value) => vscode.workspace.getConfiguration('syncsleuth').update('readOnlyContexts', value, false),
        globs,
      );
    await setInWorkspace(['h*']);
    await assert.rejects(restart(), /hub is read-only: it matches "h\*"/);
    await editor.configure('syncsleuth.readOnlyContexts', ['*ub']);
    await setInWorkspace([]);
    await assert.rejects(restart(), /hub is read-only: it matches "\*ub"/);
    assert.equal((await hub.get(web)).metadata.generation, 1);
  });

  it("shows a sign-in plugin's prompt, ends it on Cancel, and runs it again only when asked", async () => {
    const runs = scratchFile(hub, 'runs');
    const script = `echo $$ >>${runs}; echo 'Enter the code ABCD-1234' >&2; exec sleep 300`;
    const exec = {
      apiVersion: 'client.authentication.k8s.io/v1',
      interactiveMode: 'Never',
      command: 'sh',
      args: ['-c', script],
    };
    const pids = () => fs.readFileSync(runs, 'utf8').trim().split('\n');
    const cancel = async () => {
      await untilMatch(editor.notifications, /Signing in to sso: Enter the code ABCD-1234/);
      await editor.page.locator('.notification-list-item').getByRole('button', { name: 'Cancel' }).click();
      await until('the plugin to end', () => !fs.existsSync(`/proc/${pids().at(-1)}`));
      await untilMatch(() => outline(editor, 'Failures'), /Not connected to sso \| .*cancel/i);
    };
    writeKubeconfig(kubeconfig, { ...contexts, sso: { cluster: contexts.hub.cluster, user: { exec } } });
    await editor.execute('syncsleuth.disconnect', {});
    await editor.runCommand('SyncSleuth: Connect…');
    await editor.pick('sso');
    await cancel();

    await editor.reload();
    await untilMatch(() => outline(editor, 'Failures'), /Not connected to sso \| Signing in to sso runs sh/);
    assert.equal(pids().length, 1);
    await editor.row('Try again', 'Failures').click();
    await cancel();
    assert.equal(pids().length, 2);
  });

  it('takes no kubeconfig from an untrusted workspace', async () => {
    const folder = scratchFile(hub, 'workspace');
    fs.mkdirSync(path.join(folder, '.vscode'), { recursive: true });
    fs.writeFileSync(
      path.join(folder, '.vscode/settings.json'),
      JSON.stringify({ 'syncsleuth.kubeconfig': kubeconfig }),
    );
    await editor.close();
    editor = await startEditor({ folder, trusted: false });
    await assert.rejects(editor.execute('syncsleuth.connect', { context: 'hub' }), /No kubeconfig was found/);
  });
});
