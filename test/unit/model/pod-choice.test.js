import assert from 'node:assert/strict';
import fc from 'fast-check';
import { podsOf } from '../../../src/model/ownership.ts';
import { choosePod, rankPods, steadyChoice } from '../../../src/model/pod-choice.ts';
import { deployment, job, merge } from '../../rig/fixtures/index.js';
import { nodeThatIs, ownedBy, podThatIs, replicaSetOf, worldOf } from '../../support/world.js';

const web = deployment({ name: 'web', namespace: 'shop' });
const [old, current] = [replicaSetOf(web, 1), replicaSetOf(web, 2)];
const terminating = { deletionTimestamp: '2027-01-01T00:00:00Z' };

function rollout(...pods) {
  const { model, put } = worldOf();
  const target = put(web);
  for (const object of [old, current, nodeThatIs('alive', 'True'), nodeThatIs('dead', 'Unknown'), ...pods]) put(object);
  const choose = (intent) => choosePod(model, target, podsOf(model, target), intent);
  return { model, put, target, choose, nameFor: (intent) => choose(intent).pod.name };
}

describe('choosing a pod', () => {
  it('investigates the new failing pod of a broken rollout, and serves from the old one', () => {
    const { nameFor } = rollout(
      podThatIs('a-old', 'ready', { owner: old }),
      podThatIs('b-new', 'ImagePullBackOff', { owner: current }),
    );
    assert.deepEqual(['investigate', 'serve', 'enter'].map(nameFor), ['b-new', 'a-old', 'a-old']);
  });

  for (const [what, options] of Object.entries({
    'on a dead node': { node: 'dead' },
    'on a deleted node': { node: 'deleted' },
    terminating: { node: 'alive', metadata: terminating },
  })) {
    it(`passes over a pod that reads ready but is ${what}`, () => {
      const { nameFor } = rollout(
        podThatIs('a-dying', 'ready', { owner: current, ...options }),
        podThatIs('b', 'ready', { owner: old, restarts: 5 }),
      );
      assert.deepEqual(['investigate', 'serve', 'enter'].map(nameFor), ['b', 'b', 'b']);
    });
  }

  it('investigates a dying pod when there is no other, but not an evicted one that was replaced', () => {
    assert.equal(rollout(podThatIs('a', 'ready', { owner: current, node: 'dead' })).nameFor('investigate'), 'a');
    const evicted = podThatIs('a', 'unready', { owner: current, status: { phase: 'Failed', reason: 'Evicted' } });
    assert.equal(rollout(evicted, podThatIs('b', 'ready', { owner: current })).nameFor('investigate'), 'b');
  });

  it("investigates a CronJob's latest run, not an old one that failed", () => {
    const { model, put } = worldOf();
    const cronJob = { apiVersion: 'batch/v1', kind: 'CronJob', metadata: { name: 'nightly', namespace: 'shop' } };
    for (const [index, phase] of ['Failed', 'Succeeded'].entries()) {
      const run = job({
        name: `run-${index}`,
        namespace: 'shop',
        metadata: { ...ownedBy(cronJob), creationTimestamp: `2027-01-0${index + 1}T00:00:00Z` },
      });
      put(run);
      put(merge(podThatIs(phase, 'unready', { owner: run, status: { phase } }), { spec: { restartPolicy: 'Never' } }));
    }
    const target = put(cronJob);
    assert.equal(choosePod(model, target, podsOf(model, target), 'investigate').pod.name, 'Succeeded');
  });

  it('serves from the current revision, then from the pod with the fewest restarts', () => {
    const pods = [
      podThatIs('a', 'ready', { owner: old }),
      podThatIs('b', 'ready', { owner: current, restarts: 2 }),
      podThatIs('c', 'ready', { owner: current, restarts: 1 }),
    ];
    assert.equal(rollout(...pods).nameFor('serve'), 'c');
  });

  it('enters a running pod that is not ready, and says so', () => {
    const { choose } = rollout(
      podThatIs('a', 'CrashLoopBackOff', { owner: current }),
      podThatIs('b', 'unready', { owner: current }),
    );
    assert.deepEqual([choose('enter').pod.name, choose('enter').reason], ['b', 'running but not ready']);
  });

  it('lists each pod and why it was passed over', () => {
    const { choose } = rollout(
      podThatIs('a', 'ready', { owner: current, node: 'dead', metadata: terminating }),
      podThatIs('b', 'ErrImagePull', { owner: current }),
    );
    const message =
      'Deployment shop/web in test has no usable pod. a: terminating, node dead is not ready; b: not ready, ErrImagePull.';
    assert.throws(() => choose('serve'), { message });
  });

  it('keeps the pod in use until another is better', () => {
    const { model, put, target } = rollout(podThatIs('a', 'ready', { owner: current }));
    const inUse = put(podThatIs('b', 'ready', { owner: current }));
    const chosen = () => steadyChoice(model, podsOf(model, target), 'serve', inUse).pod.name;
    assert.equal(chosen(), 'b');
    put(podThatIs('b', 'ready', { owner: current, metadata: terminating }));
    assert.equal(chosen(), 'a');
  });

  it('never serves from a dying or unready pod, whatever the mix and the order', () => {
    const traits = fc.record({
      state: fc.constantFrom('ready', 'unready', 'CrashLoopBackOff'),
      owner: fc.constantFrom(old, current),
      node: fc.constantFrom('alive', 'dead'),
      metadata: fc.constantFrom(undefined, terminating),
      restarts: fc.nat(2),
    });
    const property = fc.property(fc.array(traits, { maxLength: 6 }), (all) => {
      const { model, target } = rollout(...all.map((one, index) => podThatIs(String(index), one.state, one)));
      const names = (pods) => rankPods(model, pods, 'serve').flatMap(({ pod, eligible }) => (eligible ? pod.name : []));
      const fit = all.flatMap(({ state, node, metadata }, index) =>
        state === 'ready' && node === 'alive' && !metadata ? String(index) : [],
      );
      assert.deepEqual(names(podsOf(model, target)).sort(), fit);
      assert.deepEqual(names(podsOf(model, target).reverse()), names(podsOf(model, target)));
    });
    fc.assert(property, { seed: 1, numRuns: 150 });
  });
});
