import assert from 'node:assert/strict';
import { allFindings } from '../../../src/fleet/report.ts';
import { react } from '../../../src/model/reactive.ts';
import { job, merge, pod, statefulSet } from '../../rig/fixtures/index.js';
import { needsNodes, sharedCluster, until } from '../../rig/index.js';
import { connect } from '../../support/connect.js';
import { check } from '../../unit/diagnosis/support/world.js';
import { releaseLabels, rolledBack, SCENARIOS, web } from './scenarios.js';

const TIMEOUT_MS = 200_000;

describe('diagnosis on real kubelets and controllers', () => {
  let cluster, connection, recorder, stuckPod;
  const namespaces = new Map();
  /** Of every finding that was ever shown: from its id to its title, and the namespaces that it touched. */
  const everShown = new Map();
  const stories = {};

  const isIn = (namespace) => (finding) =>
    [finding.cause, ...finding.affects].some((ref) => ref.namespace === namespace);
  const applyIn = (namespace, objects) =>
    cluster.apply(objects.map((object) => merge(object, { metadata: { namespace } })));

  async function setUp(name, objects, labels) {
    const namespace = await cluster.newNamespace('fault', labels);
    namespaces.set(name, namespace);
    await applyIn(namespace, objects(namespace));
    return namespace;
  }

  function onlyFinding(namespace, { affectedCount, ...expected }, { diagnosis } = connection) {
    const probe = () => {
      const findings = allFindings(diagnosis).filter(isIn(namespace));
      assert.equal(findings.length, 1, `findings: ${JSON.stringify(findings.map(({ title }) => title))}`);
      if (affectedCount) assert.equal(findings[0].affects.length, affectedCount);
      return check(findings[0], expected);
    };
    return until(`the finding in ${namespace}`, probe, TIMEOUT_MS);
  }

  const readyPods = (namespace, count, isWanted = () => true) => {
    const probe = async () => {
      const pods = (await cluster.list('Pod', { namespace })).filter(({ status }) => status.phase !== 'Succeeded');
      return (
        pods.length === count && pods.every((one) => one.status.containerStatuses?.[0].ready && isWanted(one)) && pods
      );
    };
    return until(`${count} ready pods in ${namespace}`, probe, TIMEOUT_MS);
  };

  async function rollBack() {
    const namespace = await setUp('rollback', (namespace) => [web({ labels: releaseLabels(namespace) })]);
    const labels = releaseLabels(namespace);
    await readyPods(namespace, 1);
    const upgrading = merge(rolledBack(), { status: { conditions: [] } });
    const neverReady = { readinessProbe: { tcpSocket: { port: 9 } } };
    await applyIn(namespace, [
      upgrading,
      web({ labels, script: 'echo FATAL: no database; exit 3', container: neverReady }),
    ]);
    const { id } = await onlyFinding(namespace, { evidence: /FATAL: no database/ });
    const backOffs = () => cluster.list('Event', { namespace, fieldSelector: 'reason=BackOff' });
    await until('a back-off event', async () => (await backOffs()).length > 0, TIMEOUT_MS);
    await applyIn(namespace, [web({ labels }), rolledBack()]);
    await readyPods(namespace, 1);
    return { namespace, id };
  }

  async function rollOutNormally() {
    const slowToStart = { readinessProbe: { httpGet: { port: 'http' }, initialDelaySeconds: 2, periodSeconds: 1 } };
    const namespace = await setUp('normal', () => [
      web({ container: slowToStart }),
      job({ name: 'once', node: 'node-1' }),
    ]);
    await readyPods(namespace, 1);
    await applyIn(namespace, [web({ container: slowToStart, replicas: 2, podLabels: { version: '2' } })]);
    const [evicted] = await readyPods(namespace, 2, ({ metadata }) => metadata.labels.version === '2');
    const { name } = evicted.metadata;
    await cluster.request('POST', `/api/v1/namespaces/${namespace}/pods/${name}/eviction`, {
      apiVersion: 'policy/v1',
      kind: 'Eviction',
      metadata: { name },
    });
    await readyPods(namespace, 2, ({ metadata }) => metadata.name !== name);
    return namespace;
  }

  async function loseNode() {
    const tolerations = [
      { key: 'node.kubernetes.io/unreachable', operator: 'Exists', effect: 'NoExecute', tolerationSeconds: 1 },
    ];
    const options = { node: 'node-2', podSpec: { tolerations } };
    const namespace = await setUp('node', () => [web(options), statefulSet({ name: 'db', ...options })]);
    await readyPods(namespace, 2);
    await cluster.freeze('node-2');
    return namespace;
  }

  before(async function () {
    needsNodes(this);
    cluster = await sharedCluster();
    connection = await connect(cluster.kubeconfig);
    recorder = react(() => {
      for (const finding of allFindings(connection.diagnosis)) everShown.set(finding.id, finding);
    });
    const metadata = { finalizers: ['example.com/never'] };
    const namespace = await setUp('stuck', () => [
      pod({ name: 'report', metadata, podSpec: { schedulerName: 'none' } }),
    ]);
    await cluster.delete((stuckPod = { kind: 'Pod', namespace, name: 'report' }));
    for (const story of [loseNode, rollBack, rollOutNormally]) (stories[story.name] = story()).catch(() => {});
    await Promise.all(Object.entries(SCENARIOS).map(([name, { objects, labels }]) => setUp(name, objects, labels)));
  });

  after(async () => {
    if (!connection) return;
    recorder.dispose();
    await Promise.allSettled(Object.values(stories));
    await connection.close();
    await cluster.patch(stuckPod, { metadata: { finalizers: null } });
    await Promise.all([...namespaces.values()].map((name) => cluster.delete({ kind: 'Namespace', name })));
    await cluster.restore();
  });

  for (const [name, { expected }] of Object.entries(SCENARIOS)) {
    it(name, async () => void (await onlyFinding(namespaces.get(name), expected)));
  }

  it('F16 keeps the crash and its log through a rollback, and finds it in the events afterwards', async () => {
    const { namespace, id } = await stories.rollBack;
    const expected = {
      title: 'Container main crashes with exit code 3',
      chain: ['HelmRelease shop', 'Deployment web'],
    };
    const finding = await onlyFinding(namespace, {
      ...expected,
      evidence: [/FATAL: no database/, /Helm upgrade failed/],
    });
    assert.equal(finding.id, id);
    const latecomer = await connect(cluster.kubeconfig, { namespaces: [namespace] });
    await onlyFinding(
      namespace,
      { cause: 'Deployment web', evidence: /Back-off restarting failed container/ },
      latecomer,
    ).finally(latecomer.close);
  });

  it('F34 makes one finding of a lost node, its terminating pods and a replacement that only it could take', async () => {
    const expected = {
      title: 'Node node-2 stopped responding',
      cause: 'Node node-2',
      evidence: /Kubelet stopped posting/,
    };
    const namespace = await stories.loseNode;
    await until(
      'three pods to be put down to the node',
      async () => {
        const { affects } = await onlyFinding(namespace, expected);
        return affects.filter((ref) => ref.namespace === namespace && ref.kind === 'Pod').length === 3;
      },
      TIMEOUT_MS,
    );
  });

  it('F36 finds a pod that is stuck on a finalizer', async () => {
    await onlyFinding(stuckPod.namespace, { severity: 'warning', cause: 'Pod report', evidence: /example.com\/never/ });
  });

  it('never raised anything for a rollout, a scale-up, an eviction or a completed Job', async () => {
    const shown = [...everShown.values()].filter(isIn(await stories.rollOutNormally));
    assert.deepEqual(
      shown.map(({ title }) => title),
      [],
    );
  });
});
