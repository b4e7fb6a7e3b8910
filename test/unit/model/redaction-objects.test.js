import assert from 'node:assert/strict';
import { redactTexts, strip } from '../../../src/model/redaction/objects.ts';
import { Redactor } from '../../../src/model/redaction/redactor.ts';
import { trim } from '../../../src/model/trim.ts';
import { custom, helmRelease, pod } from '../../rig/fixtures/index.js';

function saved(...objects) {
  const redactor = new Redactor();
  const stripped = structuredClone(objects).map((raw) => {
    const trimmed = trim(raw, 'test');
    redactor.strike(trimmed.literals);
    return strip(raw, trimmed, { includeLogs: false });
  });
  for (const object of stripped) redactTexts(object, redactor);
  return stripped;
}

describe('objects for a snapshot', () => {
  it('lose a script where an event quotes it', () => {
    const script = 'redis-cli -a Tr0ub4dor ping';
    const probed = pod({ name: 'cache', container: { livenessProbe: { exec: { command: ['sh', '-c', script] } } } });
    const event = {
      apiVersion: 'v1',
      kind: 'Event',
      metadata: { name: 'one' },
      message: `command "sh -c ${script}" timed out`,
    };
    assert.equal(saved(probed, event)[1].message, 'command "sh -c ••••••" timed out');
  });

  it("lose the values of an ApplicationSet's generators and patch", () => {
    const generators = [
      { list: { elements: [{ db: 'planted-1' }] } },
      { plugin: { input: { parameters: { a: 'planted-2' } } } },
    ];
    const set = custom('ApplicationSet', { name: 'shops', spec: { generators, templatePatch: 'licence: planted-3' } });
    assert.doesNotMatch(JSON.stringify(saved(set)), /planted/);
  });

  it("keep Kubernetes' own words, though a Helm value repeats them", () => {
    const release = helmRelease({ name: 'descheduler', spec: { values: { states: ['OOMKilled', 'NoSchedule'] } } });
    const status = { reason: 'OOMKilled', message: 'untolerated taint NoSchedule' };
    assert.deepEqual(saved(release, pod({ name: 'web', status }))[1].status, status);
  });
});
