import { pod, targetOf } from '../rig/fixtures/index.js';
import { until } from '../rig/index.js';
import { medianOf, timed } from './forwards.js';

/** Under the 10 MiB at which the kubelet rotates a log. */
const LINES = 60_000;
const LINE = 'level=info msg="request served" method=GET path=/cart/items status=200 took=3ms';
const SCRIPT = `trap exit TERM; echo ready; until [ -e /tmp/go ]; do sleep 0.05; done
  yes '${LINE}' | head -n ${LINES}; echo last; sleep 9999 & wait`;
const RUNS = 3;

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

  /** From the start of a flood until its last line has arrived through `follow`. */
  async function linesPerSecond(follow, script = SCRIPT) {
    [latest] = await cluster.apply(
      pod({ name: `flood-${count++}`, namespace, script, podSpec: { restartPolicy: 'Never' } }),
    );
    await until('the pod', () => kubectl('logs', latest.metadata.name));
    const arrived = follow(latest);
    await kubectl('exec', latest.metadata.name, '--', 'touch', '/tmp/go');
    return LINES / ((await timed(() => arrived)) / 1000);
  }

  const ending = SCRIPT.replace('sleep 9999 & wait', '');
  const peer = await medianOf(RUNS, () =>
    linesPerSecond(({ metadata }) => kubectl('logs', '-f', metadata.name), ending),
  );
  const ours = await medianOf(RUNS, () =>
    linesPerSecond((one) => open(one).then(() => editor.evaluate(untilShown, ' last'))),
  );
  const opening = {
    name: 'Open the last 5,000 lines of a log',
    unit: 'ms',
    ours: await medianOf(RUNS, async () => {
      await editor.reset();
      return timed(() => open(latest).then(() => editor.evaluate(untilShown, ' last')));
    }),
    peer: await medianOf(RUNS, () => timed(() => kubectl('logs', '--tail=5000', latest.metadata.name))),
    peerName: 'kubectl logs --tail',
  };
  await editor.reset();
  await cluster.delete({ kind: 'Namespace', name: namespace });
  return [{ name: 'Log throughput', unit: 'lines/s', ours, peer, peerName: 'kubectl logs -f' }, opening];
}
