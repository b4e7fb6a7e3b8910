import assert from 'node:assert/strict';
import { Model } from '../../../../src/model/model.ts';
import { securityContextsFor } from '../../../../src/operations/shells/debug-shell.ts';
import { isLeftover } from '../../../../src/operations/shells/leftovers.ts';
import { hostOf, nodePod } from '../../../../src/operations/shells/node-pod.ts';
import { whyUnusable } from '../../../../src/operations/shells/node-shell.ts';

describe('the pod of a node shell', () => {
  it('suits the host', () => {
    const hostWith = (nodeInfo, labels = {}) => hostOf({ labels, status: { nodeInfo } });
    assert.equal(hostWith({ osImage: 'Talos (v1.9.0)' }), 'shell-less');
    assert.equal(hostWith({ osImage: 'Bottlerocket OS 1.30.0 (aws-k8s-1.31)' }), 'shell-less');
    assert.equal(hostWith({ osImage: 'Ubuntu 24.04 LTS' }), 'linux');
    assert.equal(hostWith(undefined, { 'kubernetes.io/os': 'windows' }), 'windows');
    assert.equal(hostOf(undefined), 'linux');
  });

  it('has a deadline, no token, no priority and a short name on any node', () => {
    for (const host of ['linux', 'shell-less', 'windows']) {
      const { metadata, spec } = nodePod(`${'n'.repeat(63)}.eu-west-1.compute.internal`, host, { owner: 'me' });
      assert.match(metadata.name, /^[a-z0-9-]{1,63}$/);
      assert.equal(spec.activeDeadlineSeconds, 8 * 3600);
      assert.equal(spec.automountServiceAccountToken, false);
      assert.equal(spec.priorityClassName, undefined);
      assert.match(spec.containers[0].image, /:v?\d+\.\d+\.\d+$/);
      // The kubelet would expand these.
      assert.doesNotMatch(spec.containers[0].command.join(' '), /\$[$(]/);
    }
  });

  it('is tried on a node that lacks only its pod network', () => {
    const why = (message) => whyUnusable({ status: { conditions: [{ type: 'Ready', status: 'False', message }] } });
    const network =
      'container runtime network not ready: NetworkReady=false reason:NetworkPluginNotReady message:Network plugin returns error: cni plugin not initialized';
    assert.equal(why(network), undefined);
    assert.match(why(`[container runtime is down, ${network}]`), /container runtime is down/);
    assert.match(why(undefined), /not ready/);
  });

  it('is left over once ended or long pending, and never while it runs', () => {
    const isOver = (phase, minutes) => {
      const creationTimestamp = new Date(Date.now() - minutes * 60_000).toISOString();
      return isLeftover(new Model(), { context: 'test', creationTimestamp, status: { phase } });
    };
    assert.deepEqual([isOver('Failed', 0), isOver('Succeeded', 0), isOver('Pending', 20)], [true, true, true]);
    assert.deepEqual([isOver('Pending', 6), isOver('Running', 9999)], [false, false]);
  });
});

describe('a debug container', () => {
  it('never runs as root in a pod that forbids it, though only the image names the user', () => {
    const spec = { securityContext: { runAsNonRoot: true }, containers: [{ name: 'main' }] };
    const users = (status) => securityContextsFor({ spec, status }, 'main').map(({ runAsUser }) => runAsUser);
    assert.deepEqual(users({}), [65534, 65534, 65534]);
    assert.deepEqual(users({ containerStatuses: [{ name: 'main', user: { linux: { uid: 7 } } }] }), [7, 7, 7]);
  });
});
