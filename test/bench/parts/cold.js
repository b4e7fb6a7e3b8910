// From a click on the icon, in an extension host that has never connected.
import { setTimeout as sleep } from 'node:timers/promises';
import { median, medians, repeat } from '../tools/figures.js';
import { bareMemory, diagnosedAt, freshWindow, memoryOf, metered, stallRow } from '../tools/host.js';
import { measureK9s, timeKubectl } from '../tools/peers.js';
import { failureCount, lookFor, rowIn, statusBar } from '../tools/screen.js';
import { SIZES } from '../world/plan.js';

/** Of the lists that SyncSleuth reads, those that have objects here. */
const LISTS = [
  ...['pods', 'nodes', 'namespaces', 'services', 'events'].map((plural) => `/api/v1/${plural}`),
  ...['deployments', 'replicasets'].map((plural) => `/apis/apps/v1/${plural}`),
  '/apis/kustomize.toolkit.fluxcd.io/v1/kustomizations',
  '/apis/source.toolkit.fluxcd.io/v1/gitrepositories',
];
const MAX_MEMORY_MB = { usual: 37, large: 150 };
/** For the last rows to be drawn, so that their stalls and their memory count. */
const AFTERMATH_MS = 1000;

export async function clickCold({ editor, plan }) {
  const watch = await lookFor(editor.page, {
    connection: statusBar('.'),
    rows: rowIn('GitOps', 'Kustomization · '),
    pod: rowIn('GitOps', ' · 0/\\d'),
    count: failureCount(plan.failing.length),
  });
  await editor.openView('SyncSleuth');
  await watch.seenAt('connection');
  const diagnosed = Math.max(await diagnosedAt(editor, plan.failing.length), await watch.seenAt('count'));
  const start = await watch.clickedAt();
  const [rows, pod] = [await watch.seenAt('rows'), await watch.seenAt('pod')];
  await sleep(AFTERMATH_MS);
  return { rows: rows - start, pod: pod - start, diagnosed: diagnosed - start };
}

/** The editor's own figure, which covers loading the code and `activate`. */
async function activationMs(editor) {
  await editor.execute('workbench.action.showRuntimeExtensions');
  const entry = editor.page.locator('.runtime-extensions-editor .monaco-list-row', { hasText: 'SyncSleuth' });
  return Number(/(\d+)ms/.exec(await entry.locator('.activation-time').innerText())[1]);
}

async function runOnce(scene) {
  const { editor, kubeconfig } = scene;
  await freshWindow(editor);
  return {
    ...(await clickCold(scene)),
    ...(await memoryOf(editor)),
    table: await timeKubectl(kubeconfig, ['get', 'pods', '-A']),
    raw: await timeRaw(kubeconfig, LISTS),
    activation: await activationMs(editor),
  };
}

/** In runs of their own, since timing stalls slows the rest by a sixth. */
async function stallsOnce(scene) {
  const { editor } = scene;
  await freshWindow(editor);
  const loading = await metered(editor, () => clickCold(scene));
  const disconnecting = await metered(editor, async () => {
    await editor.execute('syncsleuth.disconnect', { context: 'test' });
    await sleep(AFTERMATH_MS);
  });
  return { loading, disconnecting };
}

/** The path of every list that a cold start reads, the empty ones too. */
async function listsRead(scene) {
  const { editor } = scene;
  await freshWindow(editor);
  await editor.evaluate(() => {
    globalThis.paths = [];
    const note = ({ headers }) => globalThis.paths.push(headers[':path']);
    require('node:diagnostics_channel').subscribe('http2.client.stream.created', note);
  });
  await clickCold(scene);
  const pages = (await editor.evaluate(() => globalThis.paths)).filter((path) => path.includes('?limit='));
  // Of CRDs only the names are read.
  return [...new Set(pages.map((path) => path.split('?')[0]))].filter((path) => !path.includes('apiextensions'));
}

const timeRaw = (kubeconfig, lists) => timeKubectl(kubeconfig, ...lists.map((list) => ['get', '--raw', list]));

function withoutK9s(error) {
  console.error(`k9s is left out: ${error.message}`);
  process.exitCode = 1;
  return {};
}

export async function measure(scene) {
  const { kubeconfig, plan, runs, earlier } = scene;
  const isLarge = plan.pods.length > SIZES.usual.pods;
  const cold = medians(await repeat(runs, () => runOnce(scene)));
  const stalls = await repeat(runs, () => stallsOnce(scene));
  const lists = await listsRead(scene);
  const allRaw = median(await repeat(Math.min(runs, 3), () => timeRaw(kubeconfig, lists)));
  const bare = await bareMemory();
  const [rss, heap] = [cold.rss - bare.rss, cold.heap - bare.heap];
  const slowRuns = isLarge || scene.roundTripMs ? 1 : Math.min(runs, 3);
  const json = median(await repeat(slowRuns, () => timeKubectl(kubeconfig, ['get', 'pods', '-A', '-o', 'json'])));
  const k9s = await repeat(slowRuns, () => measureK9s(kubeconfig, plan.pods.length)).then(medians, withoutK9s);

  const ms = (name, ours, more) => ({ name, unit: 'ms', ours, ...more });
  const rowsName = 'Cold click → GitOps rows';
  const usualTable = isLarge && earlier('usual', rowsName)?.peer;
  const rowsTarget = usualTable
    ? { peer: usualTable, peerName: '`kubectl get pods -A` at usual size', maxRatio: 2 }
    : { peer: cold.table, peerName: '`kubectl get pods -A`', maxRatio: 1 };
  const memoryTarget = { max: MAX_MEMORY_MB[plan.size], maxRatio: isLarge ? 0.5 : undefined };
  return [
    ms('Activation', cold.activation, { max: 50 }),
    ms(rowsName, cold.rows, rowsTarget),
    ms("Cold click → a pod's row", cold.pod, { peer: json, peerName: '`kubectl get pods -A -o json`', maxRatio: 0.5 }),
    ms("Cold click → a pod's row", cold.pod, { peer: k9s.ms, peerName: 'k9s' }),
    ms('Cold click → cluster diagnosed', cold.diagnosed, { peer: cold.raw, peerName: 'raw lists', maxRatio: 1.5 }),
    ms('Cold click → cluster diagnosed', cold.diagnosed, { peer: allRaw, peerName: `all ${lists.length} lists, raw` }),
    ...['loading', 'disconnecting'].map((phase) =>
      stallRow(`Longest stall while ${phase}`, medians(stalls.map((run) => run[phase]))),
    ),
    { name: 'Memory added, resident', unit: 'MB', ours: rss, peer: k9s.rss, peerName: 'k9s', ...memoryTarget },
    { name: 'Memory added, heap', unit: 'MB', ours: heap },
  ];
}
