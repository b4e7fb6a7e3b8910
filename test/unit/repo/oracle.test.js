import assert from 'node:assert/strict';
import { locate } from '../../../src/repo/locate/locate.ts';
import { generateLayout } from './layouts.js';
import { fluxAt, idOf, kustomize, repository, web } from './support.js';

const LAYOUTS = Number(process.env.SYNCSLEUTH_LAYOUTS ?? 25);

function plain({ value }) {
  if (value instanceof Map) return Object.fromEntries([...value].map(([key, child]) => [key, plain(child)]));
  return Array.isArray(value) ? value.map(plain) : value;
}

function containersIn(value) {
  if (typeof value !== 'object' || !value) return [];
  return value.image ? [value] : Object.values(value).flatMap(containersIn);
}

/** Checks that we build what kubectl builds, and that each image and memory limit leads to a line that holds it. */
async function assertAgreement(repo, path) {
  const [expected, deployer] = [await kustomize(repo.path(path)), fluxAt(path)];
  assert.equal((await repo.catalog.render(deployer))[0].resources.length, expected.length);
  const declarations = new Map();
  for (const object of expected) {
    const id = idOf(object);
    const matches = await repo.catalog.findIn(deployer, id);
    assert.equal(matches.length, 1, `${id.kind} ${id.name}`);
    const { tree, hasHash, at } = matches[0].resource;
    const ours = plain(tree());
    if (hasHash) ours.metadata.name = id.name;
    if (!id.namespace) delete ours.metadata.namespace;
    assert.deepEqual(ours, object);
    declarations.set(object.metadata.annotations?.id, at.path);

    for (const { name: container, image, resources } of containersIn(object)) {
      const lineOf = async (field) => repo.show((await locate(repo.catalog, { id, deployer, field })).sure);
      const assertHolds = (line, text) => assert.ok(line.includes(text), `${line} should hold ${text}`);
      assertHolds(await lineOf({ type: 'image', container, image }), image.split(':').at(-1));
      const memory = { type: 'container', container, path: ['resources', 'limits', 'memory'] };
      if (resources) assertHolds(await lineOf(memory), resources.limits.memory);
    }
  }
  return declarations;
}

describe('the resolver, against kubectl kustomize', () => {
  it(`agrees on ${LAYOUTS} generated layouts`, async () => {
    const repo = repository({});
    for (let seed = 1; seed <= LAYOUTS; seed++) {
      const { files, declaredIn } = generateLayout(seed, `seed${seed}/`);
      repo.write(files);
      repo.catalog.changed(repo.path(`seed${seed}`), 'addedOrRemoved');
      const declarations = await assertAgreement(repo, `seed${seed}/production`).catch((error) => {
        throw new Error(`Seed ${seed}: ${error.message}`, { cause: error });
      });
      for (const [id, file] of declaredIn) assert.equal(declarations.get(id), repo.path(file));
    }
  });

  const object = (apiVersion, kind, name, rest) => ({ apiVersion, kind, metadata: { name }, ...rest });
  const withContainers = (...containers) => ({ ...web(), spec: { template: { spec: { containers } } } });
  const inline = (patch, rest) => ({ patch: JSON.stringify(patch, null, 1), ...rest });
  const target = { kind: 'Deployment' };
  const CASES = {
    'anchors and merge keys': {
      'web.yaml': `apiVersion: apps/v1\nkind: Deployment\nmetadata:\n  labels: {name: &name web}\n  name: *name\nspec:\n  template:\n    spec:\n      containers:\n        - &main\n          name: main\n          image: shop:a1\n        - <<: *main\n          name: second\n`,
    },
    'a List, and JSON': {
      'list.yaml': { apiVersion: 'v1', kind: 'List', items: [web('shop:a1', {}, 'one'), web('shop:a2', {}, 'two')] },
      'web.json': JSON.stringify(web(), null, '\t'),
    },
    'kinds that keep their names': {
      'all.yaml': [
        object('v1', 'Namespace', 'old'),
        object('apiextensions.k8s.io/v1', 'CustomResourceDefinition', 'things.example.com'),
        object('rbac.authorization.k8s.io/v1', 'ClusterRole', 'system:viewer'),
      ],
      with: { namespace: 'shop', namePrefix: 'p-' },
    },
    'deleting and replacing': {
      'all.yaml': [
        withContainers({ name: 'a', image: 'a:a1' }, { name: 'b', image: 'b:b1', args: ['x'], env: [{ name: 'A' }] }),
        web('c:c1', {}, 'gone'),
      ],
      with: {
        patches: [
          inline(
            withContainers(
              { name: 'a', $patch: 'delete' },
              { name: 'b', args: null, env: [{ $patch: 'replace' }, { name: 'B' }] },
            ),
          ),
          inline(object('apps/v1', 'Deployment', 'gone', { $patch: 'delete' })),
        ],
      },
    },
    'patches that rename, move and copy': {
      'web.yaml': web(),
      with: {
        patches: [
          inline([{ op: 'replace', path: '/metadata/name', value: 'second' }], { target }),
          inline(object('apps/v1', 'Deployment', 'third'), { target, options: { allowNameChange: true } }),
          inline(
            [
              { op: 'replace', path: '/spec/paused', value: true },
              { op: 'copy', from: '/spec/paused', path: '/spec/a~1b' },
              { op: 'move', from: '/spec/paused', path: '/spec/c' },
            ],
            { target },
          ),
        ],
      },
    },
    'digests, and names that only start alike': {
      'web.yaml': withContainers(
        { name: 'a', image: 'shop:a1' },
        { name: 'b', image: 'shop-admin:b1' },
        { name: 'c', image: 'c@sha256:c1' },
      ),
      with: {
        images: [
          { name: 'shop', digest: 'sha256:d1' },
          { name: 'c', newTag: 'c2' },
        ],
      },
    },
    'common labels and annotations': {
      'all.yaml': [web(), object('v1', 'Service', 'web')],
      with: { commonLabels: { team: 'a' }, commonAnnotations: { note: 'b' } },
    },
    replacements: {
      'all.yaml': [
        web(),
        web('shop:1.1', {}, 'spared'),
        object('v1', 'ConfigMap', 'versions', { data: { tag: 'r7' } }),
      ],
      with: {
        replacements: [
          {
            source: { kind: 'ConfigMap', fieldPath: 'data.tag' },
            targets: [
              {
                select: target,
                reject: [{ name: 'spared' }],
                fieldPaths: ['spec.template.spec.containers.[name=main].image'],
                options: { delimiter: ':', index: 1 },
              },
            ],
          },
        ],
      },
    },
    'generators from files': {
      'app.env': '# A comment\r\nA=1\r\nB=x=y\r\n',
      'app.conf': 'listen 80\n',
      with: {
        configMapGenerator: [
          { name: 'settings', envs: ['app.env'], files: ['app.conf', 'other=app.conf'], literals: ['C="q"'] },
        ],
      },
    },
  };
  for (const [name, { with: settings, ...files }] of Object.entries(CASES)) {
    it(`agrees on ${name}`, async () => {
      const resources = Object.keys(files).filter((file) => /\.(yaml|json)$/.test(file));
      await assertAgreement(repository({ ...files, 'kustomization.yaml': { resources, ...settings } }), '.');
    });
  }
});
