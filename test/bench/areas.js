// The benchmarks of single features, which run on the test cluster with its real nodes.
import { sharedCluster, startEditor } from '../rig/index.js';
import { EDITOR_SETTINGS } from './tools/host.js';

/** Each is a file here. */
export const AREAS = ['forwards', 'logs', 'shells', 'actions', 'graph', 'snapshots', 'repo'];

/** By the start of a row's name. */
const TARGETS = Object.entries({
  'A new forwarded connection': { maxRatio: 0.5 },
  'Forward throughput': { minRatio: 1 },
  'Log throughput': { minRatio: 1 },
  'Shell: a key to its echo': { maxRatio: 1 },
  'Graph of one application': { max: 300 },
  'Graph of the context': { max: 1500 },
  'Open a snapshot': { maxRatio: 3 },
  'Longest stall': { max: 50 },
});

let opened;

async function open() {
  const cluster = await sharedCluster();
  const editor = await startEditor({ kubeconfig: cluster.kubeconfig, settings: EDITOR_SETTINGS });
  await editor.execute('syncsleuth.connect', { context: 'test' });
  return { cluster, editor };
}

export async function measureArea(area, seed) {
  const { measure } = await import(`./${area}.js`);
  const rows = await measure({ seed, ...(area !== 'repo' && (await (opened ??= open()))) });
  return rows.map((row) => ({ ...row, ...TARGETS.find(([start]) => row.name.startsWith(start))?.[1] }));
}
