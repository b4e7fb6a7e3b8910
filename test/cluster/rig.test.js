import assert from 'node:assert/strict';
import * as fixtures from '../rig/fixtures/index.js';
import { needsNodes, sharedCluster, until } from '../rig/index.js';

describe('the test rig', () => {
  let cluster, namespace;
  before(async () => {
    cluster = await sharedCluster();
    namespace = await cluster.newNamespace('rig');
  });

  it('builds GitOps objects and statuses that the CRDs accept whole', async () => {
    const objects = [fixtures.service({ name: 'web', namespace }), fixtures.namespace(namespace)];
    const operation = { phase: 'Failed', message: 'one or more objects failed to apply' };
    const conditions = [{ type: 'SyncError', message: 'failed' }];
    const manifests = [true, false, 'Unknown'].flatMap((ready, index) => {
      const named = { name: `object-${index}`, namespace };
      const release = fixtures.helmRelease(named);
      return [
        fixtures.gitRepository({ ...named, status: fixtures.sourceStatus({ ready }) }),
        fixtures.kustomization({ ...named, status: fixtures.kustomizationStatus({ ready, objects }) }),
        { ...release, status: fixtures.helmReleaseStatus(release, { ready, objects }) },
        fixtures.application({ ...named, status: fixtures.applicationStatus({ objects, operation, conditions }) }),
      ];
    });
    const stored = await cluster.apply(manifests);
    assert.deepEqual(
      stored.map(({ status }) => status),
      manifests.map(({ status }) => status),
    );
    await Promise.all(manifests.map((manifest) => cluster.delete(manifest)));
    assert.equal(await cluster.get(manifests[0]), undefined);
  });

  it('makes a user with just the given rules', async () => {
    const kubeconfig = await cluster.userWith([{ apiGroups: [''], resources: ['pods'], verbs: ['list'] }], namespace);
    await cluster.kubectl('--kubeconfig', kubeconfig, 'get', 'pods');
    await assert.rejects(cluster.kubectl('--kubeconfig', kubeconfig, 'get', 'pods', '-A'), /forbidden/);
  });

  it('runs the workload fixtures', async function () {
    needsNodes(this);
    const { statefulSet, daemonSet, job } = fixtures;
    await cluster.apply(
      [statefulSet, daemonSet, job].map((build, index) => build({ name: `app-${index}`, namespace })),
    );
    await until('the pods to run', async () => {
      const phases = (await cluster.list('Pod', { namespace })).map(({ status }) => status.phase);
      assert.deepEqual(phases, ['Running', 'Running', 'Running', 'Succeeded']);
      return true;
    });
  });

  after(() => cluster.delete({ kind: 'Namespace', name: namespace }));
});
