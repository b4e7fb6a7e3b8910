import assert from 'node:assert/strict';
import { drain, react } from '../../../src/model/reactive.ts';
import { trim } from '../../../src/model/trim.ts';
import { crashing, deployed, kustomization, pod, running, unpullable, waiting } from './support/objects.js';
import { closeWorlds, MINUTE, World } from './support/world.js';

/** Counts the runs of a reader after its first. */
function watch(read) {
  const counter = { reruns: -1 };
  counter.reaction = react(() => (read(), counter.reruns++));
  return counter;
}

const many = (count, options) => Array.from({ length: count }, () => options);

describe('the diagnosis', () => {
  afterEach(closeWorlds);

  it('orders findings by severity, then by how much suffers', () => {
    const wide = unpullable('wide', 'wide:1');
    const slow = deployed('aaa', [{ main: running(2 * MINUTE, false), age: 2 * MINUTE }]);
    const world = new World([
      slow,
      unpullable('narrow', 'narrow:1'),
      wide,
      kustomization('apps', { objects: [wide[0], slow[0]] }),
    ]);
    assert.deepEqual(
      world.findings.map(({ cause }) => cause.name),
      ['wide', 'narrow', 'aaa'],
    );
    assert.deepEqual(
      world.diagnosis.concerning(world.ref(kustomization('apps'))).map(({ severity }) => severity),
      ['error', 'warning'],
    );
  });

  it('disturbs only the readers whose answer changes', () => {
    const [web, other] = [deployed('web', [{ main: crashing() }, {}]), deployed('other')];
    const world = new World([web, other]);
    const readers = [
      () => world.diagnosis.ids(),
      () => world.severityOf(web[0]),
      () => world.severityOf(other[0]),
      () => world.severityOf(web[3]),
    ].map(watch);
    world.put(deployed('web', [{ main: crashing(2) }, { main: crashing() }]));
    assert.deepEqual(
      readers.map(({ reruns }) => reruns),
      [0, 0, 0, 1],
    );
    world.put(deployed('web', [{}, {}]));
    assert.deepEqual(
      readers.map(({ reruns }) => reruns),
      [1, 1, 0, 2],
    );
    for (const { reaction } of readers) reaction.dispose();
  });

  it('asks for one log however many pods crash, and for nothing in a healthy cluster', () => {
    const world = new World(deployed('web', many(200, { main: crashing() })));
    assert.equal(world.only().affects.length, 200);
    assert.equal(world.asked.logs.size, 1);
    const healthy = new World([deployed('web', many(200, {})), kustomization('apps')]);
    assert.equal(
      healthy.asked.events.size + healthy.asked.logs.size + healthy.asked.kinds.size + healthy.alarms.size,
      0,
    );
  });

  it("reads no more for one pod's change in a large cluster than in a small one", () => {
    const readsIn = (size) => {
      const apps = Array.from({ length: size }, (_, index) =>
        deployed(`app${index}`, [{ main: index % 10 ? undefined : crashing() }, {}]),
      );
      const owners = apps.map(([deployment]) => kustomization(deployment.metadata.name, { objects: [deployment] }));
      const world = new World([apps, owners, kustomization('root', { objects: owners })]);
      let reads = 0;
      const read = world.model.read;
      world.model.read = (...args) => (reads++, read.apply(world.model, args));
      world.put(deployed('app1', [{ main: crashing() }, {}])[2]);
      return reads;
    };
    const small = readsIn(20);
    assert.ok(small > 0);
    assert.equal(readsIn(200), small);
  });

  it('keeps a finding while its deleted pod is replaced, until the replacement is ready', () => {
    const broken = deployed('web', [{ main: crashing() }]);
    const world = new World(broken);
    const { id } = world.only();
    const replacement = (main) => pod({ name: 'web-a-new', owner: broken[1], main, age: 1 });
    const kept = world
      .remove(broken[2])
      .put(replacement(waiting('ContainerCreating')))
      .only({ evidence: /exit code 1/ });
    assert.deepEqual([kept.id, kept.evidence[0].isKept], [id, true]);
    assert.equal(world.put(replacement(crashing())).only().id, id);
    world.put([replacement(running(1)), deployed('web')[0]]).none();
    world.put(deployed('web', [{}], { spec: { replicas: 2 } })[0]).none();
  });

  it('drops a finding with its deleted pod when a new revision replaces it', () => {
    const broken = unpullable('web', 'shop:1');
    const fixed = deployed('web', [{ main: waiting('ContainerCreating'), age: 1 }], { hash: 'b', revision: 2 });
    new World(broken).put(fixed).remove(broken[2]).none();
  });

  it('still reports an object on which a rule throws', () => {
    const world = new World();
    const odd = trim(unpullable('web', 'shop:1')[2], 'test');
    odd.spec.imagePullSecrets = 'not a list';
    world.model.put(odd);
    drain();
    const [{ title, evidence }] = world.findings;
    assert.equal(title, 'Pod web-a-0: ErrImagePull');
    assert.match(evidence[0].text, /not found/);
  });

  it('leaves nothing behind when a context goes', () => {
    const world = new World(deployed('web', [{ main: crashing() }, { main: running(1, false), age: 1 }]));
    world.model.removeContext('test');
    drain();
    assert.equal(world.none().alarms.size, 0);
  });

  for (const isPodGone of [false, true]) {
    it(`keeps no evidence of a ${isPodGone ? 'deleted' : 'failing'} pod for the next cluster of the same name`, () => {
      const broken = deployed('web', [{ main: crashing() }]);
      const world = new World(broken);
      world.only();
      if (isPodGone) world.remove(broken[2]).only();
      world.model.empty('test');
      drain();
      const starting = pod({ name: 'web-a-new', owner: broken[1], main: waiting('ContainerCreating'), age: 1 });
      world.put([broken[0], broken[1], starting]).none();
    });
  }
});
