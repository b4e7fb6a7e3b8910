// Seeded repositories of bases, components and overlays. Every tag and size in one is written only once, so the
// value that kubectl renders tells which line set it.
import fc from 'fast-check';
import { stringify } from 'yaml';

export function generateLayout(seed, prefix = '') {
  const numbers = fc.sample(fc.noBias(fc.nat(9999)), { seed, numRuns: 3000 });
  const below = (limit) => numbers.pop() % limit;
  const pick = (items) => items[below(items.length)];
  const maybe = (percent, make) => (below(100) < percent ? make() : undefined);
  let serial = 1000;
  const tag = () => `v${serial++}`;
  const memory = () => ({ limits: { memory: `${serial++}Mi` } });

  const files = {};
  const declaredIn = new Map();
  function write(name, ...documents) {
    const options = { indent: pick([2, 4]), indentSeq: pick([true, false]), defaultKeyType: 'PLAIN' };
    options.defaultStringType = pick(['PLAIN', 'PLAIN', 'QUOTE_DOUBLE', 'QUOTE_SINGLE']);
    // kubectl takes a patch that starts with a bracket for JSON.
    if (!Array.isArray(documents[0])) options.collectionStyle = pick(['any', 'any', 'any', 'any', 'flow']);
    const text = pick(['', '---\n', '# A comment\n']) + documents.map((one) => stringify(one, options)).join('---\n');
    files[prefix + name] = below(4) ? text : text.replaceAll('\n', '\r\n');
    return name.split('/').at(-1);
  }

  const KINDS = { Deployment: 'apps/v1', StatefulSet: 'apps/v1', CronJob: 'batch/v1', Rollout: 'argoproj.io/v1alpha1' };
  const specOf = (kind, spec) =>
    kind === 'CronJob' ? { jobTemplate: { spec: { template: { spec } } } } : { template: { spec } };
  const pointerOf = (kind) => `/spec${kind === 'CronJob' ? '/jobTemplate/spec' : ''}/template/spec/containers`;
  const object = ({ kind, name }, spec) => ({
    apiVersion: KINDS[kind],
    kind,
    metadata: { name },
    spec: specOf(kind, spec),
  });
  const repositories = ['shop', 'registry.example.com:5000/team/api', 'ghcr.io/acme/worker'];
  const image = () => `${pick(repositories)}:${tag()}`;
  const container = (name) => ({ name, image: image(), resources: memory() });

  const apps = Array.from({ length: 2 + below(3) }, (_, index) => {
    const app = { name: `app${index}`, kind: pick(Object.keys(KINDS)), tier: pick(['front', 'back']) };
    const metadata = (kind) => ({
      name: app.name,
      labels: { tier: app.tier },
      annotations: { id: `${kind}-${app.name}` },
    });
    const containers = [container('main'), container('sidecar')];
    const workload = {
      ...object(app, { containers, initContainers: maybe(30, () => [container('init')]) }),
      metadata: metadata(app.kind),
    };
    const service = {
      apiVersion: 'v1',
      kind: 'Service',
      metadata: metadata('Service'),
      spec: { ports: [{ port: 80 }] },
    };
    const groups = below(2) ? [[service, workload]] : [[workload], [service]];
    const resources = groups.map((group, part) => {
      const name = `base/${app.name}/part${part}.${pick(['yaml', 'yml'])}`;
      for (const one of group) declaredIn.set(one.metadata.annotations.id, prefix + name);
      return write(name, ...group);
    });
    const images = maybe(30, () => [{ name: pick(repositories), newTag: tag() }]);
    write(`base/${app.name}/${pick(['kustomization.yaml', 'kustomization.yml', 'Kustomization'])}`, {
      resources,
      images,
    });
    return app;
  });

  function layer(directory) {
    let count = 0;
    const file = (...documents) => write(`${directory}/patch${count++}.yaml`, ...documents);
    const mergePatch = (app) => {
      const name = pick(['main', 'sidecar', 'extra']);
      // A custom kind's list is replaced whole, so its patch has to be complete.
      const isWhole = name === 'extra' || app.kind === 'Rollout';
      const change = isWhole
        ? container(name)
        : pick([
            { name, image: image() },
            { name, resources: memory() },
          ]);
      return object(app, { containers: [change] });
    };
    const operations = ({ kind }) =>
      pick([
        [{ op: 'replace', path: `${pointerOf(kind)}/0/image`, value: image() }],
        [{ op: 'add', path: `${pointerOf(kind)}/0/resources`, value: memory() }],
        [{ op: 'add', path: `${pointerOf(kind)}/${pick(['-', '0'])}`, value: container(`added${serial++}`) }],
      ]);
    const target = (app) =>
      pick([
        { kind: app.kind, name: app.name },
        { kind: app.kind, name: 'app.*' },
        { kind: app.kind, labelSelector: pick([`tier=${app.tier}`, 'tier in (front, other)', 'tier,tier!=back']) },
      ]);
    const patch = (app) =>
      pick([
        () => ({ path: file(mergePatch(app)) }),
        () => ({ patch: stringify(mergePatch(app)) }),
        () => ({ patch: stringify(mergePatch({ ...app, name: 'ignored' })), target: target(app) }),
        () => ({ patch: stringify(operations(app)), target: target(app) }),
        () => ({ path: file(operations(app)), target: target(app) }),
      ])();
    const [first, second] = [pick(apps), pick(apps)];
    const [group, version] = KINDS[second.kind].split('/');
    return {
      patches: Array.from({ length: below(4) }, () => patch(pick(apps))),
      patchesStrategicMerge: maybe(20, () => [file(mergePatch(first))]),
      patchesJson6902: maybe(20, () => [
        { path: file(operations(second)), target: { group, version, kind: second.kind, name: second.name } },
      ]),
      images: maybe(60, () => [
        { name: pick(repositories), newName: maybe(40, () => pick(repositories)), newTag: tag() },
        { name: pick(repositories), newName: pick(repositories) },
      ]),
      replicas: first.kind === 'Deployment' ? [{ name: first.name, count: below(9) }] : undefined,
      labels: maybe(30, () => [{ pairs: { layer: `l${serial++}` }, includeSelectors: false }]),
    };
  }

  write('component/kustomization.yaml', {
    apiVersion: 'kustomize.config.k8s.io/v1alpha1',
    kind: 'Component',
    ...layer('component'),
  });
  const renaming = (word) => ({
    namespace: maybe(60, () => word),
    namePrefix: maybe(40, () => `${word}-`),
    nameSuffix: maybe(30, () => `-${word}`),
  });
  const resources = apps.map(({ name }) => `../base/${name}`);
  const settings = (behavior) => [{ name: 'settings', behavior, literals: [`size${serial}=${serial++}x`] }];
  write('shared/kustomization.yaml', {
    resources,
    ...renaming('shared'),
    ...layer('shared'),
    configMapGenerator: settings(),
  });
  for (const name of ['staging', 'production']) {
    write(`${name}/kustomization.yaml`, {
      resources: ['../shared'],
      components: maybe(50, () => ['../component']),
      configMapGenerator: maybe(50, () => settings('merge')),
      ...renaming(name),
      ...layer(name),
    });
  }
  return { files, declaredIn };
}
