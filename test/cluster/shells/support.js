import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import path from 'node:path';
import { targetOf } from '../../rig/fixtures/index.js';
import { until } from '../../rig/index.js';

export const refTo = (object) => ({ context: 'test', ...targetOf(object) });
export const unhurried = () => ({ signal: new AbortController().signal, report() {} });
export const isReady = (pod) =>
  pod?.status.conditions?.some(({ type, status }) => type === 'Ready' && status === 'True');

/** A shell with a screen to read. */
export function screenOf(shell) {
  const screen = { ...shell, text: '' };
  shell.listen((text) => (screen.text += text));
  screen.shows = (pattern) =>
    until(`${pattern} in the shell`, () => pattern.exec(screen.text) ?? Promise.reject(new Error(screen.text)));
  screen.answers = (line, pattern) => {
    screen.text = '';
    shell.exec.write(`${line}\r`);
    return screen.shows(pattern);
  };
  return screen;
}

/** A way to the cluster that can break. `cut` resets the connections; `stall` leaves them open and silent. */
export async function faultyNetwork(cluster) {
  const sockets = new Set();
  const server = net.createServer((near) => {
    const far = net.connect(cluster.port, '127.0.0.1');
    for (const socket of [near, far]) sockets.add(socket.setNoDelay().on('error', () => {}));
    near.pipe(far).pipe(near);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address();
  const kubeconfig = path.join(cluster.dir, `through-${port}.kubeconfig`);
  fs.writeFileSync(kubeconfig, fs.readFileSync(cluster.kubeconfig, 'utf8').replaceAll(`:${cluster.port}`, `:${port}`));
  const cut = () => sockets.forEach((socket) => socket.destroy());
  return {
    kubeconfig,
    cut,
    stall: () => sockets.forEach((socket) => socket.unpipe().pause()),
    close() {
      server.close();
      cut();
    },
  };
}
