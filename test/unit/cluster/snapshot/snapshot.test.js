import assert from 'node:assert/strict';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { stringify } from 'yaml';
import { MAX_FILE_MIB } from '../../../../src/cluster/snapshot/format.ts';
import { allFindings, settled } from '../../../../src/fleet/report.ts';
import { eventsOf } from '../../../../src/model/events.ts';
import { openSnapshot } from '../../../../src/operations/snapshots/open.ts';
import { startFleet } from '../../../support/connect.js';

const FORMAT_1 = path.join(import.meta.dirname, 'format-1.snapshot');
const saved = fs.readFileSync(FORMAT_1, 'utf8');
const { items } = JSON.parse(saved);
const [event, , pod] = items;
const list = { apiVersion: 'v1', items, kind: 'List' };
const json = (value) => `${JSON.stringify(value, null, 4)}\n`;
const asPowerShell = (text) => Buffer.from(`\ufeff${text.replaceAll('\n', '\r\n')}`, 'utf16le');

describe('opening a snapshot', () => {
  let folder, parts;
  const write = (name, contents) => {
    const file = path.join(folder, name);
    fs.writeFileSync(file, contents);
    return file;
  };
  const open = (contents, name = 'shop.txt') => openSnapshot(parts, write(name, contents));
  const podRef = ({ name: context }, name = 'cart', namespace = 'shop') => ({
    context,
    group: '',
    kind: 'Pod',
    namespace,
    name,
  });
  const causes = async () => {
    await settled(parts.fleet);
    return allFindings(parts.diagnosis).map(({ cause }) => cause.name);
  };

  beforeEach(() => {
    folder = fs.mkdtempSync(path.join(os.tmpdir(), 'snapshot-'));
    parts = startFleet(path.join(folder, 'kubeconfig'));
  });
  afterEach(async () => {
    await parts.close();
    fs.rmSync(folder, { recursive: true });
  });

  for (const [form, contents] of Object.entries({ 'as saved': saved, reformatted: json(JSON.parse(saved)) })) {
    it(`reads format 1, ${form}`, async () => {
      const cluster = await open(contents);
      const { model } = parts;
      const context = cluster.name;
      assert.deepEqual(
        [context, cluster.status().state, cluster.unreadable()],
        ['snapshot:shop', 'snapshot', ['nodes']],
      );
      assert.equal(model.now(context), Date.parse('2026-01-01T00:02:00Z'));
      assert.deepEqual(await causes(), ['cart']);
      assert.deepEqual(await cluster.read(podRef(cluster)), pod);
      assert.equal(model.logTail(model.get(podRef(cluster)), 'main'), 'no queue at ••••••');
      assert.deepEqual(
        ['gone', 'other'].map((name) => model.isMissing(podRef(cluster, name))),
        [true, false],
      );
      assert.equal(model.coverage({ context, group: '', kind: 'Node' }), 'forbidden');
      assert.equal(model.coverage({ context, group: 'argoproj.io', kind: 'Application' }), 'not-installed');
      const apps = model.get({
        ...podRef(cluster, 'apps'),
        group: 'kustomize.toolkit.fluxcd.io',
        kind: 'Kustomization',
      });
      assert.match(apps.status.previousRevision, /8be04d1/);
    });
  }

  const { involvedObject: regarding, message: note, count, lastTimestamp, ...common } = event;
  const newEvent = {
    ...common,
    apiVersion: 'events.k8s.io/v1',
    regarding,
    note,
    deprecatedCount: count,
    deprecatedLastTimestamp: lastTimestamp,
  };
  const typedList = ({ kind, apiVersion, ...item }) => ({ kind: `${kind}List`, apiVersion, items: [item] });
  for (const [form, contents] of Object.entries({
    'a JSON List': json(list),
    'JSON Lists appended with >>': items.map((item) => json({ ...list, items: [item] })).join(''),
    "a YAML List from PowerShell's >": asPowerShell(stringify(list)),
    'JSON in a Markdown fence, with a byte order mark': `\ufeff\`\`\`json\n${json(list)}\`\`\`\n`,
    'several YAML documents': `# dump\n---\n${items.map((item) => stringify(item)).join('---\n')}---\n`,
    'YAML appended with >>': items.map((item) => stringify(item)).join(''),
    "the server's typed lists, appended": items.map(typedList).map(json).join(''),
    'an array, with an events.k8s.io event': json([newEvent, ...items.slice(1)]),
  })) {
    it(`reads ${form}`, async () => {
      const cluster = await open(contents);
      assert.deepEqual(await cluster.read(podRef(cluster)), pod);
      const [{ message, count, lastTime }] = eventsOf(parts.model, podRef(cluster));
      assert.deepEqual([message, count, lastTime], [note, 3, lastTimestamp]);
      assert.deepEqual(await causes(), ['cart']);
    });
  }

  it("takes nothing for missing that kubectl's output lacks", async () => {
    const cluster = await open(json(list));
    const coverage = (kind, namespace) => parts.model.coverage({ context: cluster.name, group: '', kind, namespace });
    assert.deepEqual(
      [coverage('Pod', 'shop'), coverage('Pod', 'blog'), coverage('Node')],
      ['loaded', 'unknown', 'unknown'],
    );
    assert.equal(parts.model.isMissing(podRef(cluster, 'other')), false);
    await open(stringify(pod));
    assert.equal(coverage('Pod', 'shop'), 'unknown');
  });

  it("dates kubectl's output by the file, unless that was copied long after", async () => {
    const file = write('shop.json', json(list));
    assert.equal((await openSnapshot(parts, file)).frozenAtMs, Date.parse('2026-01-01T00:07:50Z'));
    const written = new Date('2026-01-01T00:03:00Z');
    fs.utimesSync(file, written, written);
    assert.equal((await openSnapshot(parts, file)).frozenAtMs, written.getTime());
  });

  it("doesn't keep a Secret's values", async () => {
    const cluster = await open(json({ ...pod, kind: 'Secret', stringData: { pin: 'tiger' } }));
    assert.deepEqual((await cluster.read({ ...podRef(cluster), kind: 'Secret' })).stringData, { pin: '••••••' });
  });

  for (const [contents, cause] of [
    [' \n', 'it holds no Kubernetes objects'],
    [saved.slice(0, -200), 'its JSON ends too early, so the file was probably cut short'],
    [saved.replace('"reason":', '"reason"'), 'line 2 is not valid JSON'],
    [json(list).replace('"kind": "Event"', '"kind" "Event"'), /line \d+ is not valid JSON/],
    ['kind: Secret\ndata: "tiger\n  b: [', /line 3 is not valid YAML \([a-z -]+\)/],
    ['NAME   READY   STATUS\ncart   0/1   Error', /Run kubectl get with -o yaml or -o json/],
    [json([pod, { name: 'shop' }]), 'item 2 is not a Kubernetes object: it has no kind'],
    [saved.replace('"count":3', '"count":"3"'), /count is not a number/],
    [saved.replace('"version":1', '"version":2'), /format 2, from a newer SyncSleuth/],
    [saved.replace('"takenAt":"2', '"takenAt":"x'), 'its syncsleuth.takenAt is missing or not valid'],
    [
      saved.replace('[{"type":"Ready","status":"True"}]', '7'),
      'in Kustomization shop/apps, status.conditions is not a list of objects',
    ],
  ]) {
    it(`says "${cause.source ?? cause}", and leaves what was open`, async () => {
      const cluster = await open(saved);
      await assert.rejects(open(contents), ({ message }) => {
        assert.ok(message.startsWith(`Can't open ${cluster.path} as a snapshot: `), message);
        return cause.test?.(message) ?? message.endsWith(`: ${cause}.`);
      });
      assert.deepEqual(parts.fleet.all(), [cluster]);
    });
  }

  it('refuses a missing file, a folder and a file that is too large', async () => {
    const large = write('large.json', '');
    fs.truncateSync(large, MAX_FILE_MIB * 2 ** 20 + 1);
    await assert.rejects(openSnapshot(parts, large), /larger than 500 MiB/);
    await assert.rejects(openSnapshot(parts, folder), /it is a folder/);
    await assert.rejects(openSnapshot(parts, `${large}.gone`), /no such file/);
  });

  it('takes no name of a context or another snapshot, and closes without a trace', async () => {
    write('kubeconfig', stringify({ contexts: [{ name: 'snapshot:shop', context: { cluster: 'none' } }] }));
    const opened = await Promise.all([open(saved, 'shop.json'), open(saved, 'shop.yaml')]);
    const names = opened.map(({ name }) => name).sort();
    assert.deepEqual(names, ['snapshot:shop-2', 'snapshot:shop-3']);
    assert.equal((await open(saved, 'shop.json')).name, opened[0].name);
    for (const name of names) await parts.fleet.disconnect(name);
    assert.deepEqual([await causes(), parts.model.suppliers.size, parts.model.sizeOf(names[0])], [[], 0, 0]);
  });
});
