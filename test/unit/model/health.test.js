import assert from 'node:assert/strict';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { parse } from 'yaml';
import { healthOf } from '../../../src/model/health/health.ts';
import { Model } from '../../../src/model/model.ts';
import { podColumns } from '../../../src/model/pod-status.ts';
import { trim } from '../../../src/model/trim.ts';
import { manifest } from '../../rig/fixtures/index.js';
import {
  application,
  condition,
  crashing,
  ended,
  failed,
  helmRelease,
  kustomization,
  pod,
  running,
  waiting,
} from '../diagnosis/support/objects.js';

const healthFor = (raw) => healthOf(new Model(), trim(raw, 'test'));

describe("health, against Argo CD's own test manifests", () => {
  const root = path.join(import.meta.dirname, '../../../../shared/data/health');
  // They are not ours to commit, so a plain clone has nothing to compare with.
  if (!existsSync(root)) return console.log(`Argo CD's health manifests are not in ${root}, so that test is left out.`);
  const VERDICTS = {
    healthy: 'Healthy',
    static: 'Healthy',
    progressing: 'Progressing',
    failing: 'Degraded',
    suspended: 'Suspended',
  };
  /** Each is explained in docs/failures.md. */
  const DIFFERENCES = {
    'gitops-engine/testdata/pod-running-restart-never.yaml': 'Progressing there, Healthy here',
    'gitops-engine/testdata/pod-running-restart-onfailure.yaml': 'Progressing there, Degraded here',
  };
  const read = (file) => parse(readFileSync(path.join(root, file), 'utf8'), { uniqueKeys: false });

  it('agrees, but for the stated differences', () => {
    const builtIn = Object.entries(read('gitops-engine/expected.json')).map(([file, { status }]) => [
      `gitops-engine/${file}`,
      status,
    ]);
    const custom = readdirSync(root, { recursive: true })
      .filter((file) => file.endsWith('health_test.yaml'))
      .flatMap((file) =>
        read(file).tests.map((test) => [path.join(path.dirname(file), test.inputPath), test.healthStatus.status]),
      );
    const differences = [...builtIn, ...custom]
      .map(([file, theirs]) => [
        file.split(path.sep).slice(-3).join('/'),
        theirs,
        VERDICTS[healthFor(read(file)).state],
      ])
      .filter(([, theirs, ours]) => theirs !== ours);
    assert.equal(builtIn.length + custom.length, 77);
    assert.deepEqual(
      Object.fromEntries(differences.map(([file, theirs, ours]) => [file, `${theirs} there, ${ours} here`])),
      DIFFERENCES,
    );
  });
});

describe('health', () => {
  const widget = (status, spec) => manifest('example.com/v1', 'Widget', { name: 'w', status }, spec);
  const having = (...parts) => widget({ conditions: [condition(...parts)] });

  for (const [what, raw, state, summary] of [
    ['a drifted release', helmRelease('a', { conditions: [condition('Drifted', true)] }), 'healthy', 'Drifted'],
    [
      'a suspended Kustomization that last failed',
      kustomization('a', failed('BuildFailed'), { spec: { suspend: true } }),
      'suspended',
      'suspended',
    ],
    [
      'a Kustomization whose new spec is not yet seen',
      kustomization('a', {}, { metadata: { generation: 2 } }),
      'progressing',
      'progressing',
    ],
    [
      'an Application with paused auto-sync',
      application('a', { sync: 'OutOfSync' }, { spec: { syncPolicy: { automated: { enabled: false } } } }),
      'healthy',
      'OutOfSync, auto-sync paused',
    ],
    ['Synced=False', having('Synced', false, 'ReconcileError'), 'failing', 'ReconcileError'],
    ['Degraded=True', having('Degraded', true, 'Worn'), 'failing', 'Worn'],
    ['an object that is not ready on purpose', having('Ready', false, 'Hibernated'), 'suspended', 'Hibernated'],
    [
      'a route that its gateway refuses',
      widget({ parents: [{ conditions: [condition('ResolvedRefs', false, 'BackendNotFound')] }] }),
      'failing',
      'BackendNotFound',
    ],
    ['a failed phase', widget({ phase: 'Failed' }), 'failing', 'Failed'],
    [
      'conditions of the wrong shape',
      widget({ phase: { a: 1 }, conditions: [null, 'x', { type: 1 }] }, 'text'),
      'static',
      '',
    ],
    ['conditions in a map', widget({ conditions: { Ready: false } }), 'static', ''],
  ]) {
    it(`calls ${what} ${state}`, () => {
      const health = healthFor(raw);
      assert.deepEqual([health.state, health.summary], [state, summary]);
    });
  }
});

describe("a pod's columns", () => {
  for (const [options, expected] of [
    [{}, 'Running 1/1 0'],
    [{ main: crashing() }, 'CrashLoopBackOff 0/1 3'],
    [{ main: waiting('PodInitializing'), init: running(1, false) }, 'Init:0/1 0/1 0'],
    [{ main: waiting('PodInitializing'), init: crashing() }, 'Init:CrashLoopBackOff 0/1 3'],
    [{ main: { state: ended(0, { reason: 'Completed' }) }, status: { phase: 'Succeeded' } }, 'Completed 0/1 0'],
    [{ metadata: { deletionTimestamp: '2026-01-01T00:00:00Z' } }, 'Terminating 1/1 0'],
  ]) {
    it(`read ${expected}`, () => {
      const { status, ready, total, restarts } = podColumns(trim(pod({ name: 'p', ...options }), 'test'));
      assert.equal(`${status} ${ready}/${total} ${restarts}`, expected);
    });
  }
});
