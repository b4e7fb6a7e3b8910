import assert from 'node:assert/strict';
import { ImageError, NoRoomError } from '../../../src/operations/shells/container-start.ts';
import { sweepNamespace, sweepWhenOver } from '../../../src/operations/shells/leftovers.ts';
import { likelyNamespaces, NotAdmittedError } from '../../../src/operations/shells/node-admission.ts';
import { NODE_PROGRAMS, nodePod, WINDOWS_IMAGE } from '../../../src/operations/shells/node-pod.ts';
import { openNodeShell, planNodeShell } from '../../../src/operations/shells/node-shell.ts';
import { startShell } from '../../../src/operations/shells/shell.ts';
import { IMAGE, MISSING_IMAGE, pod } from '../../rig/fixtures/index.js';
import { needsNodes, sharedCluster, until } from '../../rig/index.js';
import { connect } from '../../support/connect.js';
import { faultyNetwork, isReady, refTo, screenOf, unhurried } from './support.js';

const nodeRef = (name) => ({ context: 'test', group: '', kind: 'Node', name });
const because = (type, pattern) => (error) => {
  assert.match(error.message, pattern);
  return error.cause instanceof type;
};

describe('node shells', () => {
  let rig, live, open, barred, rationed, oversized, ordinary;

  const plan = ({ cluster = live.cluster, node = 'node-2', ...options } = {}) =>
    planNodeShell(
      cluster,
      nodeRef(node),
      { owner: 'me', image: IMAGE, namespaces: [open], ...options },
      unhurried().signal,
    );
  const podOf = ({ namespace, manifest }) => ({ ...nodeRef(manifest.metadata.name), kind: 'Pod', namespace });
  async function start({ cluster = live.cluster, ...options } = {}) {
    const planned = await plan({ cluster, ...options });
    const shell = screenOf(await openNodeShell(cluster, planned, unhurried()));
    return Object.assign(shell, { pod: podOf(planned) });
  }
  const untilGone = (ref) => until(`${ref.name} to be deleted`, async () => !(await rig.get(ref)));
  async function failsAndCleansUp(planned, expected, progress = unhurried()) {
    await assert.rejects(openNodeShell(live.cluster, planned, progress), expected);
    assert.equal(await rig.get(podOf(planned)), undefined);
  }

  before(async function () {
    needsNodes(this);
    rig = await sharedCluster();
    [open, rationed, oversized, barred] = await Promise.all([
      ...['open', 'rationed', 'oversized'].map((name) => rig.newNamespace(name)),
      rig.newNamespace('barred', { 'pod-security.kubernetes.io/enforce': 'baseline' }),
    ]);
    const policy = (kind, namespace, spec) => ({ apiVersion: 'v1', kind, metadata: { name: 'all', namespace }, spec });
    let quota;
    [quota, ordinary] = await rig.apply(
      policy('ResourceQuota', rationed, { hard: { 'requests.cpu': '1', 'limits.memory': '1Gi' } }),
      pod({ name: 'ordinary', namespace: open, node: 'node-1' }),
      policy('LimitRange', oversized, { limits: [{ type: 'Container', min: { cpu: '900' } }] }),
    );
    await until('the quota', async () => (await rig.get(quota)).status.used);
    live = await connect(rig.kubeconfig);
  });

  after(async () => {
    await live?.close();
    for (const name of live ? [open, barred, rationed, oversized] : []) await rig.delete({ kind: 'Namespace', name });
  });

  it("is root in the host's namespaces on a cordoned and tainted node, and deletes its pod on exit", async () => {
    const taints = ['NoSchedule', 'NoExecute'].map((effect) => ({ key: 'repair', effect }));
    await rig.patch(nodeRef('node-2'), { spec: { unschedulable: true, taints } });
    try {
      const shell = await start();
      const links = ['mnt', 'uts', 'ipc', 'net', 'pid'].map((type) => `/proc/self/ns/${type}`);
      const namespaces = (await rig.on('node-2', 'readlink', ...links)).trim().split('\n');
      await shell.answers(`readlink ${links.join(' ')}; id -u; hostname; echo $0`, /\n0\r\nnode-2\r\nbash/);
      for (const namespace of namespaces) assert.ok(shell.text.includes(namespace), `${namespace} in ${shell.text}`);
      shell.exec.write('exit 3\r');
      assert.deepEqual(await shell.exec.ending, { type: 'exited', code: 3 });
      await shell.cleanedUp;
      assert.equal(await rig.get(shell.pod), undefined);
    } finally {
      await rig.patch(nodeRef('node-2'), { spec: { unschedulable: null, taints: null } });
    }
  });

  describe("before its pod's status says that it runs", () => {
    let other, tellStatus;

    beforeEach(async () => {
      other = await connect(rig.kubeconfig);
      const { client } = other.cluster;
      const { watch } = client;
      client.watch = (options) => {
        if (options.type.kind === 'Pod') tellStatus = () => watch(options);
        else watch(options);
      };
    });

    afterEach(() => other.close());

    it("opens on the kubelet's event", async () => {
      const shell = await start({ cluster: other.cluster });
      await shell.answers('hostname', /node-2\r/);
    });

    it('waits for the status if the kubelet refuses at first', async () => {
      const { client } = other.cluster;
      const { openSocket } = client;
      client.openSocket = () => {
        client.openSocket = openSocket;
        tellStatus();
        return Promise.reject(new Error('container not found'));
      };
      const shell = await start({ cluster: other.cluster });
      await shell.answers('hostname', /node-2\r/);
    });
  });

  it('ends when someone else deletes its pod', async () => {
    const shell = await start();
    await rig.delete(shell.pod);
    assert.deepEqual(await shell.exec.ending, { type: 'exited', code: 137 });
    await shell.cleanedUp;
  });

  it('passes over a namespace that bars it, fits a quota, and deletes its pod on disconnect', async () => {
    const other = await connect(rig.kubeconfig);
    const shell = await start({ cluster: other.cluster, namespaces: [barred, rationed] }).finally(other.close);
    assert.equal(shell.pod.namespace, rationed);
    assert.equal(await rig.get(shell.pod), undefined);
    assert.deepEqual(likelyNamespaces(live.cluster, 'shop').slice(0, 2), ['default', 'kube-system']);
  });

  it('quotes each refusal', async () => {
    const refusals = /on Node node-2 in test: .*In barred-\w+: violates PodSecurity "baseline.*In nowhere: .*not found/;
    await assert.rejects(plan({ namespaces: [barred, 'nowhere'] }), because(NotAdmittedError, refusals));
    const viewer = await connect(rig.kubeconfig, { context: 'test-viewer' });
    await assert.rejects(plan({ cluster: viewer.cluster }), /cannot create resource "pods"/).finally(viewer.close);
  });

  it("quotes the kubelet on an image that can't be pulled, and on a full node", async () => {
    const unpullable = because(ImageError, /127\.0\.0\.1:1.*connection refused/);
    const full = because(NoRoomError, /kubelet refused the pod \(OutOfcpu\).*enough resource: cpu/);
    await Promise.all([
      failsAndCleansUp(await plan({ image: MISSING_IMAGE }), unpullable),
      failsAndCleansUp(await plan({ namespaces: [oversized] }), full),
    ]);
    assert.equal((await plan({ critical: true })).manifest.spec.priorityClassName, 'system-node-critical');
  });

  it('deletes its pod when cancelled, however early', async () => {
    for (const cancelSoon of [queueMicrotask, undefined]) {
      const controller = new AbortController();
      const cancel = () => controller.abort();
      const planned = await plan();
      cancelSoon?.(cancel);
      await failsAndCleansUp(planned, { name: 'AbortError' }, { signal: controller.signal, report: cancel });
    }
  });

  it('explains at once a node that is not ready, and plans a HostProcess pod for Windows', async () => {
    const node = (name, ready, operatingSystem) => ({
      apiVersion: 'v1',
      kind: 'Node',
      metadata: { name },
      spec: { unschedulable: true },
      status: { conditions: [{ type: 'Ready', ...ready }], nodeInfo: { operatingSystem } },
    });
    const nodes = await rig.apply(
      node('shell-dead', { status: 'Unknown', message: 'Kubelet stopped posting node status.' }, 'linux'),
      node('shell-windows', { status: 'True' }, 'windows'),
    );
    try {
      await until('their status', () => nodes.every((one) => live.model.get(refTo(one))?.status.conditions));
      await assert.rejects(plan({ node: 'shell-dead' }), /not ready \(Kubelet stopped posting node status/);
      const { spec } = (await plan({ node: 'shell-windows', image: '' })).manifest;
      assert.equal(spec.securityContext.windowsOptions.hostProcess, true);
      assert.equal(spec.containers[0].image, WINDOWS_IMAGE);
    } finally {
      for (const one of nodes) await rig.delete(one);
    }
  });

  it("gives the image's shell where the host has none", async () => {
    const manifest = nodePod('node-2', 'shell-less', { owner: 'me', image: IMAGE });
    const planned = { node: nodeRef('node-2'), host: 'shell-less', namespace: open, manifest };
    const mounted = screenOf(await openNodeShell(live.cluster, planned, unhurried()));
    await mounted.shows(/The host has no shell/);
    await mounted.answers('pwd; cat etc/hostname', /\/host\r\nnode-2/);
    mounted.exec.close();
    await mounted.cleanedUp;

    // In a pod without privileges nsenter fails, as it does on a host that is not known to lack a shell.
    await until('the pod', async () => isReady(await rig.get(ordinary)));
    const request = { cluster: live.cluster, pod: refTo(ordinary), container: 'main', programs: NODE_PROGRAMS.linux };
    const fallback = screenOf(await startShell({ ...request, ...unhurried() }));
    await fallback.shows(/nsenter: [^]*files are in \/proc\/1\/root/);
    await fallback.answers('cat tmp/index.html', /ordinary/);
    fallback.exec.close();
  });

  it('ends by itself when cut off, and is swept without touching live shells', async () => {
    const [reset, silent] = await Promise.all([faultyNetwork(rig), faultyNetwork(rig)]);
    const editors = await Promise.all([reset, silent].map(({ kubeconfig }) => connect(kubeconfig)));
    try {
      const [cut, foreign, stalled, alive] = await Promise.all([
        start({ cluster: editors[0].cluster }),
        start({ cluster: editors[0].cluster, owner: 'colleague' }),
        start({ cluster: editors[1].cluster, silenceS: 10 }),
        start({ silenceS: 10 }),
      ]);
      for (const shell of [cut, foreign, stalled]) shell.cleanedUp.catch(() => {});
      for (const shell of [cut, stalled]) await shell.answers("trap '' HUP; echo in$?; sleep 4242", /in0/);
      reset.close();
      silent.stall();
      for (const { pod } of [cut, foreign, stalled])
        await until('its end', async () => (await rig.get(pod)).status.phase === 'Succeeded');
      assert.doesNotMatch(await rig.on('node-2', 'ps', '-eo', 'args'), /sleep 4242/);

      const sweep = { cluster: live.cluster, owner: 'me', checkWritable() {} };
      const readOnly = { ...sweep, checkWritable: () => assert.fail('read-only') };
      await assert.rejects(sweepNamespace(readOnly, open), /read-only/);
      assert.ok(await rig.get(cut.pod));
      for (const { pod } of [cut, foreign]) await sweepWhenOver(sweep, pod);
      await untilGone(cut.pod);
      await sweepNamespace(sweep, open);
      await untilGone(stalled.pod);
      assert.ok(await rig.get(foreign.pod));
      await alive.answers('echo alive$?', /alive0/);
    } finally {
      for (const network of [reset, silent]) network.close();
      await Promise.all(editors.map((editor) => editor.close()));
    }
  });
});
