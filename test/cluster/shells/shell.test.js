import assert from 'node:assert/strict';
import { hash } from 'node:crypto';
import { runningContainersOf, usualContainerOf } from '../../../src/operations/shells/containers.ts';
import { openDebugShell } from '../../../src/operations/shells/debug-shell.ts';
import { openPodShell, podToEnter } from '../../../src/operations/shells/pod-shell.ts';
import { NoShellError } from '../../../src/operations/shells/shell.ts';
import { deployment, IMAGE, MISSING_IMAGE, pod } from '../../rig/fixtures/index.js';
import { needsNodes, sharedCluster, until } from '../../rig/index.js';
import { connect } from '../../support/connect.js';
import { faultyNetwork, refTo, screenOf, unhurried } from './support.js';

describe('shells in pods', () => {
  let rig, live, network, namespaces, web, bare, starting, broken, restricted, baseline;

  const enter = async (object, cluster = live.cluster, container) => {
    const chosen = await podToEnter(cluster, refTo(object));
    return screenOf(await openPodShell(cluster, chosen, container ?? usualContainerOf(chosen), unhurried().signal));
  };
  const debug = async (object, image = IMAGE) => {
    const chosen = await podToEnter(live.cluster, refTo(object), true);
    return screenOf(await openDebugShell(live.cluster, chosen, { target: 'main', image, ...unhurried() }));
  };
  const debugContainerOf = async (object) => (await rig.get(object)).spec.ephemeralContainers.at(-1);

  before(async function () {
    needsNodes(this);
    rig = await sharedCluster();
    const level = (name) => rig.newNamespace(name, { 'pod-security.kubernetes.io/enforce': name });
    namespaces = await Promise.all([rig.newNamespace('shells'), level('baseline'), level('restricted')]);
    const [namespace] = namespaces;
    const confined = {
      podSpec: { securityContext: { runAsNonRoot: true, runAsUser: 1234, seccompProfile: { type: 'RuntimeDefault' } } },
      container: { securityContext: { allowPrivilegeEscalation: false, capabilities: { drop: ['ALL'] } } },
    };
    const migration = { name: 'migrate', image: IMAGE, command: ['sleep', '9999'] };
    [web, bare, starting, broken, baseline, restricted] = await rig.apply(
      deployment({ name: 'web', namespace }),
      pod({ name: 'bare', namespace, script: 'echo mine >/secret; rm /bin/sh; exec sleep 9999' }),
      deployment({ name: 'starting', namespace, podSpec: { initContainers: [migration] } }),
      pod({ name: 'broken', namespace, image: MISSING_IMAGE }),
      pod({ name: 'baseline', namespace: namespaces[1] }),
      pod({ name: 'restricted', namespace: namespaces[2], ...confined }),
    );
    network = await faultyNetwork(rig);
    live = await connect(rig.kubeconfig);
    const isUp = async (object) => runningContainersOf(await podToEnter(live.cluster, refTo(object))).length > 0;
    for (const object of [web, bare, starting, baseline, restricted]) await until('a container', () => isUp(object));
  });

  after(async () => {
    await live?.close();
    network?.close();
    for (const name of namespaces ?? []) await rig.delete({ kind: 'Namespace', name });
  });

  it('resizes, interrupts and reports the exit code', async () => {
    const shell = await enter(web);
    shell.exec.resize(123, 45);
    await until('the new size', async () =>
      (await shell.answers('stty size; echo $?.', /0\.|1\./)).input.includes('45 123'),
    );
    await shell.answers('echo $TERM', /xterm-256color/);
    await shell.answers("sh -c 'echo sleep$((1+1)); exec sleep 999'", /sleep2/);
    await shell.answers('\x03', /# /);
    await shell.answers('echo code $?', /code 130/);
    shell.exec.write('exit 7\r');
    assert.deepEqual(await shell.exec.ending, { type: 'exited', code: 7 });
  });

  it('carries a paste of 2 MB in and back, with characters that span frames', async () => {
    const shell = await enter(web);
    const paste = 'żółć 日本語 🐳 0123456789\n'.repeat(60_000);
    const read = `head -c ${Buffer.byteLength(paste)} >/tmp/paste`;
    await shell.answers(`stty raw -echo; echo go$((1+1)); ${read}; md5sum /tmp/paste; cat /tmp/paste; exit`, /go2/);
    shell.exec.write(paste);
    assert.deepEqual(await shell.exec.ending, { type: 'exited', code: 0 });
    assert.ok(shell.text.includes(hash('md5', paste)), 'the pod got the paste whole');
    assert.ok(shell.text.endsWith(paste), 'it came back whole');
  });

  it('ends its processes in the pod when it is closed or disconnected, and no others', async () => {
    const other = await connect(rig.kubeconfig);
    const [witness, ...shells] = await Promise.all([enter(web), enter(web), enter(web, other.cluster)]);
    const pids = [];
    for (const shell of shells)
      pids.push(...(await shell.answers(`sh -c "echo pids $$ \\$\\$; exec sleep 998"`, /pids (\d+) (\d+)\s/)).slice(1));
    shells[0].exec.close();
    await other.close();
    // A zombie has no root.
    for (const pid of pids)
      await witness.answers(`while [ -d /proc/${pid}/root ]; do sleep 0.1; done; echo $?.`, /^0\./m);
    witness.exec.close();
  });

  it('tells a lost connection from an exit and from a disconnect', async () => {
    const far = await connect(network.kubeconfig);
    const lost = await enter(web, far.cluster);
    network.cut();
    assert.deepEqual(await lost.exec.ending, { type: 'lost' });
    const closed = await enter(web, far.cluster);
    await far.close();
    assert.deepEqual(await closed.exec.ending, { type: 'closed' });
  });

  it('enters the init container of a pod that is stuck in it', async () => {
    const shell = await enter(starting);
    await shell.answers('ps', /sleep 9999/);
    shell.exec.close();
  });

  it('says why there is no shell', async () => {
    const lacksShell = (pattern) => (error) => pattern.test(error.message) && error.cause instanceof NoShellError;
    await assert.rejects(enter(bare), lacksShell(/Pod \S+bare in test: the image of container main has no shell/));
    await assert.rejects(enter(broken), lacksShell(/container main is not running/));
    await assert.rejects(enter(web, live.cluster, 'nope'), /it has no container nope, only main/);
  });

  it('names the verb that a role lacks', async () => {
    const rules = [
      { apiGroups: [''], resources: ['pods/exec'], verbs: ['create'] },
      { apiGroups: [''], resources: ['pods'], verbs: ['get', 'list', 'watch'] },
    ];
    const user = await connect(await rig.userWith(rules));
    await assert.rejects(enter(baseline, user.cluster), /needs the verbs "get".* on pods\/exec/).finally(user.close);
  });

  describe('debug containers', () => {
    let shells;
    before(async () => {
      const [ofBare, ofBaseline, ofRestricted, ofBroken] = await Promise.all(
        [bare, baseline, restricted, broken].map((object) => debug(object)),
      );
      shells = { ofBare, ofBaseline, ofRestricted, ofBroken };
    });

    it('sees the processes and files of an image with no shell, and ends with its shell', async () => {
      await shells.ofBare.answers('cat /proc/1/root/secret; ps', /mine[^]*sleep 9999/);
      assert.deepEqual((await debugContainerOf(bare)).securityContext.capabilities, { add: ['SYS_PTRACE'] });
      shells.ofBare.exec.close();
      await until('its end', async () => (await rig.get(bare)).status.ephemeralContainerStatuses[0].state.terminated);
    });

    it('fits the Pod Security level', async () => {
      await shells.ofBaseline.answers('ps', /httpd/);
      assert.equal((await debugContainerOf(baseline)).securityContext.capabilities, undefined);
      await shells.ofRestricted.answers('id; cat /proc/1/root/tmp/index.html', /uid=1234[^]*restricted/);
    });

    it('joins a pod whose container does not run', async () => {
      await shells.ofBroken.answers('hostname', /broken/);
    });

    it("quotes the kubelet on an image that can't be pulled", async () => {
      await assert.rejects(
        debug(web, MISSING_IMAGE),
        /Can't debug Pod .* in test: .*127\.0\.0\.1:1.*connection refused/,
      );
    });
  });
});
