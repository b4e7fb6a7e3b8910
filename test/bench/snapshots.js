// Opens a large snapshot in the real editor, against JSON.parse of the same file there.
import fs from 'node:fs';
import path from 'node:path';
import { linesOf } from '../../src/cluster/snapshot/format.ts';
import { ROOT } from '../../scripts/paths.js';
import { medians, repeat } from './tools/figures.js';
import { memoryOf } from './tools/host.js';

const APPLICATIONS = 2000;
const REPLICAS = 10;
const RUNS = 3;

/** The demo's healthy blog many times over, with pods as heavy as real ones are without managedFields. */
export function largeSnapshot() {
  const { syncsleuth: header, items } = JSON.parse(fs.readFileSync(path.join(ROOT, 'media/demo.snapshot'), 'utf8'));
  const blog = items.filter(
    ({ kind, metadata }) => !['Event', 'Namespace'].includes(kind) && metadata.name.startsWith('blog'),
  );
  const pod = structuredClone(blog.find(({ kind }) => kind === 'Pod'));
  const probe = { httpGet: { path: '/healthz', port: 8080, scheme: 'HTTP' }, periodSeconds: 10, failureThreshold: 3 };
  const env = Array.from({ length: 30 }, (_, index) => ({ name: `SETTING_NUMBER_${index}`, value: '••••••' }));
  Object.assign(pod.spec.containers[0], { env, livenessProbe: probe, readinessProbe: probe });
  const pods = Array.from({ length: REPLICAS }, (_, index) => ({
    ...pod,
    metadata: { ...pod.metadata, name: `${pod.metadata.name}${index}` },
  }));
  const texts = (objects) => objects.map((object) => JSON.stringify(object));
  const copied = texts([...blog.filter(({ kind }) => kind !== 'Pod'), ...pods]);
  const copies = Array.from({ length: APPLICATIONS }, (_, index) =>
    copied.map((text) => text.replaceAll('blog', `app${index}`)),
  );
  return [...linesOf(header, [...texts(items), ...copies.flat()])].join('');
}

async function timeInHost(vscode, file) {
  const timed = async (work) => {
    const start = performance.now();
    await work();
    return performance.now() - start;
  };
  const delays = require('node:perf_hooks').monitorEventLoopDelay({ resolution: 1 });
  delays.enable();
  let context;
  const openMs = await timed(async () => {
    ({ context } = await vscode.commands.executeCommand('syncsleuth.openSnapshot', { path: file }));
    await vscode.commands.executeCommand('syncsleuth.findings');
  });
  delays.disable();
  await vscode.commands.executeCommand('syncsleuth.disconnect', { context });
  const text = require('node:fs').readFileSync(file, 'utf8');
  const parseMs = await timed(() => JSON.parse(text));
  return { openMs, parseMs, stallMs: delays.max / 1e6 };
}

export async function measure({ editor }) {
  const saved = largeSnapshot();
  const { items } = JSON.parse(saved);
  const forms = {
    'a snapshot': saved,
    "kubectl's JSON": JSON.stringify({ apiVersion: 'v1', items, kind: 'List' }, null, 4),
  };
  const file = path.join(editor.home, 'large.json');
  const rows = [];
  for (const [form, text] of Object.entries(forms)) {
    fs.writeFileSync(file, text);
    // Collecting what the last JSON.parse left would count as a stall of ours.
    const times = medians(await repeat(RUNS, () => memoryOf(editor).then(() => editor.evaluate(timeInHost, file))));
    rows.push(
      {
        name: `Open ${form} of 20,000 pods`,
        unit: 'ms',
        ours: times.openMs,
        peer: times.parseMs,
        peerName: 'JSON.parse',
      },
      { name: `Longest stall while opening ${form}`, unit: 'ms', ours: times.stallMs },
    );
  }
  fs.rmSync(file);
  return rows;
}
