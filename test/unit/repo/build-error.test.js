import assert from 'node:assert/strict';
import { locateBuildError } from '../../../src/repo/locate/build-error.ts';
import { fluxAt, fluxObject, kustomize, live, repository, web } from './support.js';

const BROKEN =
  'apiVersion: v1\nkind: Service\nmetadata:\n  name: web\n---\napiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: a\ndata:\n  a: b: c\n';
const LAYOUT = {
  'api/kustomization.yaml': { resources: ['web.yaml'] },
  'api/web.yaml': web('api:1', {}, 'api'),
  'base/kustomization.yaml': { resources: ['web.yaml'] },
  'base/web.yaml': web(),
  'production/kustomization.yaml': { resources: ['../api', '../base'] },
};
const production = (more) => ({ 'production/kustomization.yaml': { resources: ['../api', '../base'], ...more } });
const base = (more) => ({ 'base/kustomization.yaml': { resources: ['web.yaml'], ...more } });

describe("locating kustomize's own errors", () => {
  const CASES = {
    'a missing file whose name other folders use too': [
      { 'base/web.yaml': null },
      'base/kustomization.yaml: - web.yaml',
    ],
    'a name in the wrong case': [base({ resources: ['Web.yaml'] }), 'base/kustomization.yaml: - Web.yaml'],
    'a missing directory': [production({ resources: ['../api', '../bse'] }), 'production/kustomization.yaml: - ../bse'],
    'a directory without a kustomization': [
      { 'base/kustomization.yaml': null },
      'production/kustomization.yaml: - ../base',
    ],
    'a missing component': [production({ components: ['../tls'] }), 'production/kustomization.yaml: - ../tls'],
    'a missing patch': [base({ patches: [{ path: 'size.yaml' }] }), 'base/kustomization.yaml: - path: size.yaml'],
    "a generator's missing file": [
      base({ secretGenerator: [{ name: 'a', envs: ['.env'] }] }),
      'base/kustomization.yaml: - .env',
    ],
    'broken YAML in a later document': [{ 'base/web.yaml': BROKEN }, 'base/web.yaml: a: b: c'],
    'a tab': [
      { 'base/web.yaml': 'apiVersion: v1\nkind: Service\nmetadata:\n\tname: web\n' },
      'base/web.yaml: name: web',
    ],
    'a repeated key': [
      { 'base/web.yaml': 'apiVersion: v1\nkind: Service\nmetadata:\n  name: web\nspec:\n  type: a\n  type: b\n' },
      'base/web.yaml: type: b',
    ],
    'an object without a name': [
      { 'base/web.yaml': 'apiVersion: v1\nkind: Service\n' },
      'base/web.yaml: apiVersion: v1',
    ],
    'a broken kustomization': [
      { 'base/kustomization.yaml': 'resources:\n- web.yaml\nnamespace: a: b\n' },
      'base/kustomization.yaml: namespace: a: b',
    ],
    'a broken patch': [{ ...base({ patches: [{ path: 'p.yaml' }] }), 'base/p.yaml': BROKEN }, 'base/p.yaml: a: b: c'],
    'a misspelt field': [base({ namspace: 'shop' }), 'base/kustomization.yaml: namspace: shop'],
    'a cycle': [base({ resources: ['web.yaml', '../production'] }), 'base/kustomization.yaml: - ../production'],
    'a patch for nothing': [
      { ...production({ patches: [{ path: 'p.yaml' }] }), 'production/p.yaml': web('a', {}, 'wbe') },
      'production/p.yaml: name: wbe',
    ],
    'a JSON patch at no path': [
      production({
        patches: [{ target: { name: 'web' }, patch: '- op: add\n  path: /spec/nothing/here\n  value: 1\n' }],
      }),
      'production/kustomization.yaml: path: /spec/nothing/here',
    ],
    'a merge into no ConfigMap': [
      production({ configMapGenerator: [{ name: 'settings', behavior: 'merge' }] }),
      'production/kustomization.yaml: - name: settings',
    ],
    'an object declared twice': [
      { ...production({ resources: ['../base', 'again.yaml'] }), 'production/again.yaml': web() },
      'production/again.yaml: name: web',
    ],
  };

  async function failure(changes) {
    const repo = repository(LAYOUT);
    repo.write(changes);
    const { stderr } = await kustomize(repo.path('production')).then(
      () => assert.fail('It builds.'),
      (error) => error,
    );
    return { repo, message: `kustomize build failed: ${stderr.replaceAll(repo.root, '/tmp/kustomization-123')}` };
  }

  for (const [name, [changes, expected]] of Object.entries(CASES)) {
    it(`finds ${name}`, async () => {
      const { repo, message } = await failure(changes);
      const { sure } = await locateBuildError(repo.catalog, fluxAt('production'), message);
      assert.equal(repo.show(sure), expected, message);
    });
  }

  it("finds the entry when the controller's directory has been cut from the message", async () => {
    const { repo, message } = await failure({ 'base/web.yaml': null });
    const found = await locateBuildError(
      repo.catalog,
      fluxAt('production'),
      message.replaceAll('/tmp/kustomization-123/', ''),
    );
    repo.assertLine(found, 'base/kustomization.yaml: - web.yaml');
  });

  it('finds the entry of a file that exists here but was never committed', async () => {
    const { repo, message } = await failure({ 'base/web.yaml': null });
    repo.write(LAYOUT);
    repo.assertLine(
      await locateBuildError(repo.catalog, fluxAt('production'), message),
      'base/kustomization.yaml: - web.yaml',
    );
  });

  it("doesn't move to an innocent entry once the faulty one is gone", async () => {
    const { repo, message } = await failure({ 'base/web.yaml': null });
    repo.write(base({ resources: [] }));
    const { sure } = await locateBuildError(repo.catalog, fluxAt('production'), message);
    assert.equal(sure, undefined);
  });
});

describe("locating the controllers' errors", () => {
  const script =
    'apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: script\ndata:\n  run.sh: |\n    set -e\n    echo ${HOME_DIR}\n';
  const secret = { apiVersion: 'v1', kind: 'Secret', metadata: { name: 'web' }, sops: { version: '3' } };
  const apps = fluxObject('apps', { path: './plain', postBuild: { substitute: { A: 'a' } } });
  let repo;
  before(() => {
    const plain = {
      'plain/web.yaml': web(),
      'plain/script.yaml': script,
      'plain/secret.yaml': secret,
      'plain/z/broken.yaml': BROKEN,
    };
    repo = repository({ ...plain, 'cluster/all.yaml': apps });
  });

  const CASES = [
    [
      'failed to decode Kubernetes YAML from /tmp/kustomization-1/plain/z/broken.yaml: MalformedYAMLError: yaml: line 6: mapping values are not allowed in this context',
      'plain/z/broken.yaml: a: b: c',
    ],
    [
      `post build failed for 'ConfigMap.v1/script': envsubst error: variable substitution failed: variable not set (strict mode): "HOME_DIR"`,
      'plain/script.yaml: echo ${HOME_DIR}',
    ],
    [
      "decryption failed for 'web': failed to decrypt and format 'shop/web' Secret data: cannot get sops data key",
      'plain/secret.yaml: name: web',
    ],
    [
      'Secret/shop/web is SOPS encrypted, configuring decryption is required for this secret to be reconciled',
      'plain/secret.yaml: name: web',
    ],
    [
      'Deployment/shop/web dry-run failed (Forbidden): admission webhook "policy" denied the request: no',
      'plain/web.yaml: name: web',
    ],
    [
      'Deployment/shop/web dry-run failed (Invalid): Deployment.apps "web" is invalid: spec.template.spec.containers[0].image: Required value',
      'plain/web.yaml: image: shop:1.0',
    ],
    ['something that nobody has seen before', 'cluster/all.yaml: name: apps'],
  ];
  for (const [message, expected] of CASES) {
    it(message.slice(0, 60), async () => {
      repo.assertLine(await locateBuildError(repo.catalog, live(apps, fluxAt('cluster')), message), expected);
    });
  }
});
