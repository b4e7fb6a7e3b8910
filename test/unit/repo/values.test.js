import assert from 'node:assert/strict';
import { findInValues } from '../../../src/repo/locate/values.ts';
import { parse } from '../../../src/repo/yaml/parse.ts';

describe('a Helm value that may belong to something else', () => {
  const memory = { type: 'container', container: 'redis', path: ['resources', 'limits', 'memory'] };
  const cases = {
    "the parent chart's probe, for a subchart": [
      'readinessProbe: { periodSeconds: 5 }\npostgresql: { enabled: true }',
      { type: 'container', container: 'postgresql', path: ['readinessProbe'] },
      'shop-postgresql',
    ],
    "another section's common tag": [
      'metrics: { image: { tag: latest } }',
      { type: 'image', container: 'web', image: 'acme/shop:latest' },
      'shop',
    ],
    'a limit other than the live one': [
      'worker: { resources: { limits: { memory: 2Gi } } }',
      memory,
      'worker-redis',
      '128Mi',
    ],
  };
  for (const [what, [text, ...question]] of Object.entries(cases)) {
    it(`is only offered: ${what}`, () => {
      const { nodes, isSure } = findInValues([parse(text, 'values.yaml').root], ...question);
      assert.deepEqual([nodes.length, isSure], [1, false]);
    });
  }
});
