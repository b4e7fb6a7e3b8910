import assert from 'node:assert/strict';
import { allFindings } from '../../../src/fleet/report.ts';
import { react } from '../../../src/model/reactive.ts';
import { daemonSet, deployment, manifest, statefulSet } from '../../rig/fixtures/index.js';
import { needsNodes, sharedCluster, until } from '../../rig/index.js';
import { connect } from '../../support/connect.js';

const TIMEOUT_MS = 200_000;

describe('diagnosis of a node drain', () => {
  let cluster, connection, namespace, recorder;

  before(async function () {
    needsNodes(this);
    cluster = await sharedCluster();
    namespace = await cluster.newNamespace('drain');
    connection = await connect(cluster.kubeconfig);
  });

  after(async () => {
    if (!connection) return;
    recorder?.dispose();
    await connection.close();
    await cluster.delete({ kind: 'Namespace', name: namespace });
    await cluster.restore();
  });

  it('raises nothing while kubectl drains a node and its pods start on the other', async () => {
    const shown = new Set();
    recorder = react(() => {
      for (const { title, cause, affects } of allFindings(connection.diagnosis))
        if (cause.kind === 'Node' || [cause, ...affects].some((ref) => ref.namespace === namespace)) shown.add(title);
    });
    const podLabels = { drained: namespace };
    const container = { readinessProbe: { httpGet: { port: 'http' }, periodSeconds: 1 } };
    const options = { namespace, podLabels, container };
    const readyOn = (node, count) => {
      const probe = async () => {
        const pods = await cluster.list('Pod', { namespace, fieldSelector: `spec.nodeName=${node}` });
        return pods.length === count && pods.every(({ status }) => status.containerStatuses?.[0].ready);
      };
      return until(`${count} ready pods on ${node}`, probe, TIMEOUT_MS);
    };
    const budget = { maxUnavailable: 1, selector: { matchLabels: { app: 'web' } } };

    await cluster.kubectl('cordon', 'node-1');
    await cluster.apply(
      deployment({ name: 'web', ...options }),
      statefulSet({ name: 'db', ...options }),
      daemonSet({ name: 'agent', node: 'node-2', ...options }),
      manifest('policy/v1', 'PodDisruptionBudget', { name: 'web', namespace }, budget),
    );
    await readyOn('node-2', 3);
    // Both nodes are cordoned for a moment, as when a pool is replaced: the new pods have nowhere to go.
    await cluster.kubectl('drain', 'node-2', '--ignore-daemonsets', `--pod-selector=drained=${namespace}`);
    await cluster.kubectl('uncordon', 'node-1');
    await readyOn('node-1', 2);
    await readyOn('node-2', 1);
    assert.deepEqual([...shown], []);
  });
});
