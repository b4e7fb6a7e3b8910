// The sidebar on a cluster of its own, as a new user meets it. Each test goes on from the one before.
import assert from 'node:assert/strict';
import {
  deployment,
  hiddenPod,
  kustomization,
  kustomizationStatus,
  namespace,
  service,
  targetOf,
} from '../rig/fixtures/index.js';
import { needsNodes, startCluster, startEditor, until } from '../rig/index.js';
import { activeDocument, outline, untilMatch } from '../support/workbench.js';

describe('the sidebar', () => {
  let cluster, editor, story, failingPod;
  const gitOps = () => outline(editor, 'GitOps');
  const document = () => activeDocument(editor);

  before(async function () {
    needsNodes(this);
    cluster = await startCluster({ nodes: 2 });
    await cluster.apply(namespace('flux-system'), namespace('shop'));
    [story, editor] = await Promise.all([
      hiddenPod(cluster, { fluxNamespace: 'flux-system', namespace: 'shop' }),
      startEditor({ kubeconfig: cluster.kubeconfig, viewport: { width: 1400, height: 1300 } }),
    ]);
  });

  afterEach(() => editor?.reset());

  after(async () => {
    await editor?.close();
    await cluster?.stop();
  });

  it('connects only once it is opened', async () => {
    assert.deepEqual((await editor.execute('syncsleuth.findings')).contexts, []);
    await editor.openView('SyncSleuth');
    await untilMatch(gitOps, /^apps \| Kustomization · flux-system · main@\w{7}\nSources \| 1$/);
    await untilMatch(() => outline(editor, 'Nodes'), /^node-1 \| Ready · v1\.\S+\nnode-2 \| Ready/);
    await untilMatch(() => outline(editor, 'Failures'), /^No failures in test/);
    await untilMatch(editor.statusBar, /test: no failures/);
  });

  describe('the hidden pod', () => {
    it('opens the way to the failing pod by itself, without taking the focus', async () => {
      await editor.execute('workbench.action.files.newUntitledFile');
      failingPod = await story.pushBadImage();
      const [old] = story.oldPods;
      const expected = [
        'apps \\| Kustomization · flux-system · progressing .*',
        '  web \\| Deployment · shop · 1/1 ready, rollout failing',
        `    ${failingPod.metadata.name} \\| (ErrImagePull|ImagePullBackOff) · 0/1 · new revision`,
        `    ${old.metadata.name} \\| Running · 1/1 · old revision`,
        '  1 other object',
      ];
      await untilMatch(gitOps, new RegExp(`^${expected.join('\n')}`));
      assert.equal(await editor.page.locator('.part.editor:focus-within').count(), 1);

      for (const label of ['apps', 'web'])
        assert.match(await editor.row(label, 'GitOps').getAttribute('aria-label'), /, failing,/);
      await untilMatch(editor.statusBar, /test: 1 failure$/m);
      await untilMatch(
        () => outline(editor, 'Failures'),
        /^.*127\.0\.0\.1:1.* \| Deployment shop\/web · holds up Kustomization apps$/,
      );
      await untilMatch(editor.notifications, /Deployment shop\/web in test/);
    });

    it("shows the kubelet's whole pull error on a click", async () => {
      await editor.row(failingPod.metadata.name, 'GitOps').click();
      const events = await cluster.list('Event', { namespace: 'shop' });
      const { message } = events.find((event) => event.message.startsWith('Failed to pull'));
      await until('the pull error', async () => (await document()).includes(message));
    });

    it('shows the whole pod as YAML that stays current', async () => {
      await editor.chooseFromMenu(failingPod.metadata.name, 'Open YAML', 'GitOps');
      const text = await untilMatch(document, /^# Context test: live\napiVersion: v1\nkind: Pod\n/);
      assert.match(text, /terminationMessagePath: [^]*qosClass: /);
      assert.doesNotMatch(text, /managedFields/);
      await cluster.patch(failingPod, { metadata: { annotations: { note: 'added later' } } });
      await untilMatch(document, /note: added later/);
    });

    it("shows a workload's own YAML on a click, and one timeline for the GitOps object", async () => {
      await editor.row('web', 'GitOps').locator('.label-name').click();
      assert.doesNotMatch(await untilMatch(document, /^kind: Deployment$/m), /^kind: Pod$/m);
      await editor.chooseFromMenu('apps', 'Open Events', 'GitOps');
      const text = await untilMatch(document, /Warning {2}Failed {2}Pod shop\/web-/);
      assert.match(text, /ScalingReplicaSet {2}Deployment shop\/web/);
    });

    it('keeps the focus in the tree on a click, and reuses one preview tab', async () => {
      const tabs = ({ window }) =>
        window.tabGroups.activeTabGroup.tabs.map(({ label, isPreview }) => [label, isPreview]);
      for (const label of ['web', 'apps']) {
        await editor.row(label, 'GitOps').locator('.label-name').click();
        await untilMatch(document, new RegExp(`^  name: ${label}$`, 'm'));
        assert.deepEqual(await editor.evaluate(tabs), [[`${label} (test).yaml`, true]]);
        assert.equal(await editor.page.locator('.part.sidebar:focus-within').count(), 1);
      }
    });

    it('explains the cause, and copies it as Markdown', async () => {
      await editor.row(/127\.0\.0\.1:1/, 'Failures').click();
      const page = editor.webview();
      await untilMatch(
        () => page.locator('.chain').innerText(),
        /Kustomization flux-system\/apps[^]*Deployment shop\/web/,
      );
      await untilMatch(() => page.locator('main').innerText(), /Evidence[^]*connection refused[^]*Next steps/);
      await page.getByRole('button', { name: 'Copy as Markdown' }).click();
      await untilMatch(
        () => editor.evaluate((vscode) => vscode.env.clipboard.readText()),
        /^## [^]*Chain:.* Kustomization flux-system\/apps → Deployment shop\/web/,
      );
      await page.getByRole('button', { name: 'Events', exact: true }).click();
      await untilMatch(document, /# Events of Deployment shop\/web/);
    });

    it('offers what fails first in the palette', async () => {
      await editor.runCommand('SyncSleuth: Open Events');
      await untilMatch(editor.picks, /^web\napps\n/);
      await editor.answerInput(`pod ${failingPod.metadata.name}`);
      await untilMatch(document, new RegExp(`# Events of Pod shop/${failingPod.metadata.name}`));
    });

    it('keeps a muted cause out of the count across a reload, and reconnects without a pop-up', async () => {
      await editor.chooseFromMenu(/127\.0\.0\.1:1/, 'Mute', 'Failures');
      await untilMatch(editor.statusBar, /test: no failures, 1 muted/);
      await editor.reload();
      await untilMatch(() => outline(editor, 'Failures'), /muted · Deployment shop\/web/);
      await untilMatch(editor.statusBar, /test: no failures, 1 muted/);
      assert.deepEqual(await editor.notifications(), []);
    });

    it('shows the recovery, and leaves collapsed what the user collapsed when it fails again', async () => {
      await untilMatch(gitOps, /new revision/);
      await editor.row('apps', 'GitOps').locator('.monaco-tl-twistie').click();
      await cluster.kubectl('rollout', 'undo', 'deployment/web', '--namespace', 'shop');
      await untilMatch(editor.statusBar, /Recovered: /);
      await story.pushBadImage();
      await untilMatch(editor.statusBar, /test: 1 failure$/m);
      await until('the row to fail', async () =>
        /, failing,/.test(await editor.row('apps', 'GitOps').getAttribute('aria-label')),
      );
      assert.match(await gitOps(), /^apps \| .*\nSources/);
      await cluster.delete(story.deployment);
      await cluster.delete(story.kustomization);
    });

    it('folds 100 replicas but for the failing ones, and shows all on request', async () => {
      // No scheduler takes these pods, so their status is ours to write.
      const many = deployment({ name: 'many', namespace: 'shop', replicas: 100, podSpec: { schedulerName: 'none' } });
      const applier = kustomization({
        name: 'big',
        namespace: 'flux-system',
        source: story.source,
        status: kustomizationStatus({ objects: [many] }),
      });
      await cluster.apply(many, applier);
      const list = () => cluster.list('Pod', { namespace: 'shop', labelSelector: 'app=many' });
      await until('100 pods', async () => (await list()).length === 100);
      const statusOf = (ready) => ({
        phase: ready ? 'Running' : 'Pending',
        conditions: [{ type: 'Ready', status: ready ? 'True' : 'False' }],
        containerStatuses: [
          {
            name: 'main',
            ready,
            restartCount: 0,
            image: 'x',
            imageID: '',
            state: ready ? { running: {} } : { waiting: { reason: 'InvalidImageName' } },
          },
        ],
      });
      await Promise.all((await list()).map((pod, index) => cluster.setStatus(pod, statusOf(index >= 12))));

      await untilMatch(
        gitOps,
        /many \| Deployment · shop · 88\/100 ready\n( {4}many-\S+ \| InvalidImageName · 0\/1\n){10} {4}2 more InvalidImageName pods \| \n {4}88 healthy pods/,
      );
      await editor.expand('88 healthy pods', 'GitOps');
      await until('all healthy pods', async () =>
        (await editor.rows('GitOps')).some(({ level, siblings }) => level === 4 && siblings === 88),
      );
      await cluster.delete(applier);
      await cluster.delete(many);
    });
  });

  describe('the ambiguous pod', () => {
    it('takes YAML and events to the replacement of a pod on a dead node', async () => {
      const tolerations = [
        { key: 'node.kubernetes.io/unreachable', effect: 'NoExecute', operator: 'Exists', tolerationSeconds: 0 },
      ];
      const api = { name: 'api', namespace: 'shop' };
      const objects = await cluster.apply(deployment({ ...api, podSpec: { tolerations } }), service(api));
      const pods = () => cluster.list('Pod', { namespace: 'shop', labelSelector: 'app=api' });
      const isRunning = (pod) => pod.status.containerStatuses?.[0].ready;
      const dying = await until('the first pod', async () => (await pods()).find(isRunning));
      await cluster.freeze(dying.spec.nodeName);
      const replacement = await until('its replacement', async () =>
        (await pods()).find((pod) => isRunning(pod) && pod.metadata.uid !== dying.metadata.uid),
      );
      await untilMatch(gitOps, new RegExp(`${dying.metadata.name} \\| Terminating, node not ready · 1/1`));
      await untilMatch(gitOps, new RegExp(`${replacement.metadata.name} \\| Running · 1/1`));
      await untilMatch(
        () => outline(editor, 'Nodes'),
        new RegExp(`^${dying.spec.nodeName} \\| NotReady · .*unreachable`),
      );

      for (const target of objects.map(targetOf)) {
        await editor.execute('syncsleuth.openYaml', target);
        const yaml = await untilMatch(
          document,
          new RegExp(`kind: Pod\n[^]*name: ${replacement.metadata.name}\n[^]*---\n[^]*kind: ${target.kind}\n`),
        );
        assert.ok(!yaml.includes(dying.metadata.name));
        await editor.execute('syncsleuth.openEvents', target);
        await untilMatch(document, new RegExp(`The pod to look at: ${replacement.metadata.name} \\(ready\\)`));
      }
      await cluster.thaw(dying.spec.nodeName);
    });
  });

  describe('the dropped watch', () => {
    it('says since when it is stale, everywhere, and catches up with what it missed', async () => {
      await editor.execute('syncsleuth.openYaml', { kind: 'Node', name: 'node-1' });
      await cluster.stopApiServer();
      await untilMatch(editor.statusBar, /test: stale since \d\d:\d\d:\d\d/);
      await untilMatch(
        () => editor.page.locator('.part.sidebar').innerText(),
        /Data is stale since \d\d:\d\d:\d\d\. \S/,
      );
      await untilMatch(() => outline(editor, 'Nodes'), /node-1 \| stale, was /);
      await untilMatch(document, /^# Context test: NOT LIVE, stale since/);
      assert.equal((await editor.execute('syncsleuth.findings')).contexts[0].state, 'stale');

      await cluster.startApiServer();
      await cluster.patch({ kind: 'Node', name: 'node-1' }, { spec: { unschedulable: true } });
      await editor.execute('syncsleuth.refresh');
      await untilMatch(() => outline(editor, 'Nodes'), /node-1 \| (Not)?Ready, cordoned/);
      await untilMatch(document, /^# Context test: live\napiVersion[^]*unschedulable: true/);
    });
  });
});
