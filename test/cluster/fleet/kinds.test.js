import assert from 'node:assert/strict';
import { settled } from '../../../src/fleet/report.ts';
import { minimalCrd, startCluster, until } from '../../rig/index.js';
import { connect } from '../../support/connect.js';

describe('kinds that come and go', () => {
  const group = 'helm.toolkit.fluxcd.io';
  const release = { context: 'test', group, kind: 'HelmRelease', namespace: 'default', name: 'shop' };
  const crdAt = (version) => minimalCrd({ kind: 'HelmRelease', apiVersion: `${group}/${version}` });
  let cluster, connection, model;

  async function install() {
    await cluster.apply(crdAt('v2beta1'));
    const path = `/apis/${group}/v2beta1/namespaces/default/helmreleases`;
    await until('the kind', () =>
      cluster.request('POST', path, {
        apiVersion: `${group}/v2beta1`,
        kind: 'HelmRelease',
        metadata: { name: 'shop' },
      }),
    );
    await until('the release', () => model.get(release));
  }

  before(async () => {
    cluster = await startCluster({ crds: false, controllers: false });
    connection = await connect(cluster.kubeconfig);
    ({ model } = connection);
  });

  after(async () => {
    await connection?.close();
    await cluster?.stop();
  });

  it('follows a CRD that is installed, upgraded, removed and installed again', async () => {
    assert.equal(model.coverage(release), 'not-installed');
    await install();

    const versions = [
      { ...crdAt('v2beta1').spec.versions[0], served: false, storage: false },
      crdAt('v2').spec.versions[0],
    ];
    await cluster.patch(crdAt('v2'), { spec: { versions } });
    await until('the new version', () => model.get(release)?.apiVersion === `${group}/v2`);

    await cluster.delete(crdAt('v2'));
    await until(
      'its removal',
      async () =>
        !model.get(release) && model.coverage(release) === 'not-installed' && !(await cluster.get(crdAt('v2'))),
    );
    await install();
    assert.equal(connection.cluster.status().state, 'live');
  });

  it('stays live beside a broken aggregated API', async () => {
    const spec = {
      group: 'metrics.k8s.io',
      version: 'v1beta1',
      groupPriorityMinimum: 100,
      versionPriority: 100,
      service: { namespace: 'default', name: 'absent' },
      insecureSkipTLSVerify: true,
    };
    await cluster.apply({
      apiVersion: 'apiregistration.k8s.io/v1',
      kind: 'APIService',
      metadata: { name: 'v1beta1.metrics.k8s.io' },
      spec,
    });
    await until('the broken group', async () => {
      connection.cluster.refresh();
      await settled(connection.fleet);
      return model.coverage({ context: 'test', group: spec.group, kind: 'PodMetrics' }) === 'unknown';
    });
    assert.deepEqual(
      [connection.cluster.status().state, connection.cluster.unreadable(), !!model.get(release)],
      ['live', [], true],
    );
  });
});
