import { spawn } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { tool } from '../../scripts/paths.js';
import { pod, targetOf } from '../rig/fixtures/index.js';
import { until } from '../rig/index.js';
import { inTurns, timed } from './tools/figures.js';

/** Under the 10 MiB at which the kubelet rotates a log. */
const LINES = 60_000;
const LINE = 'level=info msg="request served" method=GET path=/cart/items status=200 took=3ms';
const SCRIPT = `trap exit TERM; echo ready; until [ -e /tmp/go ]; do sleep 0.05; done
  yes '${LINE}' | head -n ${LINES}; echo last; sleep 9999 & wait`;
/** For the editor to draw what the last run left. */
const SETTLE_MS = 1500;
const RUNS = 7;

/** Runs in the extension host. */
async function untilShown({ window }, ending) {
  const isShown = ({ document }) => document.lineAt(Math.max(0, document.lineCount - 2)).text.endsWith(ending);
  while (!window.visibleTextEditors.some(isShown)) await new Promise((resolve) => setTimeout(resolve, 5));
}

export async function measure({ cluster, editor }) {
  const namespace = await cluster.newNamespace('bench-logs');
  const kubectl = (verb, ...args) => cluster.kubectl(verb, '-n', namespace, ...args);
  const open = (object) => editor.execute('syncsleuth.openLogs', { ...targetOf(object), context: 'test' });
  let [count, latest] = [0];

  const untilLast = () => editor.evaluate(untilShown, ' last');

  /** From the start of a flood until its last line has arrived. `follow` resolves to `{ arrived }` once it is following. */
  async function linesPerSecond(follow) {
    await editor.reset();
    [latest] = await cluster.apply(pod({ name: `flood-${count++}`, namespace, script: SCRIPT }));
    await until('the pod', () => kubectl('logs', latest.metadata.name));
    const { arrived } = await follow();
    await sleep(SETTLE_MS);
    await kubectl('exec', latest.metadata.name, '--', 'touch', '/tmp/go');
    return LINES / ((await timed(() => arrived)) / 1000);
  }

  function followWithKubectl() {
    const args = ['--kubeconfig', cluster.kubeconfig, 'logs', '-n', namespace, '-f', latest.metadata.name];
    const child = spawn(tool('kubernetes', 'kubectl'), args, { stdio: ['ignore', 'pipe', 'ignore'] });
    const arrived = new Promise((resolve) => child.stdout.on('data', (chunk) => chunk.includes('last') && resolve()));
    return { arrived: arrived.then(() => child.kill()) };
  }

  const throughput = await inTurns(
    RUNS,
    () => linesPerSecond(() => open(latest).then(() => ({ arrived: untilLast() }))),
    () => linesPerSecond(followWithKubectl),
  );
  const opening = await inTurns(
    RUNS,
    () => timed(() => open(latest).then(untilLast)),
    () => editor.reset().then(() => timed(() => kubectl('logs', '--tail=5000', latest.metadata.name))),
  );
  await editor.reset();
  await cluster.delete({ kind: 'Namespace', name: namespace });
  return [
    { name: 'Log throughput', unit: 'lines/s', ...throughput, peerName: 'kubectl logs -f' },
    { name: 'Open the last 5,000 lines of a log', unit: 'ms', ...opening, peerName: 'kubectl logs --tail' },
  ];
}
