import assert from 'node:assert/strict';
import { hash, randomBytes } from 'node:crypto';
import { once } from 'node:events';
import net from 'node:net';
import { buffer } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { podsOf } from '../../src/model/ownership.ts';
import { isTrue } from '../../src/model/resource.ts';
import { FORWARD_TIMING } from '../../src/operations/forwards/forward.ts';
import { Forwards } from '../../src/operations/forwards/forwards.ts';
import { idOf } from '../../src/operations/forwards/saved.ts';
import {
  deployment,
  gitRepository,
  kustomization,
  kustomizationStatus,
  pod,
  service,
  targetOf,
} from '../rig/fixtures/index.js';
import { needsNodes, sharedCluster, until } from '../rig/index.js';
import { connect, fakeStorage } from '../support/connect.js';

const [ECHO, ZEROS, LATE, CLOSED] = [7001, 7002, 7003, 7004];
const ZERO_BYTES = 96 * 2 ** 20;
// The echo is the node's socat, since nc's short backlog resets some of 100 connections that come at once.
const TOOLS = `trap exit TERM
  chroot /node /usr/bin/socat TCP-LISTEN:${ECHO},fork,reuseaddr,backlog=256 EXEC:/usr/bin/cat,nofork &
  nc -ll -p ${ZEROS} -e head -c ${ZERO_BYTES} /dev/zero &
  nc -ll -p ${LATE} -e sh -c 'read line; sleep 1; echo "got $line"' &
  wait`;

const dial = (port) => net.connect({ host: '127.0.0.1', port, allowHalfOpen: true });

async function exchange(port, request) {
  return String(await buffer(dial(port).end(request)));
}

const servedBy = async (port) => (await exchange(port, 'GET / HTTP/1.0\r\n\r\n')).split('\r\n\r\n')[1].trim();

describe('port-forwards', () => {
  let rig, session, forwards, storage, namespace, web, front, tools;
  const ref = (object) => ({ group: '', ...targetOf(object), context: 'test' });
  const readyPods = (object) =>
    podsOf(session.model, ref(object)).filter((one) => isTrue(one, 'Ready') && !one.deletionTimestamp);

  async function forward(object, port, using = forwards) {
    const { saved } = await using.add(ref(object), port, 0);
    return { saved, port: saved.localPort, running: using.find(idOf(saved)).running };
  }

  /** Connects over and over while `change` runs. Any failure fails the test. */
  async function underTraffic(port, change) {
    const served = [await servedBy(port)];
    let isDone = false;
    const traffic = (async () => {
      for (; !isDone; await sleep(30)) served.push(await servedBy(port));
    })();
    await Promise.all([traffic, change().finally(() => (isDone = true))]);
    return [...new Set([...served, await servedBy(port)])];
  }

  before(async function () {
    needsNodes(this);
    rig = await sharedCluster();
    namespace = await rig.newNamespace('forwards');
    const spread = {
      maxSkew: 1,
      topologyKey: 'kubernetes.io/hostname',
      whenUnsatisfiable: 'DoNotSchedule',
      labelSelector: { matchLabels: { app: 'web' } },
    };
    [web, front, tools] = await rig.apply(
      deployment({ name: 'web', namespace, replicas: 2, podSpec: { topologySpreadConstraints: [spread] } }),
      service({ name: 'web', namespace }),
      pod({
        name: 'tools',
        namespace,
        script: TOOLS,
        container: {
          volumeMounts: [{ name: 'node', mountPath: '/node' }],
          readinessProbe: { tcpSocket: { port: ECHO }, periodSeconds: 1, failureThreshold: 300 },
        },
        podSpec: { volumes: [{ name: 'node', hostPath: { path: '/' } }] },
      }),
    );
    session = await connect(rig.kubeconfig, { context: 'test' });
    storage = fakeStorage();
    forwards = new Forwards(session, storage);
    await until('ready pods', () => readyPods(web).length === 2 && readyPods(tools).length === 1);
  });

  after(async () => {
    forwards?.dispose();
    await session?.close();
    if (!namespace) return;
    await rig.restore();
    await rig.delete({ kind: 'Namespace', name: namespace });
  });

  it('carries 100 connections at once, byte for byte', async () => {
    const { port } = await forward(tools, ECHO);
    const echo = async (bytes) => {
      const [sent, socket, received] = [randomBytes(bytes), dial(port), []];
      socket.write(sent);
      let count = 0;
      for await (const chunk of socket) if (((count += chunk.length), received.push(chunk), count >= bytes)) break;
      assert.equal(hash('sha1', Buffer.concat(received)), hash('sha1', sent));
    };
    await Promise.all(Array.from({ length: 100 }, (_, index) => echo(index ? 1 + index * 997 : 8 * 2 ** 20)));
  });

  it('holds the pod back for a slow reader, and loses nothing', async () => {
    const socket = dial((await forward(tools, ZEROS)).port);
    await once(socket, 'readable');
    const before = process.memoryUsage().arrayBuffers;
    await sleep(1500);
    assert.ok(process.memoryUsage().arrayBuffers - before < ZERO_BYTES / 6);
    let count = 0;
    for await (const chunk of socket) count += chunk.length;
    assert.equal(count, ZERO_BYTES);
  });

  it('gives a client that half-closes its whole reply, and ends once the pod is silent', async () => {
    assert.equal(await exchange((await forward(tools, LATE)).port, 'this\n'), 'got this\n');
    const impatient = new Forwards(session, fakeStorage(), { ...FORWARD_TIMING, silenceMs: 2000 });
    assert.equal(await exchange((await forward(tools, ECHO, impatient)).port, 'echo'), 'echo');
    impatient.dispose();
  });

  it('resets a connection to a closed port, and says why', async () => {
    const { port, running } = await forward(tools, CLOSED);
    await assert.rejects(exchange(port, 'hello'), { code: 'ECONNRESET' });
    assert.equal(running.trouble.value, `nothing listens on port ${CLOSED} in pod tools`);
  });

  it('refuses a port that is not there, and a user who may not forward', async () => {
    await assert.rejects(forward(front, 8080), /Service .*web in test: it has no port 8080, only http \(80\)/);
    await assert.rejects(forwards.add(ref(front), 80, 70_000), /"localPort" must be a number from 1/);
    const viewer = await connect(rig.kubeconfig, { context: 'test-viewer' });
    const refused = new Forwards(viewer, fakeStorage()).add({ ...ref(front), context: 'test-viewer' }, 80, 0);
    await assert.rejects(refused.finally(viewer.close), /"get" and "create" on pods\/portforward/);
  });

  it("forwards a GitOps object's port through its Service", async () => {
    const source = gitRepository({ name: 'repo', namespace });
    const status = kustomizationStatus({ objects: [web, front] });
    const [apps] = await rig.apply(kustomization({ name: 'apps', namespace, source, status }));
    await until('its pods', () => readyPods(apps).length === 2);
    const { saved, port } = await forward(apps, 'http');
    assert.equal(saved.target.kind, 'Service');
    assert.match(await servedBy(port), /^web-/);
  });

  it('lists a saved forward as stopped, and starts it only against its own server', async () => {
    const { saved } = await forward(front, 'http');
    forwards.stop({ saved });
    const reloaded = new Forwards(session, storage);
    assert.deepEqual(reloaded.find(idOf(saved)), { saved });
    await assert.rejects(reloaded.start({ ...saved, identity: 'other' }), /now leads to another server/);
    assert.match(await servedBy((await reloaded.start(saved)).saved.localPort), /^web-/);
    reloaded.dispose();
  });

  it('tries another pod when a kubelet stalls, and leaves a dead node', async () => {
    const { port, running } = await forward(web, 'http');
    const first = await servedBy(port);
    const doomed = readyPods(web).find(({ name }) => name === first);
    await rig.freeze(doomed.spec.nodeName);
    try {
      const second = await servedBy(port);
      assert.notEqual(second, first);
      assert.equal(running.pod.value, second);
      await until('the node to count as dead', () => running.route.value.endpoints.length === 1);
      await rig.delete(targetOf({ kind: 'Pod', apiVersion: 'v1', metadata: doomed }));
      assert.equal(await servedBy((await forward(front, 80)).port), second);
    } finally {
      await rig.restore();
    }
    await until('two ready pods', () => readyPods(web).length === 2);
  });

  it('fails no connection through a pod deletion and a rolling update; a named pod is never swapped', async () => {
    const { port, running } = await forward(front, 80);
    const doomed = { apiVersion: 'v1', kind: 'Pod', metadata: { namespace, name: running.pod.value } };
    const named = await forward(doomed, 'http');
    const served = await underTraffic(port, async () => {
      await rig.delete(doomed);
      await until('the pod to go', () => named.running.route.value.whyNone?.includes('does not exist'));
      const old = podsOf(session.model, ref(web)).map(({ name }) => name);
      await rig.patch(web, { spec: { template: { metadata: { annotations: { again: 'yes' } } } } });
      await until('the rollout', () => !podsOf(session.model, ref(web)).some(({ name }) => old.includes(name)));
    });
    assert.ok(served.length >= 3, served.join());
    assert.equal(named.running.pod.value, undefined);
  });

  it('keeps a connection waiting while the API server restarts', async () => {
    const patient = new Forwards(session, fakeStorage(), { ...FORWARD_TIMING, patienceMs: 120_000 });
    const { port, running } = await forward(front, 80, patient);
    await rig.stopApiServer();
    const waiting = servedBy(port);
    await until('the reason', () => running.trouble.value?.includes("Can't reach"));
    await rig.startApiServer();
    assert.match(await waiting, /^web-/);
    assert.equal(running.trouble.value, undefined);
    patient.dispose();
  });

  it('stops on disconnect', async () => {
    const { port } = await forward(front, 80);
    await session.fleet.disconnect('test');
    assert.ok(forwards.all().every(({ running }) => !running));
    await assert.rejects(servedBy(port), { code: 'ECONNREFUSED' });
  });
});
