import assert from 'node:assert/strict';
import { MASK, maskSecrets } from '../../../src/model/mask.ts';
import { trim } from '../../../src/model/trim.ts';

describe('maskSecrets', () => {
  const data = { password: btoa('hunter2') };
  const secret = { apiVersion: 'v1', kind: 'Secret', metadata: { name: 'db' }, data, stringData: { pin: 'tiger' } };
  const assertMasked = (value) => assert.doesNotMatch(JSON.stringify(maskSecrets(value)), /hunter2|aHVudGVyMg|tiger/);
  const annotated = (annotations) => ({ ...secret, metadata: { name: 'db', annotations } });

  it('keeps the keys of a Secret, and leaves the original alone', () => {
    assert.deepEqual(maskSecrets(secret), { ...secret, data: { password: MASK }, stringData: { pin: MASK } });
    assert.equal(secret.data.password, btoa('hunter2'));
  });

  it('masks the last-applied copy, whose values may be older', () => {
    const annotations = { 'kubectl.kubernetes.io/last-applied-configuration': JSON.stringify(secret) };
    assertMasked({ ...annotated(annotations), data: {}, stringData: {} });
  });

  it('masks a value that an annotation repeats', () => assertMasked(annotated({ note: 'it is hunter2' })));

  it('masks a Secret within another object, as fields or as YAML', () => {
    assertMasked({ kind: 'ResourceSet', spec: { resources: [secret] } });
    assertMasked({ spec: { patches: [{ patch: 'kind: Secret\nstringData:\n  pin: tiger\n' }] } });
  });

  it('masks YAML within a last-applied copy, and an encoded copy of a Secret', () => {
    assertMasked(JSON.stringify({ kind: 'Kustomization', patch: 'apiVersion: v1\nkind: Secret\ndata:\n  pin: tiger' }));
    const { metadata } = maskSecrets(annotated({ 'banzaicloud.com/last-applied': 'UEsDBBQ' }));
    assert.deepEqual(metadata.annotations, { 'banzaicloud.com/last-applied': MASK });
  });

  for (const [before, values, after] of [
    ['error when patching: {"data":{', '"pin":"tiger}"', '},"kind":"Secret"}: denied'],
    ['Object: &{map["data":map[', '"pin":"tiger"', '] "kind":"Secret"]}: denied'],
    ['kind: Secret\nstringData:\n ', ' pin: tiger\n  key: |\n    hunter2', '\ntype: Opaque'],
  ]) {
    it(`masks just the values that a message quotes after ${JSON.stringify(before)}`, () => {
      const message = before + values + after;
      const raw = { apiVersion: 'v1', metadata: { name: 'db' }, message, status: { conditions: [{ message }] } };
      const waiting = { containerStatuses: [{ state: { waiting: { message } } }] };
      const application = { ...raw, apiVersion: 'argoproj.io/v1alpha1', kind: 'Application' };
      const shown = [
        trim({ ...raw, kind: 'Pod', status: waiting }, 'test').status.containerStatuses[0].state.waiting.message,
        trim({ ...application, status: { health: { message } } }, 'test').status.health.message,
        maskSecrets(raw).message,
        trim({ ...raw, kind: 'Event' }, 'test').spec.message,
        trim({ ...raw, kind: 'Node' }, 'test').status.conditions[0].message,
      ];
      assert.deepEqual(shown, Array(5).fill(before + MASK + after));
    });
  }

  it('leaves a ConfigMap, and a reference to a Secret', () => {
    const objects = [{ kind: 'ConfigMap', data }, { valuesFrom: [{ kind: 'Secret', name: 'db' }] }];
    assert.deepEqual(maskSecrets(objects), objects);
  });
});
