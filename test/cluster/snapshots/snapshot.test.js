import assert from 'node:assert/strict';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { allFindings, settled } from '../../../src/fleet/report.ts';
import { redactFinding } from '../../../src/model/redaction/findings.ts';
import { describe as nameOf } from '../../../src/model/resource.ts';
import { openSnapshot } from '../../../src/operations/snapshots/open.ts';
import { saveSnapshot } from '../../../src/operations/snapshots/save.ts';
import { targetOf } from '../../rig/fixtures/index.js';
import { needsNodes, sharedCluster, until } from '../../rig/index.js';
import { connect, startFleet } from '../../support/connect.js';
import { assertNoSecrets, LOG_LINE, plantSecrets } from '../../support/snapshot-secrets.js';

describe('saving a snapshot', () => {
  let cluster, planted, live, folder, offline;
  const save = async (name, options, parts = live) => {
    const file = path.join(folder, name);
    await saveSnapshot(parts, { context: 'test', path: file, ...options });
    return { file, text: fs.readFileSync(file, 'utf8') };
  };
  const open = async (file) => {
    await offline.fleet.closeAll();
    const opened = await openSnapshot(offline, file);
    await settled(offline.fleet);
    return opened;
  };
  const findingsOf = ({ model, diagnosis }) =>
    allFindings(diagnosis)
      .filter(({ cause }) => cause.namespace === planted.namespace)
      .map((finding) => redactFinding(model, finding, { includeLogs: true }))
      .map(({ title, cause, affects }) => ({ title, cause: nameOf(cause), affects: affects.map(nameOf).sort() }))
      .sort((a, b) => a.cause.localeCompare(b.cause));
  const apps = () => ({ context: 'test', ...targetOf(planted.apps) });
  /** The crash loop moves on between the save and the comparison, so they are tried until they meet. */
  const assertSameFindings = (count, expected, take) =>
    until('the same findings as live', async () => {
      await open(await take());
      assert.deepEqual(findingsOf(offline), expected());
      assert.equal(findingsOf(offline).length, count);
      return true;
    });

  before(async function () {
    needsNodes(this);
    folder = fs.mkdtempSync(path.join(os.tmpdir(), 'snapshots-'));
    offline = startFleet(path.join(folder, 'no-kubeconfig'));
    cluster = await sharedCluster();
    planted = await plantSecrets(cluster);
    live = await connect(cluster.kubeconfig);
  });

  after(async () => {
    await Promise.all([live?.close(), offline?.close(), planted?.remove()]);
    if (folder) fs.rmSync(folder, { recursive: true });
  });

  it('writes a List that kubectl reads, for its owner only, with no secret and no log', async () => {
    fs.writeFileSync(path.join(folder, 'all.json'), 'older', { mode: 0o644 });
    const { file, text } = await save('all.json');
    assertNoSecrets(text);
    assert.ok(!text.includes(LOG_LINE));
    assert.ok(!JSON.parse(text).items.some(({ kind }) => kind === 'Secret' || kind === 'ConfigMap'));
    assert.equal(fs.statSync(file).mode & 0o777, 0o600);
    const names = await cluster.kubectl('label', '--local', '-f', file, 'read=yes', '-o', 'name');
    assert.match(names, /^deployment\.apps\/cart$/m);
  });

  it('has the same findings as live, and logs when asked, redacted', async () => {
    await assertSameFindings(
      3,
      () => findingsOf(live),
      async () => {
        const { file, text } = await save('logs.json', { includeLogs: true });
        assert.ok(Object.values(JSON.parse(text).syncsleuth.logs).some((log) => log.includes(LOG_LINE)));
        return file;
      },
    );
    assertNoSecrets(fs.readFileSync(path.join(folder, 'logs.json'), 'utf8'));
  });

  it('takes one application with what it uses, and none of its neighbours', async () => {
    const ofApps = () => findingsOf(live).filter(({ affects }) => affects.includes(nameOf(apps())));
    await assertSameFindings(
      1,
      ofApps,
      async () => (await save('apps.json', { target: apps(), includeLogs: true })).file,
    );
    const text = fs.readFileSync(path.join(folder, 'apps.json'), 'utf8');
    assertNoSecrets(text);
    const kinds = [...new Set(JSON.parse(text).items.map(({ kind }) => kind))].sort();
    assert.equal(kinds.join(' '), 'Deployment Event GitRepository Kustomization Namespace Node Pod ReplicaSet');
    assert.equal(offline.model.isMissing({ ...targetOf(planted.release), context: 'snapshot:apps' }), false);
  });

  it('finds the same in the output of kubectl get', async () => {
    const kinds = 'kustomizations,helmreleases,gitrepositories,applications,deployments,replicasets,pods,events';
    await assertSameFindings(
      3,
      () => findingsOf(live),
      async () => {
        const file = path.join(folder, 'kubectl.yaml');
        fs.writeFileSync(file, await cluster.kubectl('get', kinds, '-n', planted.namespace, '-o', 'yaml'));
        return file;
      },
    );
  });

  it('records what a confined user may not list', async () => {
    const rules = [{ apiGroups: ['', 'apps'], resources: ['pods', 'deployments'], verbs: ['get', 'list', 'watch'] }];
    const confined = await connect(await cluster.userWith(rules, planted.namespace), {
      namespaces: [planted.namespace],
    });
    try {
      const { name: context } = await open((await save('confined.json', {}, confined)).file);
      const coverage = (kind, namespace) => offline.model.coverage({ context, group: '', kind, namespace });
      const coverages = [
        coverage('Pod', planted.namespace),
        coverage('Pod', 'default'),
        coverage('Node'),
        coverage('Event', planted.namespace),
      ];
      assert.deepEqual(coverages, ['loaded', 'unknown', 'forbidden', 'forbidden']);
    } finally {
      await confined.close();
    }
  });

  it('leaves the old file, and no other, when it is cancelled or fails', async () => {
    fs.mkdirSync(path.join(folder, 'kept'));
    const file = path.join(folder, 'kept/shop.json');
    fs.writeFileSync(file, 'older');
    const controller = new AbortController();
    setImmediate(() => controller.abort());
    await assert.rejects(save('kept/shop.json', { signal: controller.signal }), { name: 'AbortError' });
    await assert.rejects(save('kept/none/shop.json', { target: apps() }), /its folder does not exist/);
    assert.deepEqual([fs.readdirSync(path.dirname(file)), fs.readFileSync(file, 'utf8')], [['shop.json'], 'older']);
  });
});
