// Show Graph, from the command to the first frame that has its cards.
import {
  deployment,
  gitRepository,
  kustomization,
  kustomizationStatus,
  sourceStatus,
  targetOf,
} from '../rig/fixtures/index.js';
import { until } from '../rig/index.js';

const RUNS = 5;
const APPLICATIONS = 200;
const FAIL_EVERY = 50;
const BATCH = 20;

const median = (values) => Math.round(values.toSorted((a, b) => a - b)[values.length >> 1]);

/** Their Deployments have no pods, which a context's graph doesn't read. */
async function addApplications(cluster, namespace, count) {
  const source = gitRepository({ name: 'deploy', namespace, status: sourceStatus() });
  await cluster.apply(source);
  const add = (index) => {
    const objects = [deployment({ name: `web-${index}`, namespace, replicas: 0 })];
    const status = kustomizationStatus({ objects, ready: index % FAIL_EVERY !== 0 });
    return cluster.apply(objects, kustomization({ name: `app-${index}`, namespace, source, status }));
  };
  for (let start = 0; start < count; start += BATCH)
    await Promise.all(Array.from({ length: Math.min(BATCH, count - start) }, (_, offset) => add(start + offset)));
}

/** Without a target it opens an empty page, to tell the editor's own share. Either page marks its first frame. */
async function time(editor, target) {
  const startedAt = await editor.evaluate(async (vscode, target) => {
    const probe = { last: performance.now(), stallMs: 0 };
    probe.timer = setInterval(() => {
      probe.stallMs = Math.max(probe.stallMs, performance.now() - probe.last);
      probe.last = performance.now();
    }, 1);
    globalThis.graphProbe = probe;
    const now = Date.now();
    if (target) await vscode.commands.executeCommand('syncsleuth.showGraph', target);
    else {
      const { webview } = vscode.window.createWebviewPanel('empty', 'Empty', -1, { enableScripts: true });
      const mark = "performance.mark('drawn', { detail: Date.now() })";
      webview.html = `<p>Empty</p><script>requestAnimationFrame(() => setTimeout(() => ${mark}))</script>`;
    }
    return now;
  }, target);
  const drawnAt = await until('the graph', () =>
    editor
      .webview()
      .locator('body')
      .evaluate((_, since) => {
        const times = performance.getEntriesByName('drawn').map(({ detail }) => detail);
        return times.find((time) => time >= since);
      }, startedAt),
  );
  const stallMs = await editor.evaluate(() => {
    clearInterval(globalThis.graphProbe.timer);
    return globalThis.graphProbe.stallMs;
  });
  return { ms: drawnAt - startedAt, stallMs };
}

export async function measure({ cluster, editor }) {
  const namespace = await cluster.newNamespace('graph');
  const missing = Math.max(1, APPLICATIONS - (await cluster.list('Kustomization')).length);
  await addApplications(cluster, namespace, missing);
  try {
    const context = { context: 'test' };
    const application = { ...context, ...targetOf(kustomization({ name: `app-${missing - 1}`, namespace })) };
    const runs = { application: [], context: [], applicationAgain: [], contextAgain: [], empty: [] };
    await time(editor, application);
    for (let run = 0; run < RUNS; run++) {
      await editor.reset();
      runs.application.push(await time(editor, application));
      runs.contextAgain.push(await time(editor, context));
      await editor.reset();
      runs.context.push(await time(editor, context));
      runs.applicationAgain.push(await time(editor, application));
      await editor.reset();
      runs.empty.push(await time(editor, null));
    }
    const row = (name, samples, key = 'ms') => ({ name, unit: 'ms', ours: median(samples.map((it) => it[key])) });
    const floor = { peer: row('', runs.empty).ours, peerName: 'an empty webview' };
    return [
      { ...row('Graph of one application, in a new tab', runs.application), ...floor },
      row('Graph of one application, in the open tab', runs.applicationAgain),
      { ...row('Graph of the context, in a new tab', runs.context), ...floor },
      row('Graph of the context, in the open tab', runs.contextAgain),
      row('Longest stall while drawing the context', runs.context, 'stallMs'),
    ];
  } finally {
    await editor.reset();
    await cluster.delete({ kind: 'Namespace', name: namespace });
  }
}
