import assert from 'node:assert/strict';
import { shownStateOf } from '../../../src/fleet/shown-state.ts';
import {
  custom,
  deployment,
  helmRelease,
  helmReleaseStatus,
  kustomization,
  kustomizationStatus,
  merge,
} from '../../rig/fixtures/index.js';
import { worldOf } from '../../support/world.js';

describe('an object that calls itself healthy', () => {
  const counts = { replicas: 1, updatedReplicas: 1, readyReplicas: 1, availableReplicas: 1 };
  const web = deployment({ name: 'web', namespace: 'shop', status: counts });
  const applierOf = (name, ...objects) =>
    kustomization({ name, namespace: 'home', status: kustomizationStatus({ objects }) });
  const release = helmRelease({ name: 'shop', namespace: 'home', spec: { targetNamespace: 'shop' } });
  const child = applierOf('child', web);

  function stateOf(objects, coverage) {
    const { model, put } = worldOf();
    model.suppliers.set('test', { ...model.suppliers.get('test'), coverage });
    const [first] = objects.map((object) => put(object));
    return shownStateOf({ model, diagnosis: { severityOf() {} }, fleet: { find() {} } }, first).state;
  }

  const cases = {
    'a Deployment': [web],
    'a Kustomization over it': [child],
    'a Kustomization over that': [applierOf('parent', child), child],
    'a Kustomization over a Rollout': [applierOf('apps', custom('Rollout', { name: 'web', namespace: 'shop' }))],
    'a HelmRelease with no inventory': [merge(release, { status: helmReleaseStatus(release) })],
  };
  for (const [what, objects] of Object.entries(cases)) {
    it(`is believed only once its pods are seen: ${what}`, () => {
      const stateWhen = (elsewhere) =>
        stateOf(objects, (kind, namespace) => (namespace === 'home' ? 'loaded' : elsewhere));
      assert.deepEqual(['loaded', 'loading', 'forbidden'].map(stateWhen), ['healthy', 'loading', 'unknown']);
    });
  }

  it('is not believed when its pods cannot be traced for want of ReplicaSets', () => {
    assert.equal(
      stateOf([web], ({ kind }) => (kind === 'ReplicaSet' ? 'forbidden' : 'loaded')),
      'unknown',
    );
  });
});
