import assert from 'node:assert/strict';
import { gist, quote } from '../../../src/diagnosis/text.ts';
import { application, failed, gitRepository, helmRelease, kustomization } from './support/objects.js';
import { closeWorlds, World } from './support/world.js';

const build = (message) => kustomization('apps', failed('BuildFailed', `kustomize build failed: ${message}`));
const upgrade = (message) =>
  helmRelease(
    'shop',
    failed('UpgradeFailed', `Helm upgrade failed for release a/shop with chart shop@1.0.0: ${message}`),
  );
const compare = (message) =>
  application('shop', {
    conditions: [{ type: 'ComparisonError', message: `Failed to load target state: ${message}` }],
  });
const clone = (message) =>
  gitRepository('deploy', failed('GitOperationFailed', `failed to checkout and determine revision: ${message}`));

describe('messages', () => {
  afterEach(closeWorlds);

  for (const [object, title] of [
    [
      build(
        "accumulating resources from 'https://me:pw@git.example.com/a//lib': MalformedYAMLError: yaml: line 3: mapping values are not allowed",
      ),
      'Remote base https://git.example.com/a//lib cannot be loaded',
    ],
    [
      build('failed to decode Kubernetes YAML from /tmp/kustomization-14/home/lint.yaml: missing Resource metadata'),
      'home/lint.yaml is not a Kubernetes manifest',
    ],
    [
      build(`couldn't make target for path '/tmp/kustomization-4/b': json: unknown field "files"`),
      'A kustomization.yaml has the unknown field files',
    ],
    [
      build("unable to find one of 'kustomization.yaml' or 'Kustomization' in directory '/tmp/kustomization-4/base'"),
      'Directory base has no kustomization.yaml',
    ],
    [
      build('no matches for Id Deployment.v1.apps/web.[noNs]; failed to find unique target'),
      'A patch targets Deployment web, which is not in the build',
    ],
    [
      build('may not add resource with an already registered id: Service.v1.[noGrp]/web.shop'),
      'Service web is declared twice',
    ],
    [
      upgrade(
        'template: shop/templates/web.yaml:21:28: executing "web" at <.Values.image.tag>: nil pointer evaluating interface {}.tag',
      ),
      'Template web.yaml fails: nil pointer evaluating interface {}.tag',
    ],
    [
      upgrade(
        "values don't meet the specifications of the schema(s) in the following chart(s):\nshop:\n- image: want object",
      ),
      "Values do not fit the chart's schema: image: want object",
    ],
    [
      upgrade(
        'ConfigMap "x" in namespace "a" exists and cannot be imported into the current release: invalid ownership metadata',
      ),
      'ConfigMap x exists already, outside this release',
    ],
    [
      upgrade('create: Secret "sh.helm.release.v1.shop.v9" is invalid: data: Too long'),
      'The release is too large for Helm to store',
    ],
    [
      upgrade('another operation (install/upgrade/rollback) is in progress'),
      'Helm holds the release as pending from an interrupted run',
    ],
    [
      upgrade('Kubernetes cluster unreachable: dial tcp 10.0.0.1:6443: i/o timeout'),
      'The cluster that it deploys to is unreachable',
    ],
    [upgrade('library charts are not installable'), 'Helm upgrade failed: library charts are not installable'],
    [
      upgrade('pre-upgrade hooks failed: 1 error occurred:\n\t* timed out waiting for the condition\n'),
      'Helm pre-upgrade hook failed: timed out waiting for the condition',
    ],
    [
      compare('Error: open <path to cached source>/shop/values-prod.yaml: no such file or directory'),
      'File shop/values-prod.yaml does not exist',
    ],
    [
      compare('Error: chart "shop" version "9.9" not found in https://charts.example.com repository'),
      'Chart shop has no version 9.9',
    ],
    [
      compare('Failed to unmarshal "web.yaml": error converting YAML to JSON: yaml: line 9: did not find expected key'),
      'Invalid YAML in web.yaml at line 9',
    ],
    [
      compare('error creating typedLive: .status.novel: field not declared in schema'),
      'Argo CD does not know the field .status.novel of a live object',
    ],
    [
      clone('Get "https://git.example.com/info/refs": context deadline exceeded'),
      'Cannot fetch: git.example.com is unreachable',
    ],
    [
      clone('repository not found'),
      'https://git.example.com/shop/deploy.git does not exist, or is hidden from these credentials',
    ],
  ]) {
    it(`are read as: ${title}`, () => void new World(object).only({ title }));
  }

  it('give the innermost clause that can stand alone as their gist', () => {
    assert.equal(
      gist('a: b: rpc error: code = Unknown desc = the widget has come unstuck again.'),
      'the widget has come unstuck again',
    );
    assert.equal(gist('outer: dial tcp 10.0.0.1:6443: i/o timeout'), 'dial tcp 10.0.0.1:6443: i/o timeout');
    assert.equal(
      gist('mount failed: exit status 32\nOutput: mount.nfs: access denied by the file server'),
      'access denied by the file server',
    );
  });

  it('are never cut in the middle of a word, which could be a secret', () => {
    const secret = 'x'.repeat(40);
    for (let padding = 0; padding < 400; padding += 7) {
      const message = `${'a '.repeat(padding)}${secret} ${'b '.repeat(400 - padding)}`;
      const cuts = [gist(message), quote({ kind: 'Pod', name: 'p' }, message)[0].text];
      for (const cut of cuts) assert.doesNotMatch(cut.replace(secret, ''), /x/);
    }
  });

  it('are cut down to both ends when long, with the whole kept', () => {
    const message = `start ${'wrapped: '.repeat(4000)}the end`;
    const [{ text, whole }] = quote({ context: 'test', group: '', kind: 'Pod', name: 'p' }, message);
    assert.match(text, /^start .{1,330}the end$/);
    assert.equal(whole, message);
  });
});
