// Puts a cluster at a distance.
import fs from 'node:fs';
import net from 'node:net';
import { listen } from '../../rig/network/relay.js';

/**
 * A loopback relay that holds each chunk for half the round trip, and the path of a kubeconfig that leads through it.
 * A client's first bytes also wait for the round trip that TCP's handshake would take. Bandwidth is not limited.
 */
export async function atDistance(cluster, roundTripMs) {
  const later = (action) => setTimeout(action, roundTripMs / 2);
  const carry = (from, to) =>
    from.on('data', (chunk) => later(() => to.write(chunk))).once('close', () => later(() => to.end()));
  const server = net.createServer({ noDelay: true }, (socket) => {
    const upstream = net.connect({ port: cluster.port, host: '127.0.0.1', noDelay: true }).on('error', () => {});
    carry(upstream, socket);
    setTimeout(() => (socket.destroyed ? upstream.destroy() : carry(socket, upstream)), roundTripMs);
  });
  const { port, close } = await listen(server);
  const kubeconfig = `${cluster.kubeconfig}-${port}`;
  const text = fs.readFileSync(cluster.kubeconfig, 'utf8');
  fs.writeFileSync(kubeconfig, text.replaceAll(cluster.server, `https://127.0.0.1:${port}`), { mode: 0o600 });
  return { kubeconfig, close };
}
