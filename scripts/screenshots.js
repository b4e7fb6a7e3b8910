// Takes the pictures in docs/images: the packaged extension, in the real editor, on a real cluster.
import fs from 'node:fs';
import path from 'node:path';
import {
  application,
  applicationStatus,
  deployment,
  gitRepository,
  gitRevision,
  kustomization,
  kustomizationStatus,
  namespace,
  NEXT_COMMIT,
  service,
  sourceStatus,
  targetOf,
} from '../test/rig/fixtures/index.js';
import { startCluster, startEditor, stopAll, until } from '../test/rig/index.js';
import { activeDocument, outline, untilMatch } from '../test/support/workbench.js';
import { ROOT } from './paths.js';

const FOLDER = path.resolve(process.argv[2] ?? path.join(ROOT, 'docs/images'));

/** A bad image behind a dependency, a crash loop, and healthy applications. */
async function setScene(cluster) {
  await cluster.apply(['flux-system', 'argocd', 'shop', 'billing', 'ingress'].map((name) => namespace(name)));
  await cluster.loadImage('localhost/shop:2.0');
  const webWith = (image) => deployment({ name: 'web', namespace: 'shop', replicas: 3, image });
  const web = [webWith('localhost/shop:2.0'), service({ name: 'web', namespace: 'shop' })];
  const gateway = deployment({ name: 'gateway', namespace: 'ingress', replicas: 2 });
  const script = 'echo "starting invoices 4.2"; echo "FATAL: relation \\"ledger_entries\\" does not exist"; exit 1';
  const invoices = deployment({ name: 'invoices', namespace: 'billing', script });
  await cluster.apply(web, gateway, invoices);
  await until('web to be available', async () => (await cluster.get(web[0])).status.availableReplicas === 3);

  const revision = gitRevision(NEXT_COMMIT);
  const source = gitRepository({ name: 'deploy', namespace: 'flux-system', status: sourceStatus({ revision }) });
  const applier = (name, status, dependency) =>
    kustomization({
      name,
      namespace: 'flux-system',
      source,
      spec: { dependsOn: dependency && [{ name: dependency }] },
      status: kustomizationStatus({ revision, ...status }),
    });
  const waiting = { ready: false, reason: 'DependencyNotReady', message: "dependency 'flux-system/apps' is not ready" };
  await cluster.apply(
    source,
    applier('infra', { objects: [gateway] }),
    applier(
      'apps',
      { objects: web, ready: 'Unknown', message: `Running health checks for revision ${revision}` },
      'infra',
    ),
    applier('storefront', waiting, 'apps'),
    application({
      name: 'billing',
      namespace: 'argocd',
      status: applicationStatus({ objects: [invoices], health: 'Progressing' }),
    }),
    webWith('127.0.0.1:1/shop:2.1'),
  );
  return web[0];
}

try {
  fs.mkdirSync(FOLDER, { recursive: true });
  const cluster = await startCluster({ nodes: 2 });
  const viewport = { width: 1280, height: 860 };
  const [web, editor] = await Promise.all([
    setScene(cluster),
    startEditor({ kubeconfig: cluster.kubeconfig, viewport }),
  ]);
  const { page } = editor;
  await editor.openView('SyncSleuth');
  const sidebar = await page.locator('.part.sidebar').boundingBox();
  await page.mouse.move(sidebar.x + sidebar.width, 400);
  await page.mouse.down();
  await page.mouse.move(590, 400, { steps: 5 });
  await page.mouse.up();
  await untilMatch(() => outline(editor, 'GitOps'), /(?=[^]*ImagePullBackOff)(?=[^]*CrashLoopBackOff)/);
  await editor.execute('syncsleuth.forwardPort', { ...targetOf(web), port: 'http' });

  async function take(name, theme) {
    await editor.setTheme(theme);
    await editor.execute('notifications.clearAll');
    await page.mouse.move(1200, 800);
    await editor.screenshot(path.join(FOLDER, `${name}.png`));
  }

  await editor.execute('syncsleuth.explain', targetOf(web));
  await editor.webview().getByText('Next steps').waitFor();
  await take('explain', 'dark');
  await editor.execute('syncsleuth.openEvents', targetOf(web));
  await untilMatch(() => activeDocument(editor), /Failed to pull/);
  await take('events', 'light');
  await editor.execute('workbench.action.closeAllEditors');
  await editor.execute('workbench.action.closeSidebar');
  await editor.execute('syncsleuth.showGraph', { context: 'test' });
  await editor.webview().getByText('Root cause').nth(1).waitFor();
  await take('graph', 'dark');
} finally {
  await stopAll();
}
