import assert from 'node:assert/strict';
import { placeOf } from '../../../src/model/gitops.ts';
import {
  ancestorsOf,
  deployerOf,
  managersOf,
  membersOf,
  podsOf,
  topWorkloadsOf,
} from '../../../src/model/ownership.ts';
import { drain, react } from '../../../src/model/reactive.ts';
import {
  custom,
  deployment,
  fluxLabels,
  helmRelease,
  kustomization,
  kustomizationStatus,
  merge,
  service,
  statefulSet,
} from '../../rig/fixtures/index.js';
import { ownedBy, podThatIs, replicaSetOf, worldOf } from '../../support/world.js';

const names = (refs) => refs.map(({ name }) => name).sort();
const web = deployment({ name: 'web', namespace: 'shop' });
const applierOf = (name, objects, spec) =>
  kustomization({ name, namespace: 'flux-system', spec, status: kustomizationStatus({ objects }) });

describe('ownership', () => {
  it("finds a workload's pods by owner and a Service's by selector", () => {
    const { model, put } = worldOf();
    const set = replicaSetOf(web, 1);
    const labels = { app: 'web' };
    const [workload, front] = [web, service({ name: 'web', namespace: 'shop' }), set].map((object) => put(object));
    put(podThatIs('own', 'ready', { owner: set, labels }));
    put(podThatIs('stray', 'ready', { labels }));
    assert.deepEqual(names(podsOf(model, workload)), ['own']);
    assert.deepEqual(names(podsOf(model, front)), ['own', 'stray']);
  });

  it('leaves out the pods of an earlier workload of the same name', () => {
    const { model, put } = worldOf();
    const set = statefulSet({ name: 'db', namespace: 'shop' });
    put(podThatIs('db-0', 'ready', { owner: set }));
    assert.deepEqual(podsOf(model, put(merge(set, { metadata: { uid: 'made again' } }))), []);
  });

  it("reaches pods through an operator's kind that isn't watched", () => {
    const { model, put } = worldOf();
    const database = custom('Database', { name: 'orders', namespace: 'shop' });
    const set = statefulSet({ name: 'orders-db', namespace: 'shop', metadata: ownedBy(database) });
    put(set);
    const pod = put(podThatIs('orders-db-0', 'ready', { owner: set }));
    assert.deepEqual(names(podsOf(model, put(applierOf('data', [database])))), ['orders-db-0']);
    assert.equal(deployerOf(model, pod).name, 'data');
    assert.deepEqual(names(topWorkloadsOf(model, 'test')), ['orders']);
  });

  it("finds a release's members by their labels when it has no inventory", () => {
    const { model, put } = worldOf();
    const release = helmRelease({ name: 'shop', namespace: 'flux-system' });
    const member = put(merge(web, { metadata: { labels: fluxLabels(release) } }));
    assert.deepEqual(names(membersOf(model, put(release))), ['web']);
    assert.deepEqual(names(managersOf(model, member)), ['shop']);
  });

  it('ends on inventories that list themselves and each other', () => {
    const { model, put } = worldOf();
    const [a, b] = [applierOf('a', []), applierOf('b', [])];
    put(applierOf('a', [a, b]));
    put(applierOf('b', [a, web]));
    assert.deepEqual(names(ancestorsOf(model, put(web))), ['a', 'b']);
  });

  it("looks for another cluster's members only in the context that is linked", () => {
    const { model, put } = worldOf(['hub', 'edge']);
    const applier = put(applierOf('apps', [web], { kubeConfig: { secretRef: { name: 'edge' } } }));
    const [local, remote] = [put(web, 'hub'), put(web, 'edge')];
    assert.deepEqual([membersOf(model, applier), managersOf(model, local), managersOf(model, remote)], [[], [], []]);
    model.links.set(placeOf(applier), 'edge');
    assert.deepEqual(
      membersOf(model, applier).map(({ context }) => context),
      ['edge'],
    );
    assert.deepEqual([names(managersOf(model, local)), names(managersOf(model, remote))], [[], ['apps']]);
  });

  it('runs a reader again only for a change to what it read', () => {
    const { model, put } = worldOf();
    const set = statefulSet({ name: 'db', namespace: 'shop' });
    const target = put(set);
    const seen = [];
    const reaction = react(() => seen.push(names(podsOf(model, target)).join()));
    const after = (...objects) => {
      objects.forEach((object) => put(object));
      drain();
      return seen.splice(0);
    };
    assert.deepEqual(after(podThatIs('db-0', 'ready', { owner: set }), podThatIs('db-1', 'ready', { owner: set })), [
      '',
      'db-0,db-1',
    ]);
    assert.deepEqual(
      after(
        podThatIs('other', 'ready'),
        podThatIs('db-0', 'ready', { owner: set }),
        merge(set, { status: { replicas: 2 } }),
      ),
      [],
    );
    assert.deepEqual(after(podThatIs('db-0', 'unready', { owner: set })), ['db-0,db-1']);
    reaction.dispose();
  });
});
