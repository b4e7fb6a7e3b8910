import assert from 'node:assert/strict';
import { hash } from 'node:crypto';
import { faultyNetwork, isReady } from '../../cluster/shells/support.js';
import { IMAGE, MISSING_IMAGE, pod, statefulSet, targetOf } from '../../rig/fixtures/index.js';
import { needsNodes, sharedCluster, sharedEditor, startEditor, until } from '../../rig/index.js';

const NODE = { kind: 'Node', name: 'node-2' };

describe('shells in the editor', () => {
  let cluster, editor, namespace, db, bare, settings, isKilled;

  const run = (id, target, options) => editor.execute(`syncsleuth.${id}`, { context: 'test', ...target, ...options });
  const titles = () => editor.evaluate(({ window }) => window.terminals.map(({ name }) => name));
  const shellPods = () => cluster.list('Pod', { namespace, labelSelector: 'syncsleuth/node-shell' });
  const noShellPods = () => until('the pod to be deleted', async () => (await shellPods()).length === 0);
  const sees = (read, pattern) =>
    until(String(pattern), async () => {
      const text = String(await read());
      assert.match(text, pattern);
      return pattern.exec(text);
    });
  const shows = (pattern) => sees(editor.terminalText, pattern);
  const answers = (line, pattern) => editor.typeInTerminal(line).then(() => shows(pattern));
  const prompt = () => shows(/#$/);
  const shot = (name) => process.env.SHOTS && editor.screenshot(`${process.env.SHOTS}/${name}.png`);

  async function fromPalette(title, filter) {
    await editor.runCommand(`SyncSleuth: ${title}`);
    await sees(editor.picks, /^(?!SyncSleuth)\S/);
    await editor.answerInput(filter);
  }

  before(async function () {
    needsNodes(this);
    cluster = await sharedCluster();
    namespace = await cluster.newNamespace('shells');
    const readinessProbe = { exec: { command: ['sh', '-c', '[ $(hostname) != db-2 ]'] }, periodSeconds: 1 };
    const objects = await cluster.apply(
      statefulSet({ name: 'db', namespace, replicas: 3, node: 'node-2', container: { readinessProbe } }),
      pod({ name: 'bare', namespace, node: 'node-2', script: 'rm /bin/sh; exec sleep 9999' }),
    );
    [db, bare] = objects.map(targetOf);
    editor = await sharedEditor();
    await until('the pods', async () => (await cluster.list('Pod', { namespace })).filter(isReady).length === 3);
    await cluster.patch({ kind: 'Pod', namespace, name: 'db-1' }, { metadata: { labels: { role: 'leader' } } });
    settings = { 'nodeShell.image': IMAGE, 'debugShell.image': IMAGE, 'nodeShell.namespace': namespace };
    for (const [key, value] of Object.entries(settings)) await editor.configure(`syncsleuth.${key}`, value);
    await editor.execute('syncsleuth.connect', { context: 'test' });
  });

  afterEach(async function () {
    if (this.currentTest.state === 'failed') await shot('failed');
    if (!isKilled) await editor?.reset();
  });

  after(async () => {
    if (!editor) return;
    for (const key of Object.keys(settings)) await editor.configure(`syncsleuth.${key}`, undefined);
    await editor.execute('syncsleuth.disconnect', { context: 'test' });
    await cluster.delete({ kind: 'Namespace', name: namespace });
  });

  it('gives a terminal that interrupts, takes a paste and shows the exit code', async () => {
    await run('openShell', db);
    await shows(/^Container main of Pod \S+db-0 in test\.\n[^<]*#$/);
    assert.deepEqual(await titles(), ['db-0 (test)']);

    await answers("sh -c 'echo sleep$((1+1)); exec sleep 999'", /sleep2/);
    await editor.page.keyboard.press('Control+C');
    await prompt();
    await answers('echo code $?', /code 130/);

    const paste = 'żółć 日本語 🐳 0123456789\r'.repeat(10_000);
    await answers(`stty raw -echo; echo go$?; head -c ${Buffer.byteLength(paste)} | md5sum; stty sane`, /go0/);
    await editor.page.locator('.terminal-wrapper.active .xterm-helper-textarea').evaluate((input, text) => {
      const clipboardData = new globalThis.DataTransfer();
      clipboardData.setData('text/plain', text);
      input.dispatchEvent(new globalThis.ClipboardEvent('paste', { clipboardData }));
    }, paste);
    await shows(new RegExp(`${hash('md5', paste)}[^]*#$`));

    // Far more than may be sent ahead of what the terminal has drawn. Its answers must not reach the shell.
    await answers('seq 150000; echo end$?', /\n150000\nend0\n\/ #$/);

    await answers('exit 7', /The shell ended with exit code 7\. Press Enter to close\./);
    await shot('exit');
    await editor.typeInTerminal('');
    await until('the terminal to close', async () => (await titles()).length === 0);
  });

  it('offers a debug container where the image has no shell', async () => {
    await assert.rejects(run('openShell', bare), /has no shell.*Open Debug Shell/);
    assert.deepEqual(await titles(), []);
    await fromPalette('Open Shell', `bare ${namespace}`);
    await sees(editor.notifications, /has no shell/);
    await shot('offer');
    await editor.page.getByRole('button', { name: 'Open Debug Shell' }).click();
    assert.equal((await editor.dialog()).message, `Debug Pod ${namespace}/bare in test?`);
    await editor.answerDialog('Debug');
    await prompt();
    await answers('ps', /sleep 9999/);
    await shot('debug');
    await editor.typeInTerminal('exit');
    await until('the terminal to close', async () => (await titles()).length === 0);
  });

  it('opens a root shell on a tainted node that resizes, and deletes its pod on closing', async () => {
    const node = { kind: 'Node', name: 'node-1' };
    const taints = ['NoSchedule', 'NoExecute'].map((effect) => ({ key: 'repair', effect }));
    await cluster.patch(node, { spec: { unschedulable: true, taints } });
    try {
      await editor.configure('syncsleuth.nodeShell.namespace', 'nowhere');
      await editor.openView('SyncSleuth');
      await editor.chooseFromMenu('node-1', 'Open Node Shell', 'Nodes');
      await sees(editor.notifications, /namespaces "nowhere" not found/);
      await editor.page.getByRole('button', { name: 'Choose Namespace…' }).click();
      await sees(editor.picks, /default/);
      await editor.answerInput(namespace);
      const { message, detail } = await editor.dialog();
      assert.equal(message, 'Open Shell on Node node-1 in test?');
      assert.match(detail, new RegExp(`privileged pod of ${IMAGE} in namespace ${namespace}`));
      assert.deepEqual(await shellPods(), []);
      await shot('confirm');
      await editor.answerDialog('Open Shell');
      await prompt();
      assert.deepEqual(await titles(), ['node node-1 (test)']);
      const [, rows] = await answers('echo $(id -u) $(hostname) $(stty size)', /^0 node-1 (\d+) \d\d+$/m);
      await shot('node');
      await editor.execute('workbench.action.toggleMaximizedPanel');
      await answers(`until [ $(stty size | cut -d' ' -f1) -gt ${rows} ]; do sleep .1; done; echo grew$?`, /grew0/);
      await editor.execute('workbench.action.toggleMaximizedPanel');
      await editor.execute('workbench.action.terminal.kill');
      await noShellPods();
    } finally {
      await editor.configure('syncsleuth.nodeShell.namespace', namespace);
      await cluster.patch(node, { spec: { unschedulable: null, taints: null } });
    }
  });

  it('rejects with the real reason, and refuses a read-only context', async () => {
    await editor.configure('syncsleuth.nodeShell.image', MISSING_IMAGE);
    await assert.rejects(run('openNodeShell', NODE, { confirmed: true }), /connection refused.*nodeShell\.image/);
    await editor.configure('syncsleuth.nodeShell.image', IMAGE);
    assert.deepEqual(await shellPods(), []);

    await editor.configure('syncsleuth.readOnlyContexts', ['te*']);
    try {
      for (const id of ['openShell', 'openDebugShell', 'openNodeShell', 'runOnPods'])
        await assert.rejects(run(id, db, { command: ['ls'], confirmed: true }), /test is read-only/);
    } finally {
      await editor.configure('syncsleuth.readOnlyContexts', undefined);
    }
  });

  it('runs a command on pods for a caller', async () => {
    const notLeader = { kind: 'Pod', namespace, name: 'db-0' };
    assert.deepEqual(await run('runOnPods', notLeader, { command: ['hostname'], pods: { label: 'role=leader' } }), {
      results: [{ pod: 'db-1', exitCode: 0, output: 'db-1\n' }],
      skipped: ['db-0', 'db-2'].map((name) => ({ pod: name, reason: 'does not match role=leader' })),
    });
    await assert.rejects(run('runOnPods', db, { command: 'ls' }), /"command" must be a list of words/);
  });

  it('asks for the command and the pods, and shows a document', async () => {
    await fromPalette('Run on Pods…', `db statefulset ${namespace}`);
    await editor.page.locator('.quick-input-title', { hasText: 'Run on Pods' }).waitFor();
    await editor.answerInput('echo I am $(hostname); [ $(hostname) = db-0 ]');
    await sees(editor.picks, /^Any healthy pod,All healthy pods,role=leader,Pods with a label…,Ordinal 0,/);
    await shot('pods');
    await editor.pick('All healthy pods');
    assert.match((await editor.dialog()).detail, /runs on 2 pods: db-0, db-1/);
    await editor.answerDialog('Run');
    const report = /✗ db-1 {2}exit code 1\n +I am db-1\n\n✓ db-0 {2}exit code 0\n[^]*db-2 {2}running but not ready/;
    await sees(editor.editorText, report);
    await shot('report');
  });

  describe('in an editor that is cut off or killed', () => {
    let network, shared;

    before(async () => {
      network = await faultyNetwork(cluster);
      const named = Object.entries(settings).map(([key, value]) => [`syncsleuth.${key}`, value]);
      shared = editor;
      editor = await startEditor({
        kubeconfig: network.kubeconfig,
        settings: Object.fromEntries(named),
        theme: 'light',
      });
      await editor.execute('syncsleuth.connect', { context: 'test' });
    });

    after(async () => {
      const own = editor;
      editor = shared;
      network.close();
      if (own === shared) return;
      // The rig reports the kill as a crash, and must have nothing else to report.
      await (isKilled ? assert.rejects(own.close(), { message: /^Faults.*\n.*SIGKILL.*$/ }) : own.close());
    });

    it("opens on a pod's node, says that the connection is lost, and deletes the pod", async () => {
      await run('openNodeShell', { kind: 'Pod', namespace, name: 'db-0' }, { confirmed: true });
      await prompt();
      await answers('hostname', /^node-2$/m);
      network.cut();
      await shows(/The connection to test was lost/);
      await shot('lost');
      await noShellPods();
    });

    it('deletes the pod at the next connection, even in a namespace that is not watched', async () => {
      await editor.configure('syncsleuth.namespaces', ['default']);
      await run('openNodeShell', NODE, { confirmed: true });
      await prompt();
      isKilled = process.kill(await editor.evaluate(() => process.pid), 'SIGKILL');
      // The editor restarts its extension host, which may sweep the pod as soon as that has ended.
      await until('the pod to end by itself', async () =>
        (await shellPods()).every(({ status }) => status.phase === 'Succeeded'),
      );
      await editor.page.reload();
      await until('a new extension host', () =>
        editor.execute('syncsleuth.connect', { context: 'test' }).then(() => true),
      );
      await noShellPods();
    });
  });
});
