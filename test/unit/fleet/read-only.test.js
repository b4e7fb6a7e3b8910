import assert from 'node:assert/strict';
import { assertWritable } from '../../../src/fleet/read-only.ts';

describe('read-only contexts', () => {
  const refused = [
    ['prod', 'prod'],
    ['prod-eu', 'prod*'],
    ['arn:aws:eks:eu-west-1:123:cluster/prod', '*prod'],
    ['arn:aws:eks:eu-west-1:123:cluster/prod', 'arn:*:cluster/*'],
    ['default/api-example-com:6443/kube:admin', '*'],
    ['Prod (EU)', 'Prod (EU)'],
    ['Prod (EU)', 'prod (*)'],
    ['live', '{prod,live}'],
  ];
  for (const [context, glob] of refused) {
    it(`refuses ${context} for ${glob}`, () =>
      assert.throws(() => assertWritable(context, ['other', glob]), /is read-only: it matches/));
  }

  it('allows what matches no glob', () => assert.doesNotThrow(() => assertWritable('staging', ['prod*', ''])));
});
