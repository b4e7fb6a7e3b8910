import assert from 'node:assert/strict';
import fc from 'fast-check';
import { Diagnosis } from '../../../src/diagnosis/diagnosis.ts';
import { diagnose } from '../../../src/diagnosis/engine/engine.ts';
import { Memory } from '../../../src/diagnosis/memory.ts';
import { drain } from '../../../src/model/reactive.ts';
import { merge } from '../../rig/fixtures/index.js';
import {
  application,
  condition,
  crashing,
  dependant,
  deployed,
  event,
  failed,
  gitRepository,
  helmRelease,
  kustomization,
  node,
  notFound,
  running,
  waiting,
} from './support/objects.js';
import { ago, check, closeWorlds, World } from './support/world.js';

const SETTINGS = { seed: 20260301, numRuns: Number(process.env.PROPERTY_RUNS ?? 100) };

const POD_STATES = [
  {},
  { on: 'node-2' },
  { main: crashing() },
  { main: crashing(137, { reason: 'OOMKilled' }), on: 'node-2' },
  { main: waiting('ErrImagePull', notFound('shop:1')) },
  { main: waiting('CreateContainerConfigError', 'secret "db" not found') },
  { main: waiting('ContainerCreating'), age: 5 },
  { main: waiting('PodInitializing'), init: running(200, false) },
  { main: running(20, false), age: 20 },
  { unscheduled: '0/2 nodes are available: 1 Insufficient cpu, 1 node(s) had untolerated taint(s).', age: 10 },
  { metadata: { deletionTimestamp: ago(10) } },
];

function workloadSlots(name) {
  const [deployment, set, first] = deployed(name);
  const stalled = { conditions: [condition('Progressing', false, 'ProgressDeadlineExceeded', 'timed out')] };
  return [
    [
      deployment,
      merge(deployment, { status: { readyReplicas: 0, availableReplicas: 0 } }),
      merge(deployment, { status: stalled }),
    ],
    [set],
    ...[2, 3].map((index) => POD_STATES.map((state) => deployed(name, [state, state])[index])),
    [event(first, 'FailedMount', 'MountVolume.SetUp failed for volume "db" : secret "db" not found')],
  ];
}

const NAMES = ['a', 'b', 'c'];
const WORKLOADS = ['web', 'api', 'kustomize-controller'];

function kustomizationSlot(name, index) {
  const others = NAMES.filter((other) => other !== name);
  const objects = [deployed(WORKLOADS[index])[0], kustomization(others[0]), helmRelease('shop')];
  const unhealthy = (entry) =>
    kustomization(name, {
      ...failed('HealthCheckFailed', `timeout waiting for: [${entry} status: 'InProgress']`),
      objects,
    });
  return [
    kustomization(name, { objects }),
    kustomization(name, { ready: 'Unknown', seconds: 5, objects }, { spec: { wait: true } }),
    kustomization(name, { ...failed('BuildFailed', 'no good'), objects }),
    kustomization(name, failed('ReconciliationFailed', 'no matches for kind "X" in version "x.io/v1"')),
    kustomization(name, { ...failed('ArtifactFailed', 'Source artifact not found'), seconds: 5 }),
    unhealthy(`Deployment/default/${WORKLOADS[index]}`),
    ...others.flatMap((other) => [
      unhealthy(`Kustomization/default/${other}`),
      dependant(name, [other], { objects, seconds: 200 }),
    ]),
    dependant(name, others),
  ];
}

const apps = ['web', 'api'].map((name) => deployed(name)[0]);

/** Each slot is one object, in each of the states that it can take. */
const SLOTS = [
  ...WORKLOADS.flatMap(workloadSlots),
  ...NAMES.map(kustomizationSlot),
  [gitRepository('flux-system'), gitRepository('flux-system', failed('GitOperationFailed', 'authorization failed'))],
  [true, false, 'Unknown'].map((ready) => helmRelease('shop', { ready, objects: apps, seconds: 5 })),
  ['Healthy', 'Degraded', 'Progressing'].map((health) => application('shop', { health, objects: apps })),
  [node('node-2'), node('node-2', { ready: 'Unknown' })],
];

const anyState = (slot) => fc.constantFrom(...slot);
const anyCluster = fc
  .tuple(...SLOTS.map((slot) => fc.option(anyState(slot), { freq: 8 })))
  .map((all) => all.filter(Boolean));
const anyObject = fc.constantFrom(...SLOTS).chain(anyState);
const anyChange = fc.oneof(
  { weight: 6, arbitrary: fc.record({ store: anyObject }) },
  { weight: 1, arbitrary: fc.record({ remove: anyObject }) },
  { weight: 3, arbitrary: fc.record({ wait: fc.constantFrom(0, 0, 0, 20, 200, 900) }) },
);

/** What is remembered of deleted pods is, by design, more than a fresh look can know. */
class NoMemory extends Memory {
  keep() {}
  noteSpecChange() {}
}

const summaryOf = (diagnosis, world) => ({
  findings: diagnosis.ids().map((id) => diagnosis.get(id)),
  severities: SLOTS.map(([object]) => diagnosis.severityOf(world.ref(object))),
});

const holds = (...parts) => fc.assert(fc.property(...parts).afterEach(closeWorlds), SETTINGS);

describe('for any cluster, the findings', () => {
  it('do not depend on the order of arrival', () => {
    const orders = anyCluster.chain((all) =>
      fc.tuple(fc.constant(all), fc.shuffledSubarray(all, { minLength: all.length })),
    );
    holds(orders, ([objects, shuffled]) => {
      const [atOnce, oneByOne] = [objects, []].map((first) => new World(first, { memory: new NoMemory() }));
      for (const object of shuffled) oneByOne.put(object);
      assert.deepEqual(summaryOf(oneByOne.diagnosis, oneByOne), summaryOf(atOnce.diagnosis, atOnce));
    });
  });

  it('after any changes equal those computed afresh', () => {
    holds(anyCluster, fc.array(anyChange, { minLength: 10, maxLength: 60 }), (objects, changes) => {
      const world = new World(objects, { memory: new NoMemory() });
      for (const { store, remove, wait } of changes) {
        if (store) world.store(store);
        else if (remove) world.model.remove(world.ref(remove));
        else world.wait(wait);
      }
      const afresh = new Diagnosis();
      const engine = diagnose(world.model, afresh);
      drain();
      const expected = summaryOf(afresh, world);
      engine.dispose();
      assert.deepEqual(summaryOf(world.diagnosis, world), expected);
    });
  });

  it('are whole, and leave out nothing that says it has failed', () => {
    holds(anyCluster, (objects) => {
      const world = new World(objects).wait(3600);
      for (const finding of world.findings) check(finding, { severity: finding.severity });
      const hasFailed = ({ status }) =>
        status?.health?.status === 'Degraded' || status?.conditions?.some((one) => one.status === 'False');
      for (const object of objects.filter(hasFailed))
        assert.ok(world.severityOf(object), `${object.kind} ${object.metadata.name}`);
    });
  });

  it('all clear once everything is well, whatever is remembered', () => {
    holds(anyCluster, fc.array(anyObject, { maxLength: 20 }), (objects, removed) => {
      const world = new World(objects);
      for (const object of removed) world.remove(object);
      world.put(SLOTS.map(([well]) => well)).none();
    });
  });
});
