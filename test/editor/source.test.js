import assert from 'node:assert/strict';
import { join } from 'node:path';
import {
  deployment,
  gitRepository,
  gitRevision,
  IMAGE,
  kustomization,
  kustomizationStatus,
  merge,
  sourceStatus,
  targetOf,
} from '../rig/fixtures/index.js';
import { needsNodes, sharedCluster, startEditor, until } from '../rig/index.js';
import { kustomize, repository, URL } from '../unit/repo/support.js';

const OVERLAY = 'apps/production/kustomization.yaml';
const BASE = 'apps/base/web.yaml';
const [IMAGE_NAME, GOOD_TAG] = IMAGE.split(':');

// One story, in order: a bad tag is pushed, found, restored, and followed until it is live.
describe('the source of a failure', () => {
  let cluster, editor, repo, namespace, source, root, apps, web, good;

  const overlay = (newTag) => ({
    namespace,
    resources: ['../base'],
    images: [{ name: 'shop', newName: IMAGE_NAME, newTag }],
  });
  const screenshot = (name) =>
    process.env.SYNCSLEUTH_SCREENSHOTS && editor.screenshot(join(process.env.SYNCSLEUTH_SCREENSHOTS, `${name}.png`));
  const notified = (pattern) =>
    until(`a notification like ${pattern}`, async () =>
      (await editor.notifications()).find((text) => pattern.test(text)),
    );
  const open = (name) =>
    editor.evaluate(
      async ({ window, Uri }, path) => void (await window.showTextDocument(Uri.file(path))),
      repo.path(name),
    );
  const lenses = async () =>
    (await editor.page.locator('.codelens-decoration').allInnerTexts()).join().replace(/\s+/g, ' ');
  const problems = async () => {
    const all = await editor.evaluate(({ languages }) =>
      languages.getDiagnostics().flatMap(([{ fsPath }, diagnostics]) =>
        diagnostics.map(({ message, range, relatedInformation = [] }) => {
          const related = relatedInformation.map(({ location, message }) => [location.uri.fsPath, message]);
          return { path: fsPath, line: range.start.line, message, related };
        }),
      ),
    );
    return all.filter(({ message }) => message.includes(namespace));
  };
  const selection = () =>
    editor.evaluate(
      ({
        window: {
          activeTextEditor: { document, selection },
        },
      }) => [document.uri.fsPath, document.getText(selection)],
    );

  const fetch = (commit) => cluster.setStatus(source, sourceStatus({ revision: gitRevision(commit) }));
  /** Does what kustomize-controller would. */
  async function reconcile(commit) {
    const objects = await kustomize(repo.path('apps/production'));
    await fetch(commit);
    await cluster.apply(objects);
    await cluster.setStatus(apps, kustomizationStatus({ revision: gitRevision(commit), objects }));
  }

  before(async function () {
    needsNodes(this);
    cluster = await sharedCluster();
    namespace = await cluster.newNamespace('source');
    source = gitRepository({ name: 'fleet', namespace, url: URL });
    root = kustomization({ name: 'root', namespace, source, path: './clusters/production' });
    apps = kustomization({ name: 'apps', namespace, source, path: './apps/production' });
    web = { group: 'apps', kind: 'Deployment', namespace, name: 'web' };
    const base = deployment({ name: 'web', image: 'shop', replicas: 1, container: { imagePullPolicy: 'Never' } });
    delete base.metadata.namespace;
    repo = repository({
      'clusters/production/apps.yaml': [root, apps],
      [BASE]: base,
      'apps/base/kustomization.yaml': { resources: ['web.yaml'] },
      'apps/staging/kustomization.yaml': overlay('2.1'),
      [OVERLAY]: overlay(GOOD_TAG),
    });
    good = repo.commit('Deploy the shop');
    repo.markPushed();

    await cluster.apply(
      source,
      apps,
      merge(root, { status: kustomizationStatus({ revision: gitRevision(good), objects: [root, apps] }) }),
    );
    await reconcile(good);
    editor = await startEditor({
      kubeconfig: cluster.kubeconfig,
      folder: repo.root,
      settings: { 'syncsleuth.notifications': false, 'files.autoSave': 'off' },
    });
    await editor.execute('syncsleuth.connect', { context: 'test' });
    await until('web to be available', async () => (await cluster.get(web)).status.availableReplicas === 1);
  });
  afterEach(() => editor?.execute('notifications.clearAll'));
  after(async () => {
    await editor?.close();
    if (namespace) await cluster.delete({ kind: 'Namespace', name: namespace });
  });

  it('opens the declaration of a healthy object, under a CodeLens with its health', async () => {
    await editor.execute('syncsleuth.goToSource', web);
    assert.deepEqual(await selection(), [repo.path(BASE), 'web']);
    await until('the CodeLens', async () => /1\/1 ready · test \| Explain \| Logs \| Reveal/.test(await lenses()));
  });

  it("puts a bad tag on the production overlay's line, with its chain", async () => {
    const bad = repo.commit('Release 2.1', { [OVERLAY]: overlay('2.1') });
    repo.markPushed();
    await reconcile(bad);
    const problem = await until('a problem on the tag', async () =>
      (await problems()).find(({ path }) => path === repo.path(OVERLAY)),
    );
    assert.equal(repo.show(problem), `${OVERLAY}: newTag: "2.1"`);
    const declarations = [
      repo.path('clusters/production/apps.yaml'),
      repo.path('clusters/production/apps.yaml'),
      repo.path(BASE),
    ];
    assert.deepEqual(
      problem.related.slice(0, 3).map(([path]) => path),
      declarations,
    );
    await until('the CodeLens to follow', async () => /rollout failing/.test(await lenses()));
    await screenshot('lens');

    await editor.execute('syncsleuth.goToSource', web);
    assert.deepEqual(await selection(), [repo.path(OVERLAY), '"2.1"']);
    const [trace] = await editor.execute('syncsleuth.traceChange', web);
    assert.deepEqual([trace.stage, trace.hasFailed], ['rollingOut', true]);
  });

  it('shows the commit in Explain, with its diff one click away', async () => {
    await editor.execute('syncsleuth.explain', web);
    const commit = (await editor.webview()).locator('li', { hasText: 'Release 2.1' });
    await commit.waitFor();
    await screenshot('explain');
    await commit.locator('a, button').first().click();
    const versions = await until('the diff', () =>
      editor.evaluate(async ({ window, workspace }) => {
        const { original, modified } = window.tabGroups.activeTabGroup.activeTab.input;
        if (!original) return undefined;
        return Promise.all([original, modified].map(async (uri) => (await workspace.openTextDocument(uri)).getText()));
      }),
    );
    assert.deepEqual(
      versions.map((text) => /newTag: "(.*)"/.exec(text)[1]),
      [GOOD_TAG, '2.1'],
    );
    await editor.reset();
    await open(OVERLAY);
  });

  it('moves the problem as the file is edited', async () => {
    const [{ line }] = await problems();
    await editor.evaluate(({ window, Position }) =>
      window.activeTextEditor.edit((edit) => edit.insert(new Position(0, 0), '# Production\n')),
    );
    await until('the problem to move', async () => (await problems())[0].line === line + 1);
    await editor.execute('workbench.actions.view.problems');
    await editor.page.getByText('is the cause').waitFor();
    await screenshot('problems');
  });

  it('restores the image that still runs', async () => {
    await editor.execute('syncsleuth.goToSource', web);
    await editor.execute('editor.action.quickFix');
    await editor.page.getByText(`Restore ${IMAGE}, which still runs`).waitFor();
    await screenshot('quick-fix');
    await editor.page.keyboard.press('Enter');
    await until('the problem to say so', async () =>
      /now says .*:1, which is not live/.test((await problems())[0].message),
    );
    assert.match(await editor.evaluate(({ window }) => window.activeTextEditor.document.getText()), /newTag: "1"\n/);
  });

  it('follows the open file through each stage until it is live, and clears the problem', async () => {
    await editor.execute('syncsleuth.traceChange');
    await notified(/Not saved: kustomization.yaml/);
    await editor.page.getByRole('button', { name: 'Follow', exact: true }).click();
    await editor.execute('workbench.action.files.saveAll');
    const next = async (pattern) => {
      await editor.execute('git.refresh');
      await notified(pattern);
    };
    await next(/Not committed/);
    good = repo.commit('Go back to 1');
    await next(/not pushed/);
    repo.markPushed();
    await next(/Not fetched/);
    await fetch(good);
    await notified(/Fetched, but not applied/);
    await screenshot('trace');
    await reconcile(good);
    await notified(new RegExp(`Live: Kustomization .*/apps in test is at main@${good.slice(0, 7)}`));
    await until('the problem to clear', async () => (await problems()).length === 0);
  });

  it('says that a new file is in no kustomization', async () => {
    repo.commit('Add a worker', { 'apps/base/worker.yaml': deployment({ name: 'worker' }) });
    repo.markPushed();
    await open('apps/base/worker.yaml');
    await editor.execute('syncsleuth.traceChange');
    await notified(/No kustomization .* includes worker.yaml/);
  });

  it('puts a build error on its entry', async () => {
    const revision = gitRevision(
      repo.commit('List the worker', { 'apps/base/kustomization.yaml': { resources: ['web.yaml', 'wroker.yaml'] } }),
    );
    const { stderr } = await kustomize(repo.path('apps/production')).catch((error) => error);
    const message = `kustomize build failed: ${stderr.replaceAll(repo.root, '/tmp/kustomization-123')}`;
    await cluster.setStatus(
      apps,
      kustomizationStatus({
        ready: false,
        reason: 'BuildFailed',
        message,
        revision,
        appliedRevision: gitRevision(good),
      }),
    );
    await until(
      'a problem on the entry',
      async () => (await problems()).map(repo.show).join() === 'apps/base/kustomization.yaml: - wroker.yaml',
    );
  });

  it('offers each place where several fit', async () => {
    const loose = deployment({ name: `loose-${namespace}`, namespace, replicas: 0 });
    repo.write({ 'drafts/a.yaml': loose, 'drafts/b.yaml': loose });
    await cluster.apply(loose);
    const isAmbiguous = ({ message }) => /Several lines fit .*: drafts\/a.yaml:\d+, drafts\/b.yaml/.test(message);
    await until('both files', () =>
      editor.execute('syncsleuth.goToSource', targetOf(loose)).then(() => false, isAmbiguous),
    );

    const done = editor.execute('syncsleuth.goToSource');
    await editor.page.getByPlaceholder('Go to the source of').fill(loose.metadata.name);
    await editor.pick(loose.metadata.name);
    await until('the choice', async () => /drafts\/b.yaml/.test(JSON.stringify(await editor.picks())));
    await screenshot('choice');
    await editor.pick(/drafts\/b.yaml/);
    await done;
    assert.deepEqual(await selection(), [repo.path('drafts/b.yaml'), loose.metadata.name]);
  });

  it("names a repository that isn't open, and its page", async () => {
    const other = gitRepository({ name: 'other', namespace, url: 'ssh://git@github.com/acme/other' });
    const elsewhere = kustomization({ name: 'elsewhere', namespace, source: other });
    await cluster.apply(merge(other, { status: sourceStatus() }), merge(elsewhere, { status: kustomizationStatus() }));
    const expected =
      /github.com\/acme\/other \(.\/elsewhere at main@3f2a91c\), which is not open.*acme\/other\/tree\/3f2a91c\w+\/elsewhere/;
    await until('the error', () =>
      editor.execute('syncsleuth.goToSource', targetOf(elsewhere)).catch(({ message }) => expected.test(message)),
    );
  });
});
