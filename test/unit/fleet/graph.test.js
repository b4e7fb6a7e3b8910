import assert from 'node:assert/strict';
import fc from 'fast-check';
import { buildGraph } from '../../../src/fleet/graph.ts';
import { FactStore } from '../../../src/fleet/graph-facts.ts';
import { drain, react, shallowReactive, shallowRef } from '../../../src/model/reactive.ts';
import { service } from '../../rig/fixtures/index.js';
import * as scenes from '../../support/graph-scenes.js';
import * as objects from '../diagnosis/support/objects.js';
import { closeWorlds, World } from '../diagnosis/support/world.js';

const { app, badRollout, crashLoop, dependencyChain, dependingOn, healthy, manyApps, source } = scenes;
const { application, dependant, deployed, failed, gitRepository, kustomization, node } = objects;

const stops = [];

/** The live graph of an object, or else of the context. */
function graphOf(contents, object) {
  const world = new World(contents);
  const status = shallowRef({ state: 'live' });
  const fleet = { find: () => ({ status: () => status.value }) };
  const facts = new FactStore({ model: world.model, diagnosis: world.diagnosis, fleet });
  const toggled = shallowReactive(new Map());
  const subject = { context: 'test', ref: object && world.ref(object) };
  const live = { world, status, builds: 0 };
  const reaction = react(() => {
    Object.assign(live, buildGraph(facts, subject, toggled)?.graph);
    live.builds++;
  }, 'paint');
  drain();
  stops.push(reaction, facts);

  const labelOf = (id) => live.cards.find((card) => card.id === id).label;
  live.card = (label) =>
    live.cards.find((card) => card.label === label) ?? assert.fail(`no ${label} in ${live.labels()}`);
  live.labels = () => live.cards.map(({ label }) => label);
  /** `=>` is on the way to a root cause. */
  live.arrows = () =>
    live.edges.map(({ from, to, severity }) => `${labelOf(from)} ${severity ? '=>' : '->'} ${labelOf(to)}`).sort();
  live.toggle = ({ id }, isOpen = true) => (toggled.set(id, isOpen), drain());
  return live;
}

const titlesOn = (card) => card.causes?.map(({ title }) => title);

describe('the graph', () => {
  afterEach(() => {
    for (const stop of stops.splice(0)) stop.dispose();
    closeWorlds();
  });

  it('leads from the source to the pods, with the revisions apart and the cause on its card', () => {
    const others = ['web', 'admin'].map((name) => [service({ name, namespace: 'shop' })]);
    const graph = graphOf([source, app('apps', [badRollout('web'), ...others])], kustomization('apps'));
    assert.deepEqual(graph.arrows(), [
      'apps -> 2 Services',
      'apps => web',
      'flux-system -> apps',
      'web -> 3 healthy pods',
      'web => web-c9897f486-0',
    ]);
    assert.deepEqual(titlesOn(graph.card('web')), ['Image web:2.1 not found']);
    assert.equal(graph.card('web').caption, 'Deployment · shop');
    assert.equal(graph.card('web-c9897f486-0').revision, 'new');
    assert.equal(graph.card('3 healthy pods').revision, 'old');
  });

  it('follows a chain of dependencies to a cause in another application', () => {
    const graph = graphOf(dependencyChain(), kustomization('apps'));
    assert.deepEqual(graph.arrows(), [
      'apps -> web',
      'flux-system -> infra',
      'gateway -> 3 healthy pods',
      'gateway => gateway-c9897f486-0',
      'infra => gateway',
      'infra => platform',
      'platform => apps',
      'web -> 3 healthy pods',
    ]);
    assert.equal(graph.edges.filter(({ isDependency }) => isDependency).length, 2);
    assert.equal(graph.card('infra').count, '1 more');
    graph.toggle(graph.card('infra'));
    assert.ok(graph.arrows().includes('infra -> dns'));
  });

  it("shows what deploys a workload, but not its neighbours' faults", () => {
    const web = healthy('web');
    const graph = graphOf([source, app('apps', [web, badRollout('cart')])], web[0]);
    assert.deepEqual(graph.arrows(), ['apps -> web', 'flux-system -> apps', 'web -> 3 healthy pods']);
    assert.equal(graph.causeCount, 0);
    graph.toggle(graph.card('apps'));
    assert.deepEqual(titlesOn(graph.card('cart')), ['Image cart:2.1 not found']);
  });

  it("finds its own way to a dead node when the finding's chain runs through another application", () => {
    const contents = [
      source,
      node('node-1', { ready: 'Unknown' }),
      ['a', 'b'].map((it) => app(it, [healthy(`web-${it}`, 1)])),
    ];
    for (const name of ['a', 'b']) {
      const graph = graphOf(contents, kustomization(name));
      const pod = `web-${name}-58c6d7b9f4-0`;
      const expected = [
        `flux-system -> ${name}`,
        `${name} => web-${name}`,
        `web-${name} => ${pod}`,
        `${pod} => node-1`,
      ];
      assert.deepEqual(graph.arrows(), expected.sort());
      assert.equal(graph.card('node-1').causes.length, 1);
    }
  });

  it('folds 200 applications down to the broken ones, and opens the rest on request', () => {
    const graph = graphOf(manyApps(200, { replicas: 3 }));
    assert.equal(graph.cards.filter(({ causes }) => causes).length, 4);
    assert.ok(graph.cards.length <= 20, String(graph.labels()));
    assert.ok(graph.arrows().includes('infra -> 196 healthy Kustomizations'), String(graph.arrows()));

    graph.toggle(graph.card('196 healthy Kustomizations'));
    const { items } = graph.card('196 healthy Kustomizations');
    assert.equal(items.length, 196);
    const chosen = items.find(({ label }) => label === 'app-7');
    graph.toggle(chosen);
    for (const arrow of ['infra -> app-7', 'app-7 -> service-7', 'service-7 -> 3 healthy pods'])
      assert.ok(graph.arrows().includes(arrow), arrow);
    graph.toggle(chosen, false);
    assert.ok(!graph.labels().includes('app-7'));
  });

  it('draws the worst causes when everything fails, and counts them all', () => {
    const graph = graphOf(manyApps(60, { failEvery: 1, replicas: 3 }));
    assert.deepEqual([graph.cards.filter(({ causes }) => causes).length, graph.causeCount], [20, 60]);
    graph.toggle(graph.card('40 failing Kustomizations'));
    graph.toggle(graph.card('40 failing Kustomizations').items[0]);
    assert.equal(graph.cards.filter(({ causes }) => causes).length, 21);
  });

  it('shows one failing source once, with all that it holds up in a fold', () => {
    const broken = gitRepository('flux-system', failed('GitOperationFailed', 'authentication required'));
    const graph = graphOf([broken, Array.from({ length: 30 }, (_, index) => kustomization(`app-${index}`))]);
    assert.deepEqual(graph.arrows(), ['flux-system => 29 failing Kustomizations', 'flux-system => app-0']);
  });

  it('folds the middle of a very long chain', () => {
    const links = Array.from({ length: 40 }, (_, index) => dependant(`k${index + 1}`, [`k${index}`]));
    const graph = graphOf(
      [source, kustomization('k0', failed('BuildFailed', 'kustomize build failed')), links],
      links.at(-1),
    );
    assert.deepEqual(graph.labels().sort(), [
      '33 failing Kustomizations',
      'flux-system',
      'k0',
      'k1',
      'k2',
      'k3',
      'k37',
      'k38',
      'k39',
      'k40',
    ]);
    assert.equal(graph.arrows().filter((arrow) => arrow.includes('=>')).length, 8);
  });

  it("draws an Application's repository without its credentials", () => {
    const web = healthy('web');
    const url = 'https://bot:hunter2@git.example.com/shop/deploy.git?token=hunter2';
    const graph = graphOf([application('shop', { objects: [web[0]] }, { url }), web], application('shop'));
    assert.ok(graph.arrows().includes('git.example.com/shop/deploy -> shop'), String(graph.arrows()));
    assert.doesNotMatch(JSON.stringify(graph.cards), /hunter2/);
  });

  it('follows an application into the context that it deploys to, and names that context', () => {
    const web = badRollout('web');
    const remote = application(
      'shop',
      { objects: [web[0]] },
      { spec: { destination: { server: null, name: 'edge' } } },
    );
    const graph = graphOf([remote], remote);
    assert.equal(graph.card('shop').state, 'unknown');
    graph.world.connect('edge').put(web, 'edge');
    graph.world.model.links.set('test → edge', 'edge');
    drain();
    assert.ok(graph.arrows().includes('shop => web'), String(graph.arrows()));
    assert.equal(graph.card('web').caption, 'Deployment · shop · edge');
  });

  it("is no circle where Flux's bootstrap Kustomization applies its own source", () => {
    const release = objects.helmRelease('redis', {}, { status: { helmChart: 'default/redis-chart' } });
    const chart = objects.source(
      'HelmChart',
      'redis-chart',
      {},
      { sourceRef: { kind: 'HelmRepository', name: 'charts' } },
    );
    const root = kustomization('root', { objects: [source, kustomization('root'), kustomization('apps')] });
    const graph = graphOf([
      source,
      root,
      app('apps', [[release]]),
      chart,
      objects.source('HelmRepository', 'charts', {}),
    ]);
    const arrows = [
      'apps -> redis',
      'charts -> redis-chart',
      'flux-system -> root',
      'redis-chart -> redis',
      'root -> apps',
    ];
    assert.deepEqual(graph.arrows(), arrows);
  });

  it('leaves no source afloat or out', () => {
    const charts = objects.source('HelmRepository', 'charts', {});
    const contents = [source, app('infra', [[charts]])];
    assert.deepEqual(graphOf(contents, kustomization('infra')).arrows(), ['flux-system -> infra', 'infra -> charts']);
    assert.ok(graphOf(contents).labels().includes('1 healthy HelmRepository'));
  });

  it('draws workloads in a cluster without GitOps', () => {
    const graph = graphOf([healthy('web'), crashLoop('cart', 12)]);
    assert.deepEqual(graph.arrows(), ['cart => 12 failing pods']);
    assert.equal(graph.card('web').count, '3 pods');
  });

  it('keeps its cards and arrows while statuses change, and ignores what it does not show', () => {
    const graph = graphOf(manyApps(20, { replicas: 2 }));
    const shape = () => [graph.cards.map(({ id }) => id), graph.edges];
    const before = shape();
    const [workload] = healthy('service-3', 2, 'team-3');
    graph.world.put(
      kustomization('app-3', { ready: 'Unknown', seconds: 1, objects: [workload] }, dependingOn('infra')),
    );
    assert.equal(graph.card('19 Kustomizations').summary, '1 progressing, 18 healthy');
    assert.deepEqual(shape(), before);

    const { builds } = graph;
    graph.world.put(
      deployed('service-4', [{ labels: { touched: 'yes' } }, {}], { namespace: 'team-4', hash: '58c6d7b9f4' }),
    );
    assert.equal(graph.builds, builds);
  });

  it('shows nothing as healthy while the context is stale', () => {
    const graph = graphOf(dependencyChain(), kustomization('apps'));
    graph.status.value = { state: 'stale', staleSinceMs: 0 };
    drain();
    assert.deepEqual([...new Set(graph.cards.map(({ state }) => state))], ['stale']);
    assert.doesNotMatch(String(graph.labels()), /healthy/);
  });

  it('says so when its object is deleted', () => {
    const graph = graphOf(dependencyChain(), kustomization('apps'));
    graph.world.remove(kustomization('apps'));
    assert.deepEqual(
      graph.cards.map(({ label, state, summary }) => [label, state, summary]),
      [['apps', 'unknown', 'not found']],
    );
  });

  it('is whole, and marks each cause, whatever depends on or applies what', () => {
    const index = fc.nat(15);
    const one = fc.record({
      needs: fc.uniqueArray(index, { maxLength: 3 }),
      applies: fc.uniqueArray(index, { maxLength: 2 }),
      isBroken: fc.boolean(),
    });
    const property = fc.property(
      fc.array(one, { minLength: 1, maxLength: 16, size: 'max' }),
      fc.boolean(),
      (specs, isContext) => {
        const apps = specs.map(({ needs, applies, isBroken }, at) => {
          const workloads = [isBroken ? badRollout(`w${at}`) : healthy(`w${at}`)];
          const members = [workloads[0][0], ...applies.map((it) => kustomization(`k${it}`))];
          return app(`k${at}`, workloads, { objects: members }, dependingOn(...needs.map((it) => `k${it}`)));
        });
        const graph = graphOf([source, apps], isContext ? undefined : kustomization('k0'));
        const ids = new Set(graph.cards.map(({ id }) => id));
        for (const { from, to } of graph.edges) assert.ok(ids.has(from) && ids.has(to), `${from} to ${to}`);
        assert.equal(graph.cards.flatMap(({ causes = [] }) => causes).length, Math.min(20, graph.causeCount));

        for (const card of graph.cards) if (card.type === 'fold') graph.toggle(card);
        const shown = graph.cards.flatMap(({ id, items = [] }) => [id, ...items.map((item) => item.id)]);
        assert.deepEqual(shown, [...new Set(shown)]);
        if (isContext)
          for (const at of specs.keys())
            assert.ok(
              shown.some((id) => id.endsWith(`/k${at}`)),
              `k${at}`,
            );
        closeWorlds();
      },
    );
    fc.assert(property, { seed: 7, numRuns: 25 });
  });
});
