import assert from 'node:assert/strict';
import { custom, fluxLabels, gitRevision, manifest, merge, NEXT_COMMIT, service } from '../../rig/fixtures/index.js';
import {
  condition,
  crashing,
  dependant,
  deployed,
  event,
  failed,
  gitRepository,
  kustomization,
  source,
  unpullable,
  withoutNamespace,
} from './support/objects.js';
import { closeWorlds, MINUTE, World } from './support/world.js';

const inSpec = (...path) => ({ type: 'object', path: ['spec', ...path] });
const failing = (reason, message, name = 'apps') => kustomization(name, failed(reason, message));
const TMP = '/tmp/kustomization-2417388391';

describe('Flux faults', () => {
  afterEach(closeWorlds);

  describe('sources', () => {
    const git = (message) =>
      gitRepository(
        'flux-system',
        { ...failed('GitOperationFailed', message), revision: gitRevision() },
        { spec: { secretRef: { name: 'git' } } },
      );

    it('F1 shows green Kustomizations as suffering from rejected credentials', () => {
      const readers = [kustomization('apps'), kustomization('infra')];
      const world = new World([
        git(
          "failed to checkout and determine revision: unable to list remote for 'https://git.example.com/shop/deploy.git': authorization failed",
        ),
        readers,
      ]);
      world.only({
        title: 'Cannot fetch: git.example.com refuses the credentials',
        chain: ['Kustomization apps', 'GitRepository flux-system'],
        affects: ['Kustomization apps', 'Kustomization infra'],
        evidence: /authorization failed/,
        step: /Secret git/,
        field: inSpec('secretRef'),
      });
      assert.equal(world.severityOf(readers[1]), 'error');
    });

    it('F2 tells a changed host key from a time-out in the same handshake', () => {
      new World(git('ssh: handshake failed: knownhosts: key mismatch')).only({
        title: /SSH host key/,
        evidence: /key mismatch/,
        step: /known_hosts in Secret git/,
      });
      new World(git('ssh: handshake failed: read tcp 10.0.0.1:5->1.2.3.4:22: i/o timeout')).only({
        title: /unreachable/,
      });
    });

    it('F3 names an untrusted CA, and leaves the static repository alone', () => {
      const url = 'oci://registry.example.com/shop';
      const message =
        'failed to determine artifact digest: Get "https://registry.example.com/v2/": x509: certificate signed by unknown authority';
      new World([
        source('OCIRepository', 'shop', failed('OCIArtifactPullFailed', message), { url }),
        source('HelmRepository', 'charts', undefined, { url, type: 'oci' }),
      ])
        .wait(60 * MINUTE)
        .only({
          title: /certificate of registry.example.com is not trusted/,
          cause: 'OCIRepository shop',
          evidence: /x509/,
          step: /certSecretRef/,
        });
    });

    it('F4 tells refused credentials from an absent tag', () => {
      const oci = (end) =>
        source(
          'OCIRepository',
          'shop',
          failed(
            'OCIArtifactPullFailed',
            `failed to determine artifact digest: GET https://ghcr.io/token?scope=repository%3Ashop%3Apull: ${end}`,
          ),
          { url: 'oci://ghcr.io/shop' },
        );
      new World(oci('DENIED: denied')).only({ title: /ghcr.io refuses the credentials/, evidence: /DENIED/ });
      new World(oci('MANIFEST_UNKNOWN: manifest unknown')).only({
        title: 'Tag not found in ghcr.io/shop',
        field: inSpec('ref'),
      });
    });

    it('makes one finding of a source that is missing for two Kustomizations', () => {
      const orphan = (name) =>
        failing('ArtifactFailed', 'GitRepository.source.toolkit.fluxcd.io "flux-system" not found', name);
      new World([orphan('a'), orphan('b')]).only({
        title: 'GitRepository default/flux-system not found',
        affects: ['Kustomization b'],
        field: inSpec('sourceRef'),
      });
    });

    it('follows a wait for an artifact to the source', () => {
      const waits = failing('ArtifactFailed', 'Source artifact not found, retrying in 30s');
      new World([waits, git(`couldn't find remote ref "refs/heads/mian"`)]).only({
        title: /^Revision mian not found/,
        affects: ['Kustomization apps'],
      });
    });

    it('follows an image policy to its repository', () => {
      new World([
        source(
          'ImageRepository',
          'shop',
          failed('ReadOperationFailed', 'GET https://ghcr.io/v2/shop/tags/list: UNAUTHORIZED: authentication required'),
          { image: 'ghcr.io/shop' },
        ),
        source('ImagePolicy', 'shop', failed('DependencyNotReady', 'no tags in database'), {
          imageRepositoryRef: { name: 'shop' },
        }),
      ]).only({ title: /ghcr.io refuses/, affects: ['ImagePolicy shop'] });
    });

    for (const kind of [
      'Bucket',
      'ExternalArtifact',
      'ArtifactGenerator',
      'Receiver',
      'ImageUpdateAutomation',
      'ResourceSet',
      'FluxInstance',
      'ResourceSetInputProvider',
    ]) {
      it(`reports a failing ${kind} in its own words`, () => {
        new World(
          source(kind, 'x', failed('Novel', 'failed to get on with the work of the day: the widget has come unstuck')),
        ).only({
          title: `${kind} x fails (Novel): the widget has come unstuck`,
          cause: `${kind} x`,
        });
      });
    }
  });

  describe('builds', () => {
    it('F5 finds the innermost entry', () => {
      const message = `kustomize build failed: accumulating resources: accumulation err='accumulating resources from '../base': read ${TMP}/apps/base: is a directory': recursed accumulation of path '${TMP}/apps/base': accumulating resources: accumulation err='accumulating resources from 'web.yaml': open ${TMP}/apps/base/web.yaml: no such file or directory': must build at directory: not a valid directory: evalsymlink failure on '${TMP}/apps/base/web.yaml' : lstat ${TMP}/apps/base/web.yaml: no such file or directory`;
      const { evidence, field } = new World(failing('BuildFailed', message)).only({
        title: 'web.yaml is listed in a kustomization but does not exist',
      });
      assert.equal(
        evidence[0].text,
        "accumulating resources from 'web.yaml': open apps/base/web.yaml: no such file or directory",
      );
      assert.equal(evidence[0].whole, message);
      assert.deepEqual(field, { type: 'build', message });
    });

    it('F5 finds a YAML error behind the noise', () => {
      const message = `kustomize build failed: accumulating resources: accumulation err='accumulating resources from 'web.yaml': yaml: line 12: did not find expected key': got file 'web.yaml', but '${TMP}/web.yaml' must be a directory to be a root`;
      new World(failing('BuildFailed', message)).only({
        title: 'Invalid YAML in web.yaml at line 12',
        evidence: /did not find expected key$/,
      });
    });

    it('F6 blames the path and not the source', () => {
      new World([
        gitRepository('flux-system'),
        failing('ArtifactFailed', `kustomization path not found: stat ${TMP}/apps/prod: no such file or directory`),
      ]).only({
        title: 'Path apps/prod is not in the source',
        cause: 'Kustomization apps',
        evidence: /stat apps\/prod: no such file/,
        field: inSpec('path'),
      });
    });

    it('F10 explains both SOPS failures', () => {
      const noKey =
        "decryption failed for 'db': failed to decrypt and format 'shop/db' Secret data: cannot get sops data key: Failed to get the data key required to decrypt the SOPS file.\n\nGroup 0: FAILED\n  age1x: FAILED\n    - | failed to open file: open /.config/sops/age/keys.txt: no such file or directory";
      const { evidence } = new World(failing('BuildFailed', noKey)).only({
        title: 'SOPS has no key that decrypts db',
        step: /\.agekey/,
        evidence: /cannot get sops data key/,
      });
      assert.doesNotMatch(evidence[0].text, /keys.txt/);
      new World(
        failing(
          'ReconciliationFailed',
          'Secret/shop/db is SOPS encrypted, configuring decryption is required for this secret to be reconciled',
        ),
      ).only({ step: /spec.decryption on Kustomization apps/ });
    });

    it('F11 offers escaping before defining the variable', () => {
      const message = `post build failed for 'ConfigMap.v1.[noGrp]/scripts': envsubst error: variable substitution failed: variable not set (strict mode): "HOME"`;
      new World(failing('BuildFailed', message)).only({
        title: /^Variable \$\{HOME\} is not set/,
        evidence: /strict mode/,
        step: /^If it belongs to a script, escape it as \$\$\{HOME\}/,
      });
      const absent = (name) =>
        failing(
          'BuildFailed',
          `post build failed for 'x': substitute from 'ConfigMap/vars' error: configmaps "vars" not found`,
          name,
        );
      new World([absent('a'), absent('b')]).only({ title: 'ConfigMap vars not found' });
    });
  });

  describe('applies', () => {
    it('F7 cuts the dump out of an immutable field, and takes in the dependants', () => {
      const dump = `core.PodTemplateSpec{${'Name:"migrate", Image:"shop:2", '.repeat(400)}}`;
      const message = `Job/shop/migrate dry-run failed (Invalid): Job.batch "migrate" is invalid: spec.template: Invalid value: ${dump}: field is immutable`;
      new World([failing('ReconciliationFailed', message), dependant('a', ['apps']), dependant('b', ['apps'])]).only({
        title: 'Job migrate cannot be updated: spec.template is immutable',
        affects: ['Kustomization a', 'Kustomization b'],
        evidence: /spec.template: Invalid value: …: field is immutable/,
      });
    });

    it('F8 makes one finding of three Kustomizations behind a missing CRD', () => {
      const message =
        'Certificate/shop/tls dry-run failed: no matches for kind "Certificate" in version "cert-manager.io/v1"';
      const all = [
        failing('ReconciliationFailed', message, 'controllers'),
        dependant('infra', ['controllers']),
        dependant('apps', ['infra']),
      ];
      new World([all, kustomization('root', { objects: all })]).only({
        title: 'CRD for Certificate (cert-manager.io/v1) is not installed',
        chain: ['Kustomization root', 'Kustomization apps', 'Kustomization infra', 'Kustomization controllers'],
        evidence: /no matches for kind/,
      });
    });

    it('F9 names the webhook, also when first seen in the middle of a retry', () => {
      const message =
        'Cluster/db/main dry-run failed (Forbidden): admission webhook "policy.example.com" denied the request: backups are required';
      const expected = {
        title: 'Webhook policy.example.com denies Cluster main',
        evidence: /backups are required/,
        affects: ['Kustomization web'],
      };
      new World([failing('ReconciliationFailed', message), dependant('web', ['apps'])]).only(expected);
      const retrying = kustomization('apps', {
        ready: 'Unknown',
        conditions: [condition('Reconciling', true, 'ProgressingWithRetry')],
      });
      new World([retrying, event(retrying, 'ReconciliationFailed', message), dependant('web', ['apps'])]).only(
        expected,
      );
    });

    it('follows a webhook that does not answer to its crashing pod', () => {
      const message =
        'Ingress/shop/web dry-run failed (InternalError): failed calling webhook "check.example.com": Post "https://hook.default.svc:443/check": no endpoints available for service "hook"';
      const refused = ['a', 'b'].map((name) => failing('ReconciliationFailed', message, name));
      const world = new World(refused);
      world.only({ title: 'Webhook check.example.com does not answer' });
      world
        .put([service({ name: 'hook' }), deployed('hook', [{ main: crashing() }])])
        .only({ cause: 'Deployment hook', affects: ['Pod hook-a-0', 'Kustomization a', 'Kustomization b'] });
    });

    for (const [message, title] of [
      [
        'ClusterRole/x dry-run failed (Forbidden): clusterroles "x" is forbidden: User "system:serviceaccount:team:flux" cannot patch resource "clusterroles" in API group',
        'ServiceAccount team/flux may not patch clusterroles',
      ],
      ['Service/shop/web not found: namespaces "shop" not found', 'Namespace shop not found'],
      [
        'CronJob/shop/x dry-run failed: no matches for kind "CronJob" in version "batch/v1beta1"',
        'The cluster does not serve CronJob in batch/v1beta1',
      ],
      [
        'Deployment/shop/web dry-run failed: failed to create typed patch object (shop/web; apps/v1, Kind=Deployment): .spec.replica: field not declared in schema',
        'Deployment web has no field .spec.replica',
      ],
      [
        'Service/shop/web dry-run failed (Invalid): Service "web" is invalid: spec.ports: Required value',
        'Service web is invalid: spec.ports: Required value',
      ],
      [
        'StatefulSet/shop/db dry-run failed (Invalid): StatefulSet.apps "db" is invalid: spec: Forbidden: updates to statefulset spec for fields other than \'replicas\' are forbidden',
        'StatefulSet db cannot be updated: a changed field is immutable',
      ],
    ]) {
      it(`names: ${title}`, () => void new World(failing('ReconciliationFailed', message)).only({ title }));
    }

    it('holds a finding steady through retries and unrelated commits, until it succeeds', () => {
      const world = new World(failing('BuildFailed', 'no good'));
      const finding = world.only();
      assert.equal(world.put(kustomization('apps', { ready: 'Unknown', seconds: 0 })).only(), finding);
      assert.equal(
        world.put(kustomization('apps', { ready: 'Unknown', seconds: 0, revision: gitRevision(NEXT_COMMIT) })).only(),
        finding,
      );
      world.put(kustomization('apps')).none();
    });
  });

  describe('dependencies', () => {
    it('F12 reports a ring once, with those that wait on it', () => {
      new World([
        dependant('b', ['c']),
        dependant('c', ['a']),
        dependant('a', ['b']),
        dependant('outside', ['c']),
      ]).only({
        title: 'Dependency cycle: a → b → c → a',
        affects: ['Kustomization b', 'Kustomization c', 'Kustomization outside'],
        evidence: /dependency 'default\/a' is not ready/,
      });
      new World(dependant('a', ['a'])).only({ title: 'Dependency cycle: a → a' });
    });

    it('F12 survives inventories that list each other', () => {
      const [deployment, ...rest] = unpullable('web', 'shop:1');
      const [a, b] = [kustomization('a'), kustomization('b')];
      new World([
        kustomization('a', { objects: [a, b] }),
        kustomization('b', { objects: [a, deployment] }),
        deployment,
        rest,
      ]).only({ chain: ['Kustomization a', 'Kustomization b', 'Deployment web'] });
    });

    it('says nothing of a brief wait, and warns once of a long one', () => {
      const waiters = ['a', 'b'].map((name) => dependant(name, ['infra'], { seconds: 5 }));
      new World([kustomization('infra', { ready: 'Unknown', seconds: 5 }), waiters])
        .none()
        .wait(5 * MINUTE)
        .only({ severity: 'warning', cause: 'Kustomization infra' });
    });

    it('names a dependency that is missing or suspended', () => {
      new World(dependant('apps', ['infra'])).only({
        title: 'Kustomization default/infra not found',
        field: inSpec('dependsOn'),
      });
      const suspended = kustomization('infra', failed('BuildFailed', 'old news'), { spec: { suspend: true } });
      new World(suspended)
        .none()
        .put(dependant('apps', ['infra']))
        .only({ severity: 'warning', title: /infra is suspended/, remedy: { command: 'resume' } });
    });

    it('follows a ResourceSet to an input provider, and to a dependency of any kind', () => {
      const dependsOn = [{ apiVersion: 'example.com/v1', kind: 'ClusterThing', name: 'base' }];
      const thing = withoutNamespace(
        manifest('example.com/v1', 'ClusterThing', { name: 'base', status: { phase: 'Failed' } }),
      );
      const set = source('ResourceSet', 'apps', failed('DependencyNotReady', 'dependency not ready'), {
        dependsOn,
        inputsFrom: [{ name: 'prs' }],
      });
      const provider = source('ResourceSetInputProvider', 'prs', failed('ReconciliationFailed', '401 Bad credentials'));
      const { findings } = new World([set, thing, provider]);
      assert.deepEqual(
        findings.map(({ chain }) => chain.map(({ name }) => name).join()),
        ['apps,base', 'apps,prs'],
      );
    });

    it('does not call a dependency missing where it may not be listed', () => {
      const world = new World();
      world.coverage.set('Kustomization', 'forbidden');
      world
        .put(dependant('apps', ['infra']))
        .only({ severity: 'warning', title: 'Still waiting for Kustomization infra' });
    });

    it('does not blame a crashing pod for what a failed build holds up', () => {
      const web = deployed('web', [{ main: crashing() }]);
      const { findings } = new World([
        kustomization('infra', { ...failed('BuildFailed', 'no good'), objects: [web[0]] }),
        dependant('apps', ['infra']),
        web,
      ]);
      assert.deepEqual(findings.map(({ affects }) => affects.some(({ name }) => name === 'apps')).sort(), [
        false,
        true,
      ]);
      assert.equal(findings.find(({ cause }) => cause.name === 'web').affects.length, 2);
    });
  });

  describe('health checks', () => {
    const timedOut = (list, objects) =>
      kustomization('apps', {
        ...failed('HealthCheckFailed', `health check failed after 5m0s: timeout waiting for: [${list}]`),
        objects,
      });
    const web = unpullable('web', 'shop:1');

    it('F13 goes down to the pod, also while the check still runs', () => {
      const expected = {
        cause: 'Deployment web',
        affects: ['Pod web-a-0', 'Kustomization apps', 'Kustomization next'],
      };
      const list =
        "ConfigMap/default/a status: 'Unknown', Deployment/default/web status: 'InProgress', Service/default/web status: 'Unknown'";
      const { evidence } = new World([timedOut(list, [web[0]]), dependant('next', ['apps']), web]).only(expected);
      assert.doesNotMatch(evidence.map(({ text }) => text).join(), /Unknown/);
      const checking = kustomization('apps', {
        ready: 'Unknown',
        seconds: 5,
        objects: [web[0]],
        conditions: [condition('Healthy', 'Unknown', 'Progressing')],
      });
      new World([checking, dependant('next', ['apps']), web]).only(expected);
    });

    it('reads a member of any kind, and names it', () => {
      const status = {
        conditions: [condition('Ready', false, 'DoesNotExist', 'Issuing certificate as Secret does not exist', 10)],
      };
      const certificate = manifest('cert-manager.io/v1', 'Certificate', { name: 'tls', status });
      const world = new World(timedOut("Certificate/default/tls status: 'InProgress'", [certificate]));
      assert.ok(world.asked.kinds.has('Certificate'));
      const unbuilt = kustomization('apps', { ...failed('BuildFailed', 'no good'), objects: [certificate] });
      assert.ok(new World(unbuilt).asked.kinds.has('Certificate'));
      world.put(certificate).only({ cause: 'Certificate tls', evidence: /Issuing certificate/ });
      new World(certificate).none();
    });

    it('says so when what it waited for is healthy now, or absent', () => {
      const list = "Deployment/default/web status: 'InProgress'";
      new World([timedOut(list), deployed('web')]).only({
        title: /Deployment web, healthy since/,
        remedy: { command: 'reconcile' },
      });
      new World(timedOut(list)).only({ title: /Deployment default\/web, which does not exist/ });
    });

    it('holds the symptom back until the pods have loaded', () => {
      const world = new World();
      world.coverage.set('Pod', 'loading');
      world.put([timedOut("Deployment/default/web status: 'InProgress'", [web[0]]), web[0]]).none();
      world.coverage.set('Pod', 'forbidden');
      world.connect().only({ cause: 'Kustomization apps' });
    });

    it('never matches the members of another cluster with local ones, until that cluster is linked', () => {
      const remote = merge(timedOut("Deployment/default/web status: 'InProgress'", [web[0]]), {
        spec: { kubeConfig: { secretRef: { name: 'edge' } } },
      });
      const world = new World([remote, web]);
      assert.equal(world.findings.length, 2);
      world.remove(web).only({ step: /another cluster \(default\/edge\)/ });
      world.connect('edge').model.links.set('test → default/edge', 'edge');
      const { cause, affects } = world.put(web, 'edge').only({ cause: 'Deployment web' });
      assert.deepEqual([cause.context, affects.find(({ name }) => name === 'apps').context], ['edge', 'test']);
    });
  });

  describe('controllers', () => {
    const controller = (pods, options) =>
      deployed('kustomize-controller', pods, { namespace: 'flux-system', ...options });
    const behind = (name, options) => kustomization(name, {}, { metadata: { generation: 2 }, ...options });

    it('F14 puts frozen objects down to the controller that is OOM killed', () => {
      const others = [
        kustomization('green'),
        behind('paused', { spec: { suspend: true } }),
        kustomization('sharded', {}, { labels: { 'sharding.fluxcd.io/key': 'one' } }),
        gitRepository('flux-system'),
      ];
      new World([controller([{ main: crashing(137, { reason: 'OOMKilled' }) }]), behind('apps'), others]).only({
        cause: 'Deployment kustomize-controller',
        affects: ['Kustomization apps', 'Kustomization green', 'Pod kustomize-controller-a-0'],
        evidence: /OOMKilled/,
        step: /status is frozen/,
      });
    });

    it('F14 notices a controller that runs but has stopped looking', () => {
      const world = new World([controller(), kustomization('a'), kustomization('b')]);
      world
        .put([behind('a'), behind('b')])
        .wait(MINUTE)
        .none();
      world.wait(5 * MINUTE).only({
        severity: 'warning',
        title: 'kustomize-controller has not picked up Kustomization a',
        evidence: /generation is 2/,
      });
    });

    it('notices a controller that is scaled to zero, but not one whose old pod still serves', () => {
      new World([controller([]), kustomization('apps')]).only({
        title: 'kustomize-controller is scaled to zero',
        affects: ['Kustomization apps'],
      });
      const world = new World([controller([{}, { main: crashing() }]), kustomization('apps')]);
      assert.equal(world.severityOf(kustomization('apps')), undefined);
    });
  });

  it('never lets suspension hide a failing pod, and finds members by their labels', () => {
    const set = custom('ResourceSet', {
      name: 'tenants',
      annotations: { 'fluxcd.controlplane.io/reconcile': 'disabled' },
    });
    const suspended = kustomization('apps', {}, { spec: { suspend: true } });
    const labels = {
      ...fluxLabels(suspended),
      'resourceset.fluxcd.controlplane.io/name': 'tenants',
      'resourceset.fluxcd.controlplane.io/namespace': 'default',
    };
    new World([set, suspended, unpullable('web', 'shop:1', { labels })]).only({
      affects: ['Kustomization apps', 'ResourceSet tenants', 'Pod web-a-0'],
    });
  });
});
