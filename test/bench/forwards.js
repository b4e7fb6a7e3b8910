import { spawn } from 'node:child_process';
import { once } from 'node:events';
import net from 'node:net';
import { tool } from '../../scripts/paths.js';
import { pod, targetOf } from '../rig/fixtures/index.js';
import { until } from '../rig/index.js';
import { inTurns, timed } from './tools/figures.js';

const [HELLO, ZEROS] = [7001, 7002];
const MEGABYTES = 1024;
const SCRIPT = `trap exit TERM; nc -ll -p ${HELLO} -e echo hello &
  nc -ll -p ${ZEROS} -e dd if=/dev/zero bs=1M count=${MEGABYTES} status=none & wait`;
/** A pause of a millisecond after each read holds the reader to about 60 MB/s. */
const SLOW_PAUSE_MS = 1;

async function firstReply(port) {
  const socket = net.connect(port, '127.0.0.1');
  await once(socket, 'data');
  socket.destroy();
}

async function download(port, pauseMs) {
  let bytes = 0;
  for await (const chunk of net.connect(port, '127.0.0.1')) {
    bytes += chunk.length;
    if (pauseMs) await new Promise((resolve) => setTimeout(resolve, pauseMs));
  }
  if (bytes !== MEGABYTES * 2 ** 20) throw new Error(`Got ${bytes} bytes, not ${MEGABYTES} MB.`);
}

export async function measure({ cluster, editor }) {
  const namespace = await cluster.newNamespace('bench-forwards');
  const [tools] = await cluster.apply(pod({ name: 'tools', namespace, script: SCRIPT }));
  const forward = async (port) => {
    const options = { ...targetOf(tools), context: 'test', port, localPort: 0 };
    return (await until('the pod', () => editor.execute('syncsleuth.forwardPort', options))).localPort;
  };
  async function withKubectl(port, use) {
    const args = ['--kubeconfig', cluster.kubeconfig, 'port-forward', '-n', namespace, 'tools', `:${port}`];
    const child = spawn(tool('kubernetes', 'kubectl'), args, { stdio: ['ignore', 'pipe', 'ignore'] });
    const [said] = await once(child.stdout, 'data');
    return use(Number(/:(\d+) ->/.exec(said)[1])).finally(() => child.kill());
  }
  const rate = async (port) => MEGABYTES / ((await timed(() => download(port))) / 1000);
  const hostMegabytes = () => editor.evaluate(() => process.memoryUsage.rss() / 2 ** 20);
  async function growth(port) {
    const samples = [await hostMegabytes()];
    const sampling = setInterval(async () => samples.push(await hostMegabytes()), 500);
    await download(port, SLOW_PAUSE_MS).finally(() => clearInterval(sampling));
    return Math.max(...samples) - samples[0];
  }

  const [hello, zeros] = [await forward(HELLO), await forward(ZEROS)];
  const rows = [
    {
      name: 'A new forwarded connection, to its first reply',
      unit: 'ms',
      ...(await inTurns(
        9,
        () => timed(() => firstReply(hello)),
        () => timed(() => withKubectl(HELLO, firstReply)),
      )),
      peerName: 'starting kubectl port-forward',
    },
    {
      name: 'Forward throughput',
      unit: 'MB/s',
      ...(await inTurns(
        7,
        () => rate(zeros),
        () => withKubectl(ZEROS, rate),
      )),
      peerName: 'kubectl port-forward',
    },
    { name: 'Memory added by 1 GB through a slow reader', unit: 'MB', ours: await growth(zeros) },
  ];
  for (const localPort of [hello, zeros]) await editor.execute('syncsleuth.removeForward', { localPort });
  await cluster.delete({ kind: 'Namespace', name: namespace });
  return rows;
}
