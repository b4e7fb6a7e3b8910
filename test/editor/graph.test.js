import assert from 'node:assert/strict';
import * as fixtures from '../rig/fixtures/index.js';
import { needsNodes, sharedCluster, sharedEditor, until } from '../rig/index.js';
import { activeDocument, untilMatch } from '../support/workbench.js';

const { hiddenPod, kustomization, kustomizationStatus, sourceStatus, targetOf, uniqueName } = fixtures;
const MARKUP = '<img src=x onerror="document.title=1"><b>bold</b>';

describe('Show Graph', () => {
  const name = uniqueName('graph');
  let cluster, editor, scene, badPod, dependant, wasConnected;

  const page = () => editor.webview();
  const head = (label) => page().locator(`.head[aria-label^="${label}"]`);
  const heading = () => page().locator('h1').innerText();
  const spoken = () =>
    page()
      .locator('.head')
      .evaluateAll((heads) => heads.map((it) => it.ariaLabel));
  const focused = () =>
    page()
      .locator(':focus')
      .evaluate((it) => it.ariaLabel ?? it.textContent);
  const boxes = () =>
    page()
      .locator('.card')
      .evaluateAll((cards) => cards.map((it) => it.getBoundingClientRect().toJSON()));

  async function show(object) {
    await editor.execute('syncsleuth.showGraph', { context: 'test', ...targetOf(object) });
    await untilMatch(heading, new RegExp(`/${object.metadata.name}test`));
  }

  before(async function () {
    needsNodes(this);
    [cluster, editor] = await Promise.all([sharedCluster(), sharedEditor()]);
    await editor.reset();
    wasConnected = (await editor.execute('syncsleuth.findings')).contexts.some((it) => it.name === 'test');
    await editor.execute('syncsleuth.connect', { context: 'test' });
    scene = await hiddenPod(cluster, { name, replicas: 2 });
    const message = `dependency '${scene.fluxNamespace}/${name}' is not ready`;
    dependant = kustomization({
      name: 'storefront',
      namespace: scene.fluxNamespace,
      source: scene.source,
      spec: { dependsOn: [{ name }] },
      status: kustomizationStatus({ ready: false, reason: 'DependencyNotReady', message }),
    });
  });

  after(async () => {
    if (!scene) return;
    await editor.reset();
    await editor.execute('workbench.view.explorer');
    if (!wasConnected) await editor.execute('syncsleuth.disconnect', { context: 'test' });
    for (const namespace of [scene.namespace, scene.fluxNamespace])
      await cluster.delete({ kind: 'Namespace', name: namespace });
  });

  it('stays where it is while a status changes', async () => {
    await show(scene.kustomization);
    await head('2 healthy pods').waitFor();
    const corners = async () => (await boxes()).map(({ x, y }) => [x, y]);
    const before = await corners();
    await cluster.setStatus(scene.source, sourceStatus({ revision: 'steady@sha1:abc' }));
    await untilMatch(spoken, /steady@/);
    assert.deepEqual(await corners(), before);
  });

  it('follows a rollout as it fails, and names the cause on its card', async () => {
    assert.equal(await page().locator('.cause').count(), 0);

    badPod = await scene.pushBadImage();
    await untilMatch(spoken, /^web, failing, Deployment .*root cause: .*shop:2\.1/m);
    await untilMatch(spoken, new RegExp(`^${badPod.metadata.name}, failing, .*new revision`, 'm'));
    await untilMatch(spoken, /^2 healthy pods, .*old revision/m);
    assert.equal(await page().locator('.edge.error').count(), 2);
  });

  it('leads through a dependency to the cause, with no card on top of another', async () => {
    await cluster.apply(dependant);
    await show(dependant);
    await page().locator('.edge.error.dependency').waitFor({ state: 'attached' });
    await page().locator('.cause').waitFor();
    const all = await boxes();
    const overlap = (a, b) => a !== b && a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
    assert.ok(!all.some((a) => all.some((b) => overlap(a, b))));
  });

  it('opens a fold on a click', async () => {
    await editor.execute('notifications.clearAll');
    await head('2 healthy pods').click();
    await page().locator('.item').first().waitFor();
    const names = await page().locator('.item').allTextContents();
    assert.deepEqual(names, scene.oldPods.map(({ metadata }) => metadata.name).sort());
  });

  it('works by keyboard alone, and keeps the focus through a redraw', async () => {
    const press = async (key, pattern) => {
      await editor.page.keyboard.press(key);
      await untilMatch(focused, pattern);
    };
    await press('Space', /^2 healthy pods/);
    await page().locator('.item').first().waitFor({ state: 'detached' });
    await press('n', /^Root cause/);
    await press('ArrowUp', /^web, failing/);
    await press('Enter', /^Explain$/);
    await press('ArrowDown', /^Open Events$/);
    await press('Escape', /^web, failing/);
  });

  it("offers a row's commands, and runs them on the card's object", async () => {
    await head(badPod.metadata.name).click({ button: 'right' });
    const item = (title) => page().getByRole('menuitem', { name: title });
    await item('Delete Pod').waitFor();
    assert.equal(await item('Reconcile').count(), 0);
    await item('Open YAML').click();
    await untilMatch(() => activeDocument(editor), new RegExp(`^  name: ${badPod.metadata.name}$`, 'm'));
  });

  it('explains a root cause on a click', async () => {
    await show(dependant);
    await page().locator('.cause').click();
    const tabs = () =>
      editor.evaluate(({ window }) => window.tabGroups.all.flatMap(({ tabs }) => tabs.map((tab) => tab.label)));
    await untilMatch(tabs, /^Explain web \(test\)$/m);
    await editor.reset();
  });

  it("opens from a row's menu", async () => {
    await editor.openView('SyncSleuth');
    await editor.chooseFromMenu(name, 'Show Graph', 'GitOps');
    await untilMatch(heading, new RegExp(`/${name}test`));
  });

  it("shows the context from the view's menu, whichever row has the focus", async () => {
    const title = editor.page.locator('.pane-header', { hasText: 'GitOps' });
    await title.hover();
    await title.getByLabel('More Actions').click();
    await editor.page.locator('.monaco-menu').getByText('Show Graph of Context').hover();
    await editor.page.keyboard.press('Enter');
    await untilMatch(heading, /^testlive$/);
  });

  it('shows text from the cluster as text, on a page that may run and load nothing else', async () => {
    await cluster.setStatus(dependant, kustomizationStatus({ revision: MARKUP }));
    await show(dependant);
    await page().getByText(MARKUP).waitFor();
    assert.equal(await page().locator('img, b').count(), 0);
    const policy = await page().locator('meta[http-equiv=Content-Security-Policy]').getAttribute('content');
    assert.match(policy, /^default-src 'none';.* script-src 'nonce-\w+'$/);
  });

  it('offers the whole context first in the palette', async () => {
    await editor.runCommand('SyncSleuth: Show Graph');
    await until('the picker', async () => (await editor.picks())[0] === 'test');
    await editor.pick('test');
    await untilMatch(heading, /^testlive$/);
    await head(`${name}, failing`).waitFor();
  });

  it('rejects a target that does not exist', async () => {
    const target = { context: 'test', ...targetOf(dependant), name: 'nothing' };
    await assert.rejects(editor.execute('syncsleuth.showGraph', target), /nothing does not exist in test/);
    await assert.rejects(editor.execute('syncsleuth.showGraph', { context: 'other' }), /other is not connected/);
  });

  it('shows nothing of a context that has been disconnected', async () => {
    await editor.execute('syncsleuth.disconnect', { context: 'test' });
    await page().getByText('test is not connected.').waitFor();
    assert.deepEqual(await spoken(), []);
    await editor.execute('syncsleuth.connect', { context: 'test' });
    await head(`${name}, failing`).waitFor();
  });
});
