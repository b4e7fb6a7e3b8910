import assert from 'node:assert/strict';
import { FactStore } from '../../../src/fleet/graph-facts.ts';
import { viewOf } from '../../../src/ui/graph/view.ts';
import { closeWorlds, World } from '../diagnosis/support/world.js';

function noticesFor(overrides) {
  const { model, diagnosis } = new World();
  const cluster = { status: () => ({ state: 'live' }), isLoaded: () => true, unreadable: () => [], confinedTo() {} };
  const facts = new FactStore({ model, diagnosis, fleet: { find: () => ({ ...cluster, ...overrides }) } });
  return viewOf(facts, { context: 'test' }, new Map())
    .view.notices.map(({ text }) => text)
    .join('\n');
}

describe("the graph's notices", () => {
  afterEach(closeWorlds);

  it('are absent while all is live and seen', () => assert.equal(noticesFor({}), ''));

  it('say why it is not live', () => {
    const stale = { status: () => ({ state: 'stale', staleSinceMs: 0, error: 'Connection refused.' }) };
    assert.match(noticesFor(stale), /^Not live: test is stale since .*Connection refused\.$/);
    assert.match(noticesFor({ status: () => ({ state: 'snapshot' }), frozenAtMs: 0 }), /^Not live: test is a snapshot/);
    assert.match(noticesFor({ status: () => ({ state: 'failed', error: 'Expired.' }) }), /not connected\. Expired\./);
  });

  it('say what it lacks', () => {
    assert.match(noticesFor({ isLoaded: () => false }), /Loading test/);
    assert.match(noticesFor({ unreadable: () => ['pods'] }), /Can't read all of test: pods/);
    assert.match(noticesFor({ confinedTo: () => ['shop'] }), /Only these namespaces .*shop/);
  });
});
