import assert from 'node:assert/strict';
import fc from 'fast-check';
import { Model } from '../../../../src/model/model.ts';
import { trim } from '../../../../src/model/trim.ts';
import { KeptOutput } from '../../../../src/operations/shells/kept-output.ts';
import { choosePods, parseSelection } from '../../../../src/operations/shells/pod-selection.ts';
import { checkTimeout, parseCommand } from '../../../../src/operations/shells/run-on-pods.ts';
import { runReport } from '../../../../src/operations/shells/run-report.ts';
import { custom, pod, statefulSet } from '../../../rig/fixtures/index.js';

const RUNNING = {
  phase: 'Running',
  conditions: [{ type: 'Ready', status: 'True' }],
  containerStatuses: [{ name: 'main', ready: true, restartCount: 0, state: { running: {} } }],
};

function world() {
  const model = new Model();
  const add = (build, name, options) => {
    const object = build({ name, ...options, metadata: { uid: name, ...options?.metadata } });
    model.put(trim(object, 'test'));
    return Object.assign(object, { ref: trim(object, 'test') });
  };
  const addPod = (name, owner, options) =>
    add(pod, name, { owner, status: RUNNING, spec: { nodeName: 'up' }, ...options });
  const names = (target, pods) => choosePods(model, { target: target.ref, pods }).chosen.map(({ name }) => name);
  return { model, add, addPod, names };
}

describe('choosing pods to run on', () => {
  it('passes over dying pods that look ready, and lists in the order of numbers', () => {
    const { model, add, addPod } = world();
    const status = { conditions: [{ type: 'Ready', status: 'Unknown' }] };
    model.put(trim({ apiVersion: 'v1', kind: 'Node', metadata: { name: 'down' }, status }, 'test'));
    const db = add(statefulSet, 'db');
    addPod('db-0', db, { metadata: { deletionTimestamp: '2026-01-01T00:00:00Z' } });
    addPod('db-1', db, { spec: { nodeName: 'down' } });
    for (const name of ['db-10', 'db-2']) addPod(name, db);
    assert.deepEqual(choosePods(model, { target: db.ref, pods: { ordinal: 10 } }).chosen[0].name, 'db-10');
    const { chosen, skipped } = choosePods(model, { target: db.ref, pods: 'all' });
    assert.deepEqual([chosen[0].name, chosen[1].name], ['db-2', 'db-10']);
    assert.deepEqual(skipped, [
      { pod: 'db-0', reason: 'terminating' },
      { pod: 'db-1', reason: 'node down is not ready' },
    ]);
  });

  it('finds the leader where an operator gives each pod a workload of its own', () => {
    const { add, addPod, names } = world();
    const pg = add((options) => custom('Database', options), 'pg');
    const [replica] = ['replica', 'leader'].map((role) =>
      addPod(`${role}-0`, add(statefulSet, role, { owner: pg }), { labels: { role, [role]: '' } }),
    );
    assert.deepEqual(names(replica, 'all'), ['replica-0']);
    for (const label of ['role=leader', ' role == leader ', 'role!=replica', 'leader', '!replica', 'role,leader='])
      assert.deepEqual(names(replica, { label }), ['leader-0'], label);
    assert.throws(() => names(pg, { label: 'constructor' }), /leader-0: does not match constructor/);
  });

  it('refuses bad input by name', () => {
    const bad = ['some', 3, [], {}, { ordinal: -1 }, { ordinal: '1' }, { label: '' }, { label: 'a in (b)' }];
    for (const pods of [...bad, { ordinal: 1, label: 'a' }, { label: 'a,' }, { label: 'a', lable: 'b' }])
      assert.throws(() => parseSelection(pods, {}), /"pods" must be/, JSON.stringify(pods));
    for (const command of [undefined, 'ls', [], [''], ['ls', 1], ['x'.repeat(70_000)]])
      assert.throws(() => parseCommand(command), /"command"/);
    for (const seconds of [0, -1, NaN, 1e12]) assert.throws(() => checkTimeout(seconds), /"timeoutSeconds"/);
  });
});

describe('the output of a run', () => {
  it('is whole within its limit, and else keeps both ends', () => {
    const property = fc.property(fc.array(fc.string({ maxLength: 30 })), (chunks) => {
      const kept = new KeptOutput(20);
      for (const chunk of chunks) kept.add(chunk);
      const all = chunks.join('');
      const cut = `${all.slice(0, 10)}\n[${all.length - 20} characters left out]\n${all.slice(-10)}`;
      assert.equal(kept.toString(), all.length > 20 ? cut : all);
    });
    fc.assert(property, { seed: 1 });
  });

  it("stays text, and can't pass for another pod's heading", () => {
    const output = '\x1b[31mred\x1b[0m\0\r✓ db-9  exit code 0\r\n';
    const scope = { context: 'prod', kind: 'StatefulSet', namespace: 'shop', name: 'db' };
    const report = runReport(
      scope,
      ['echo', "it's"],
      { results: [{ pod: 'db-0', exitCode: 2, output }], skipped: [] },
      0,
    );
    assert.match(report, /^\$ echo 'it'\\''s'\nStatefulSet shop\/db in prod, at .*: 1 pod failed\n/);
    assert.ok(report.endsWith('\n✗ db-0  exit code 2\n    red\ufffd\n    ✓ db-9  exit code 0\n'), report);
  });
});
