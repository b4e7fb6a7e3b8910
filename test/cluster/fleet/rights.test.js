import assert from 'node:assert/strict';
import { shownStateOf } from '../../../src/fleet/shown-state.ts';
import { locate, resolveTarget } from '../../../src/fleet/targets.ts';
import { DEPLOYMENT, POD } from '../../../src/model/kinds.ts';
import { until as whenModel } from '../../../src/model/reactive.ts';
import { deployment, kustomization, kustomizationStatus } from '../../rig/fixtures/index.js';
import { sharedCluster, until } from '../../rig/index.js';
import { connect } from '../../support/connect.js';

const KUSTOMIZATION = { group: 'kustomize.toolkit.fluxcd.io', kind: 'Kustomization' };
const READ = ['get', 'list', 'watch'];
const everything = [{ apiGroups: ['*'], resources: ['*'], verbs: READ }];

describe('limited rights', () => {
  let cluster, home, shop, secret, connection;
  const open = async (...args) => (connection = await connect(...args));
  const namespacesOf = (kind) =>
    connection.model
      .ofKind('test', kind)
      .map(({ namespace }) => namespace)
      .sort();
  const applier = () => ({ context: 'test', ...KUSTOMIZATION, namespace: home, name: 'apps' });

  /** Binds a role to the user of a kubeconfig that is confined to `home`. */
  async function grant(kubeconfig, rules, namespace) {
    const user = await cluster.kubectl(
      '--kubeconfig',
      kubeconfig,
      'auth',
      'whoami',
      '-o',
      'jsonpath={.status.userInfo.username}',
    );
    const apiVersion = 'rbac.authorization.k8s.io/v1';
    const metadata = { name: `more-${user.replaceAll(':', '-')}`, namespace };
    const kind = namespace ? 'Role' : 'ClusterRole';
    const binding = {
      roleRef: { apiGroup: 'rbac.authorization.k8s.io', kind, name: metadata.name },
      subjects: [{ kind: 'User', name: user }],
    };
    await cluster.apply(
      { apiVersion, kind, metadata, rules },
      { apiVersion, kind: `${kind}Binding`, metadata, ...binding },
    );
    const question = [
      'auth',
      'can-i',
      'list',
      rules[0].resources[0].replace('*', 'pods'),
      ...(namespace ? ['--namespace', namespace] : []),
    ];
    await until('the role to count', () => cluster.kubectl('--kubeconfig', kubeconfig, ...question));
  }

  before(async () => {
    cluster = await sharedCluster();
    [home, shop, secret] = await Promise.all(['home', 'shop', 'secret'].map((name) => cluster.newNamespace(name)));
    const workloads = [home, shop, secret].map((namespace) => deployment({ name: 'web', namespace, replicas: 0 }));
    await cluster.apply(
      workloads,
      kustomization({ name: 'apps', namespace: home, status: kustomizationStatus({ objects: [workloads[1]] }) }),
    );
  });

  afterEach(() => connection?.close());

  after(() => Promise.all([home, shop, secret].map((name) => cluster.delete({ kind: 'Namespace', name }))));

  it("shows a confined user the context's namespace, and calls health that lies beyond it unknown", async () => {
    const { cluster: live, model } = await open(await cluster.userWith(everything, home));
    assert.equal(live.status().state, 'live');
    assert.deepEqual(
      [namespacesOf(DEPLOYMENT), namespacesOf(KUSTOMIZATION), live.confinedTo()],
      [[home], [home], [home]],
    );
    assert.deepEqual(live.unreadable(), ['namespaces', 'nodes']);
    assert.equal(model.coverage({ context: 'test', group: '', kind: 'Pod', namespace: shop }), 'forbidden');
    assert.equal(shownStateOf(connection, applier()).state, 'unknown');
  });

  it('follows GitOps objects into the other namespaces that the user may see', async () => {
    const kubeconfig = await cluster.userWith(everything, home);
    await grant(kubeconfig, everything, shop);
    await open(kubeconfig);
    assert.deepEqual(namespacesOf(DEPLOYMENT), [home, shop]);
    assert.equal(shownStateOf(connection, applier()).state, 'healthy');
  });

  it('finds the namespaces of a user who may list them', async () => {
    const kubeconfig = await cluster.userWith(everything, home);
    await grant(kubeconfig, everything, secret);
    await grant(kubeconfig, [{ apiGroups: [''], resources: ['namespaces'], verbs: READ }]);
    await open(kubeconfig);
    assert.deepEqual(namespacesOf(DEPLOYMENT), [home, secret]);
  });

  it('takes up new rights on Refresh', async () => {
    const kubeconfig = await cluster.userWith(everything, home);
    const { cluster: live } = await open(kubeconfig);
    await grant(kubeconfig, everything);
    live.refresh();
    await until(
      'everything',
      () => live.unreadable().length === 0 && !live.confinedTo() && namespacesOf(DEPLOYMENT).includes(secret),
    );
    assert.ok(namespacesOf(DEPLOYMENT).includes(home));
  });

  it('shows nothing as live that may be listed but not watched, also after Refresh', async () => {
    const { cluster: live, fleet } = await open(
      await cluster.userWith([{ apiGroups: ['apps'], resources: ['deployments'], verbs: ['list'] }]),
    );
    const isRefused = () => live.unreadable().includes('deployments.apps') && namespacesOf(DEPLOYMENT).length === 0;
    await until('the refusal', isRefused);
    const listedAgain = whenModel(() => namespacesOf(DEPLOYMENT).length > 0);
    await fleet.refresh('test');
    await listedAgain;
    await until('the refusal again', isRefused);
  });

  it('tells a group that is forbidden from one that is not installed', async () => {
    const { model, cluster: live } = await open(cluster.kubeconfig, { context: 'test-viewer' });
    const coverageOf = (kind) => model.coverage({ context: 'test-viewer', group: kind.group, kind: kind.kind });
    assert.deepEqual([POD, KUSTOMIZATION, { group: 'example.com', kind: 'Absent' }].map(coverageOf), [
      'loaded',
      'forbidden',
      'not-installed',
    ]);
    assert.ok(live.unreadable().includes('kustomizations.kustomize.toolkit.fluxcd.io'));
  });

  it('names the verb and the resource that a command lacks', async () => {
    const { fleet, cluster: live } = await open(cluster.kubeconfig, { context: 'test-nobody' });
    assert.ok(live.unreadable().includes('pods'));
    const ref = await resolveTarget(fleet, { kind: 'Deployment', namespace: shop, name: 'web' });
    await assert.rejects(locate(connection, ref), /test-nobody: .*\bget\b.*deployments/);
  });

  it('watches only the namespaces of the setting', async () => {
    const { model } = await open(cluster.kubeconfig, { namespaces: [home, secret] });
    assert.deepEqual(namespacesOf(DEPLOYMENT), [home, secret]);
    assert.equal(model.coverage({ context: 'test', group: '', kind: 'Pod', namespace: shop }), 'unknown');
  });
});
