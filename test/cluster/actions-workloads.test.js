import assert from 'node:assert/strict';
import { deletePod, restart } from '../../src/operations/actions/actions.ts';
import { daemonSet, deployment, fluxLabels, kustomization, pod, statefulSet } from '../rig/fixtures/index.js';
import { needsNodes, sharedCluster, until } from '../rig/index.js';
import { recordWrites, refTo, startAction, startWait } from '../support/actions.js';
import { connect } from '../support/connect.js';

describe('Workload actions', () => {
  let cluster, namespace, connection, writesTo, web, db, agent, fragile, settings;
  const start = (...args) => startAction(connection, ...args);
  const podsOf = ({ metadata: { name } }) => cluster.list('Pod', { namespace, labelSelector: `app=${name}` });
  const unscheduled = (name, options) => pod({ name, namespace, node: 'nowhere', ...options });

  before(async function () {
    needsNodes(this);
    cluster = await sharedCluster();
    namespace = await cluster.newNamespace('workload-actions');
    connection = await connect(cluster.kubeconfig);
    writesTo = recordWrites(connection);
    const container = { envFrom: [{ configMapRef: { name: 'settings' } }] };
    [settings, web, db, agent, fragile] = await cluster.apply(
      { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'settings', namespace } },
      deployment({ name: 'web', namespace }),
      statefulSet({ name: 'db', namespace }),
      daemonSet({ name: 'agent', namespace, node: 'node-1' }),
      deployment({ name: 'fragile', namespace, container }),
    );
    await Promise.all([web, db, agent, fragile].map((workload) => startWait(connection, workload).result));
  });

  after(async () => {
    await connection?.close();
    if (namespace) await cluster.delete({ kind: 'Namespace', name: namespace });
  });

  it('restarts each kind of workload, and returns only when new pods are ready', async () => {
    const check = async (workload) => {
      const [before] = await podsOf(workload);
      const run = start(restart(), workload);
      assert.match(await run.result, /^Restarted \w+ \S+ in test\. 1\/1 ready\.$/);
      const [after] = (await podsOf(workload)).filter(({ metadata }) => metadata.uid !== before.metadata.uid);
      assert.equal(after.status.conditions.find(({ type }) => type === 'Ready').status, 'True');
      const name = 'kubectl.kubernetes.io/restartedAt';
      const annotations = { [name]: after.metadata.annotations[name] };
      assert.deepEqual(writesTo(workload), [{ spec: { template: { metadata: { annotations } } } }]);
      assert.deepEqual(run.confirmations, [{ words: 'Restart', detail: 'Its pods are replaced by a rolling update.' }]);
    };
    await Promise.all([web, db, agent].map(check));
  });

  it("ends in the finding when the new pod can't start, long before the rollout's deadline", async () => {
    await cluster.delete(settings);
    const error = await start(restart(), fragile).result.catch((error) => error);
    assert.match(error.message, /failed\. Its new pod fragile-\S+ is CreateContainerConfigError\. Cause: /);
    assert.ok(error.message.includes(error.finding.title));
  });

  it('refuses a restart that would replace no pod, and warns of one that stops them all', async () => {
    const idle = { namespace, replicas: 0 };
    const [paused, manual, abrupt] = await cluster.apply(
      deployment({ ...idle, name: 'paused', spec: { paused: true } }),
      statefulSet({ ...idle, name: 'manual', spec: { updateStrategy: { type: 'OnDelete' } } }),
      deployment({ ...idle, name: 'abrupt', spec: { strategy: { type: 'Recreate' } } }),
    );
    await assert.rejects(start(restart(), paused).result, /paused, so no pod would be replaced/);
    await assert.rejects(start(restart(), manual).result, /OnDelete, so no pod would be replaced/);
    assert.deepEqual([paused, manual].flatMap(writesTo), []);
    const run = start(restart(), abrupt);
    await run.result;
    assert.match(run.confirmations[0].detail, /all its pods stop before any new one starts/);
  });

  it('deletes a pod, and is not misled by a successor of the same name', async () => {
    const [doomed] = await podsOf(db);
    await until('the pod in the model', () => connection.model.get(refTo(doomed)));
    const run = start(deletePod(), doomed);
    assert.match(await run.result, /^Deleted Pod \S+\/db-0 in test\.$/);
    assert.notEqual((await cluster.get(doomed))?.metadata.uid, doomed.metadata.uid);
    assert.deepEqual(writesTo(doomed), [{ preconditions: { uid: doomed.metadata.uid } }]);
    assert.match(run.confirmations[0].detail, /^StatefulSet \S+\/db will replace it\.$/);
  });

  it('spares a pod that took the name while the confirmation was open', async () => {
    const bare = unscheduled('bare');
    await cluster.apply(bare);
    const run = start(deletePod(), bare, { whileAsking: () => cluster.delete(bare).then(() => cluster.apply(bare)) });
    await assert.rejects(run.result, /replaced by another of that name, which was left alone/);
    assert.ok(await cluster.get(bare));
    assert.equal(run.confirmations[0].detail, 'Nothing owns it, so nothing will replace it.');
  });

  it('says that Git brings a pod back, and what holds up its deletion', async () => {
    const labels = fluxLabels(kustomization({ name: 'apps', namespace: 'elsewhere' }));
    const [held] = await cluster.apply(unscheduled('held', { labels, metadata: { finalizers: ['example.com/hold'] } }));
    const run = start(deletePod(), held);
    await run.shows(/finalizers let go: example\.com\/hold/);
    await cluster.patch(held, { metadata: { finalizers: null } });
    await run.result;
    assert.match(run.confirmations[0].detail, /Kustomization elsewhere\/apps will create it again/);
  });
});
