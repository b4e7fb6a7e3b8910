import assert from 'node:assert/strict';
import { daemonSet, job, manifest, merge, statefulSet } from '../../rig/fixtures/index.js';
import {
  condition,
  crashing,
  deployed,
  ended,
  event,
  failedJob,
  failedPodOf,
  helmRelease,
  kustomization,
  node,
  notFound,
  pod,
  replicaSet,
  running,
  unpullable,
  waiting,
  withoutNamespace,
} from './support/objects.js';
import { ago, closeWorlds, MINUTE, World } from './support/world.js';

const IMAGE = 'ghcr.io/acme/shop:2.1';
const creating = { main: waiting('ContainerCreating'), age: 10 * MINUTE };
const inContainer = (...path) => ({ type: 'container', container: 'main', path });

/** A Deployment `web` with one pod, and that pod's events as `[reason, message, options]`. */
function web(options, ...events) {
  const objects = deployed('web', [options], { image: IMAGE });
  return [...objects, ...events.map((one) => event(objects[2], ...one))];
}

describe('pod faults', () => {
  afterEach(closeWorlds);

  describe('images', () => {
    it('finds the one new pod that cannot be pulled beneath a ready Kustomization', () => {
      const [deployment, ...old] = deployed('web', [{}, {}], {
        image: 'ghcr.io/acme/shop:2.0',
        status: { replicas: 3, updatedReplicas: 1 },
      });
      const [, ...fresh] = unpullable('web', IMAGE, { hash: 'b', revision: 2 });
      const world = new World([kustomization('apps', { objects: [deployment] }), deployment, old, fresh]);
      const { evidence } = world.only({
        title: 'Image shop:2.1 not found',
        chain: ['Kustomization apps', 'Deployment web'],
        affects: ['Kustomization apps', 'Pod web-b-0'],
        field: { type: 'image', container: 'main', image: IMAGE, lastGoodImage: 'ghcr.io/acme/shop:2.0' },
      });
      assert.equal(evidence[0].from.name, 'web-b-0');
      assert.equal(world.severityOf(old[1]), undefined);
    });

    it('F24 takes the reason from the one event that has it, and puts waiting pods down to it', () => {
      const database = deployed('db', [{ main: waiting('ImagePullBackOff', `Back-off pulling image "${IMAGE}"`) }], {
        image: IMAGE,
      });
      const api = deployed(
        'api',
        [0, 1].map(() => ({ main: waiting('PodInitializing'), init: running(20 * MINUTE, false) })),
      );
      const events = [
        `Failed to pull image "${IMAGE}": ${notFound(IMAGE)}`,
        'Error: ErrImagePull',
        'Error: ImagePullBackOff',
      ].map((message, index) => event(database[2], 'Failed', message, { seconds: 30 - index }));
      new World([helmRelease('shop', { objects: [database[0], api[0]] }), database, api, events]).only({
        title: 'Image shop:2.1 not found',
        cause: 'Deployment db',
        affects: ['HelmRelease shop', 'Deployment api', 'Pod api-a-0', 'Pod api-a-1', 'Pod db-a-0'],
        evidence: /: not found/,
      });
    });

    for (const [message, title, step] of [
      [
        'failed to authorize: failed to fetch anonymous token: unexpected status: 401 Unauthorized',
        /registry ghcr.io requires credentials/,
        /no imagePullSecrets/,
      ],
      ['no basic auth credentials', /requires credentials/, /pull Secret for ghcr.io in namespace default/],
      [
        "pull access denied for shop, repository does not exist or may require 'docker login'",
        /does not exist, or needs credentials/,
        /push it[^]*pull Secret/,
      ],
      [
        'Head "https://ghcr.io/v2/shop/manifests/2.1": x509: certificate signed by unknown authority',
        /certificate of registry ghcr.io is not trusted/,
        /every node/,
      ],
      [
        '429 Too Many Requests - Server message: toomanyrequests: You have reached your pull rate limit',
        /rate limited by registry ghcr.io/,
        /mirror/,
      ],
      ['failed to do request: dial tcp: lookup ghcr.io on 10.0.0.2:53: no such host', /does not resolve/, /DNS/],
      ['no match for platform in manifest: not found', /not built for the node's platform/, /architecture/],
      ['the moon is in the wrong phase', /^Cannot pull image shop:2.1: the moon is in the wrong phase$/, /exists/],
    ]) {
      it(`F25 tells apart: ${message.slice(-45)}`, () => {
        new World(web({ main: waiting('ErrImagePull', message) })).only({
          title,
          step,
          cause: 'Deployment web',
          evidence: new RegExp(message.slice(-20)),
        });
      });
    }

    it('names a pull Secret that is missing', () => {
      const noSecret = [
        'FailedToRetrieveImagePullSecret',
        'Unable to retrieve some image pull secrets (registry); attempting to pull the image may not succeed.',
      ];
      const options = {
        main: waiting('ErrImagePull', '401 Unauthorized'),
        spec: { imagePullSecrets: [{ name: 'registry' }] },
      };
      new World(web(options, noSecret)).only({
        evidence: /pull secrets \(registry\)/,
        step: /^Create the pull Secret/,
      });
    });

    it('makes one finding of a registry that is down, and two of two missing images', () => {
      const down = (name) =>
        deployed(name, [{ main: waiting('ErrImagePull', 'dial tcp 10.1.1.1:443: i/o timeout') }], {
          image: `ghcr.io/${name}:1`,
          namespace: name,
        });
      new World([down('a'), down('b')]).only({
        title: /registry ghcr.io is unreachable/,
        affects: ['Deployment b', 'Pod a-a-0', 'Pod b-a-0'],
      });
      assert.deepEqual(new World([unpullable('a', 'a:1'), unpullable('b', 'b:1')]).titles, [
        'Image a:1 not found',
        'Image b:1 not found',
      ]);
    });
  });

  describe('runs that end', () => {
    it('F26 blames the liveness probe, not memory, for exit 137', () => {
      new World(
        web(
          { main: crashing(137) },
          [
            'Unhealthy',
            'Liveness probe failed: dial tcp 10.0.0.5:8080: connect: connection refused',
            { container: 'main' },
          ],
          ['Killing', 'Container main failed liveness probe, will be restarted', { type: 'Normal', container: 'main' }],
        ),
      ).only({
        title: 'Liveness probe keeps killing container main',
        evidence: [/connection refused/, /will be restarted/],
        step: /127.0.0.1/,
        field: inContainer('livenessProbe'),
      });
    });

    it('says that two causes fit an exit 137 without evidence', () => {
      new World(web({ main: crashing(137), container: { livenessProbe: { tcpSocket: { port: 1 } } } })).only({
        title: /killed \(exit code 137\)/,
        step: /liveness probe, or lack of memory/,
      });
    });

    it('F27 keeps an OOM loop while the container is ready between kills, and drops it in the end', () => {
      const main = {
        ...running(20),
        restartCount: 5,
        lastState: ended(137, { reason: 'OOMKilled', seconds: 25, ranSeconds: 120 }),
      };
      const world = new World(web({ main, container: { resources: { limits: { memory: '64Mi' } } } }));
      world.only({
        title: 'Container main ran out of memory (OOMKilled, limit 64Mi)',
        evidence: /OOMKilled, exit code 137/,
        field: inContainer('resources', 'limits', 'memory'),
      });
      world.wait(10 * MINUTE).none();
    });

    it('only warns of a single OOM kill after a long run, and says nothing of a single crash', () => {
      const restarted = (reason) =>
        web({
          main: { ...running(60), restartCount: 1, lastState: ended(137, { reason, seconds: 60, ranSeconds: 9999 }) },
        });
      new World(restarted('OOMKilled')).only({ severity: 'warning' });
      new World(restarted('Error')).none();
    });

    it('F35 quotes the log of the init container that crashes', () => {
      const world = new World();
      world.logs.set('web-a-0/setup', 'starting\nchown: /var/lib/grafana: Permission denied\n');
      const { evidence } = world
        .put(web({ main: waiting('PodInitializing'), init: crashing() }))
        .only({ title: 'Init container setup crashes with exit code 1', evidence: /chown: .* Permission denied/ });
      assert.equal(evidence.at(-1).isLog, true);
    });

    it('keeps the first line of a panic that a stack trace pushes out of the tail', () => {
      const world = new World();
      world.logs.set('web-a-0/main', ['panic: nil map', ...Array(30).fill('\tmain.go:1')].join('\n'));
      world.put(web({ main: crashing(2) })).only({ evidence: /panic: nil map\n…/ });
    });

    for (const [main, title] of [
      [crashing(0, { reason: 'Completed' }), /keeps exiting \(exit code 0\)/],
      [crashing(139), /exit code 139 \(SIGSEGV\)/],
      [
        crashing(128, {
          reason: 'StartError',
          message: 'runc create failed: exec: "/shop": stat /shop: no such file or directory',
        }),
        /\/shop not found in the image/,
      ],
      [
        waiting('CreateContainerConfigError', 'container has runAsNonRoot and image will run as root'),
        /would run as root/,
      ],
      [waiting('SomethingNew', 'the runtime is sulking'), /cannot be created \(SomethingNew\): the runtime is sulking/],
    ]) {
      it(`names ${title.source}`, () => void new World(web({ main })).only({ title }));
    }

    it('stays one finding through a crash, a brief run and the next crash', () => {
      const world = new World(web({ main: crashing() }));
      const { id } = world.only();
      for (const main of [
        { ...crashing(), ...running(1) },
        { state: ended(1), restartCount: 4 },
        crashing(137, { reason: 'OOMKilled' }),
      ]) {
        assert.equal(world.put(web({ main })).only().id, id);
      }
    });
  });

  describe('configuration and volumes', () => {
    it('F28 makes one finding of three workloads that miss one Secret', () => {
      const container = { env: [{ name: 'PASSWORD', valueFrom: { secretKeyRef: { name: 'db', key: 'password' } } }] };
      const world = new World(
        ['a', 'b', 'c'].map((name) =>
          deployed(name, [{ main: waiting('CreateContainerConfigError', 'secret "db" not found'), container }]),
        ),
      );
      world.only({
        title: 'Secret db not found',
        cause: 'Deployment a',
        affects: ['Deployment b', 'Deployment c', 'Pod a-a-0', 'Pod b-a-0', 'Pod c-a-0'],
        evidence: /secret "db" not found/,
        field: inContainer('env', 'PASSWORD', 'valueFrom', 'secretKeyRef', 'name'),
      });
      assert.equal(world.asked.logs.size + world.asked.kinds.has('Secret'), 0);
    });

    it('F28 names a missing key', () => {
      new World(
        web({ main: waiting('CreateContainerConfigError', "couldn't find key url in ConfigMap default/settings") }),
      ).only({ title: 'Key url is missing from ConfigMap settings' });
    });

    it('follows a missing Secret to the ExternalSecret that should make it, and on to its store', () => {
      const external = (kind, name, spec, reason, message) =>
        manifest(
          'external-secrets.io/v1',
          kind,
          { name, status: { conditions: [condition('Ready', false, reason, message)] } },
          spec,
        );
      const world = new World(web({ main: waiting('CreateContainerConfigError', 'secret "db" not found') }));
      assert.ok(world.asked.kinds.has('ExternalSecret'));
      world.put(
        external(
          'ExternalSecret',
          'database',
          { target: { name: 'db' }, secretStoreRef: { name: 'vault' } },
          'SecretSyncedError',
          'could not get secret data from provider',
        ),
      );
      world.put(
        external(
          'SecretStore',
          'vault',
          {},
          'InvalidProviderConfig',
          'unable to log in to auth method: permission denied',
        ),
      );
      world.only({
        cause: 'SecretStore vault',
        affects: ['ExternalSecret database', 'Pod web-a-0', 'Deployment web'],
        evidence: [/permission denied/, /secret "db" not found/],
      });
    });

    it('F32 prefers the early Multi-Attach event to the later time-out', () => {
      const objects = web(
        creating,
        [
          'FailedAttachVolume',
          'Multi-Attach error for volume "pvc-1" Volume is already used by pod(s) web-old',
          { seconds: 500 },
        ],
        [
          'FailedMount',
          'Unable to attach or mount volumes: unmounted volumes=[data]: timed out waiting for the condition',
        ],
      );
      new World([objects, pod({ name: 'web-old' })]).only({
        title: /pvc-1 is still attached to pod web-old/,
        evidence: /Multi-Attach/,
        step: /Recreate/,
        field: { type: 'object', path: ['spec', 'strategy'] },
      });
    });

    it('forgets a mount failure once the pod has got past it', () => {
      const mount = [
        'FailedMount',
        'MountVolume.SetUp failed for volume "tls" : secret "tls" not found',
        { seconds: 50 },
      ];
      const options = { ...creating, age: 60 };
      new World(web(options, mount)).only({ title: 'Secret tls not found' });
      new World(web(options, mount, ['Pulling', 'Pulling image "shop"', { type: 'Normal', seconds: 5 }])).none();
    });

    it('F30 finds the Normal event on the claim', () => {
      const claim = manifest('v1', 'PersistentVolumeClaim', { name: 'data', status: { phase: 'Pending' } }, {});
      const volumes = [{ name: 'data', persistentVolumeClaim: { claimName: 'data' } }];
      new World([
        web({
          unscheduled: '0/3 nodes are available: pod has unbound immediate PersistentVolumeClaims. preemption: 0/3',
          spec: { volumes },
        }),
        claim,
        event(claim, 'FailedBinding', 'no persistent volumes available for this claim and no storage class is set', {
          type: 'Normal',
        }),
      ]).only({
        title: /no storage class/,
        chain: ['Deployment web', 'Pod web-a-0', 'PersistentVolumeClaim data'],
        evidence: /no storage class is set/,
      });
      new World([claim, event(claim, 'WaitForFirstConsumer', 'waiting for first consumer', { type: 'Normal' })]).none();
    });

    it('reaches the pod that waits in silence for its volume to be provisioned', () => {
      const claim = manifest('v1', 'PersistentVolumeClaim', { name: 'data', status: { phase: 'Pending' } }, {});
      const spec = { volumes: [{ name: 'data', persistentVolumeClaim: { claimName: 'data' } }] };
      const refusal = event(
        claim,
        'ProvisioningFailed',
        'failed to provision volume with StorageClass "fast": disk quota exceeded',
      );
      new World([web({ unscheduled: '-', status: { conditions: [] }, age: 20, spec }), claim, refusal]).only({
        title: /^Claim data is not bound: .*disk quota exceeded/,
        affects: ['Deployment web', 'Pod web-a-0'],
      });
    });

    it('F33 puts a lack of addresses down to the node', () => {
      const stuck = (name, prefix) => {
        const objects = deployed(name, [creating]);
        const message = `${prefix}Failed to create pod sandbox: rpc error: code = Unknown desc = failed to setup network for sandbox "${name}123": plugin type="aws-cni" failed (add): add cmd: failed to assign an IP address to container`;
        return [objects, event(objects[2], 'FailedCreatePodSandBox', message)];
      };
      new World([node('node-1'), stuck('a', ''), stuck('b', '(combined from similar events): ')]).only({
        title: 'No IP address left for pods on node node-1',
        cause: 'Node node-1',
        affects: ['Deployment a', 'Deployment b', 'Pod a-a-0', 'Pod b-a-0'],
        evidence: /failed to assign an IP address/,
      });
    });
  });

  describe('scheduling', () => {
    const MIXED =
      '0/208 nodes are available: 200 node(s) had untolerated taint {gpu: true}, 5 Insufficient cpu, 8 Insufficient memory. preemption: 0/208 nodes are available: 8 No preemption victims found for incoming pod.';

    it('F29 names what the eligible nodes lack, not the largest count', () => {
      const objects = web({ unscheduled: MIXED }, [
        'NotTriggerScaleUp',
        "pod didn't trigger scale-up: 1 max node group size reached",
        { type: 'Normal' },
      ]);
      const { evidence, nextSteps } = new World(objects).only({
        title: 'Cannot be scheduled: insufficient cpu and memory',
        evidence: /max node group size/,
      });
      assert.doesNotMatch(evidence[0].text + nextSteps, /preemption|toleration/);
      assert.equal(evidence[0].whole, MIXED);
    });

    it('F29 takes the keys of taints from the nodes', () => {
      const tainted = node('gpu-1', { spec: { taints: [{ key: 'gpu', value: 'true', effect: 'NoSchedule' }] } });
      new World([tainted, web({ unscheduled: '0/1 nodes are available: 1 node(s) had untolerated taint(s).' })]).only({
        title: 'Cannot be scheduled: it does not tolerate gpu=true',
        step: /toleration/,
      });
    });

    it('waits a while, and longer for an autoscaler', () => {
      new World(web({ unscheduled: MIXED, age: 5 })).none().wait(30).only();
      new World(
        web({ unscheduled: MIXED, age: 60 }, ['TriggeredScaleUp', 'pod triggered scale-up', { type: 'Normal' }]),
      )
        .none()
        .wait(15 * MINUTE)
        .only();
    });
  });

  describe('nodes', () => {
    const lost = node('node-2', {
      ready: 'Unknown',
      spec: { taints: [{ key: 'node.kubernetes.io/unreachable', effect: 'NoSchedule' }] },
    });

    it('F34 makes one finding of forty pods on a lost node, whatever they last said', () => {
      const pods = Array.from(
        { length: 40 },
        (_, index) => [{}, { main: crashing() }, { metadata: { deletionTimestamp: ago(9999) } }][index % 3],
      );
      const world = new World([
        lost,
        deployed(
          'web',
          pods.map((one) => ({ ...one, on: 'node-2' })),
        ),
        deployed('other'),
      ]);
      const { affects } = world.only({
        title: 'Node node-2 stopped responding',
        cause: 'Node node-2',
        evidence: /Kubelet stopped posting/,
      });
      assert.equal(affects.length, 41);
    });

    it('puts a pod that only the lost node could take down to that node, but not one that fits nowhere', () => {
      const unscheduled =
        "0/2 nodes are available: 1 node(s) didn't match Pod's node affinity/selector, 1 node(s) had untolerated taint {node.kubernetes.io/unreachable: }.";
      new World([lost, web({ unscheduled, node: 'node-2' })]).only({ cause: 'Node node-2' });
      assert.equal(new World([lost, web({ unscheduled, node: 'node-9' })]).findings.length, 2);
    });

    it('follows a node without a network to its crashing agent', () => {
      const agent = daemonSet({ name: 'cilium' });
      new World([
        node('node-1', { ready: false, message: 'container runtime network not ready: cni plugin not initialized' }),
        agent,
        pod({ name: 'cilium-x', owner: agent, main: crashing() }),
        deployed('web'),
      ]).only({
        cause: 'DaemonSet cilium',
        affects: ['Node node-1', 'Pod cilium-x', 'Pod web-a-0', 'Deployment web'],
      });
    });

    it('says nothing of a node that is joining, or drained and shut down', () => {
      const joining = node('new', {
        ready: false,
        message: 'cni plugin not initialized',
        metadata: { creationTimestamp: ago(20) },
      });
      const drained = node('old', { ready: 'Unknown', seconds: 60, spec: { unschedulable: true } });
      assert.equal(new World([joining, drained]).none().wait(15 * MINUTE).findings.length, 2);
    });

    it('says nothing of a replaced evicted pod, but finds pods that keep being evicted', () => {
      const evicted = (message, count) => {
        const [deployment, set, ...pods] = deployed('web');
        const status = { phase: 'Failed', reason: 'Evicted', message };
        return [
          deployment,
          set,
          pods,
          Array.from({ length: count }, (_, index) =>
            pod({ name: `web-e${index}`, owner: set, main: { state: ended(137) }, age: 60, status }),
          ),
        ];
      };
      const overLimit = 'Pod ephemeral local storage usage exceeds the total limit of containers 1Gi.';
      new World(evicted('The node was low on resource: memory.', 3)).none();
      new World(evicted(overLimit, 1)).none();
      new World(evicted(overLimit, 3)).only({ title: /more local storage than its limit/ });
      const pressed = node('node-1', {
        conditions: [condition('DiskPressure', true, 'KubeletHasDiskPressure', 'kubelet has disk pressure')],
      });
      new World([pressed, evicted('The node was low on resource: ephemeral-storage.', 2)]).only({
        cause: 'Node node-1',
        severity: 'warning',
      });
    });
  });

  describe('what is no fault, or not yet', () => {
    it('waits out a kubelet that is only busy', () => {
      for (const main of [
        waiting('ErrImagePull', 'pull QPS exceeded'),
        waiting('CreateContainerConfigError', 'failed to sync secret cache: timed out waiting for the condition'),
      ]) {
        new World(web({ main, age: 5 }))
          .none()
          .wait(2 * MINUTE)
          .only();
      }
    });

    it('waits for a Secret that a Certificate is still making', () => {
      const certificate = manifest('cert-manager.io/v1', 'Certificate', { name: 'web' }, { secretName: 'tls' });
      const objects = web({ main: waiting('CreateContainerConfigError', 'secret "tls" not found'), age: 1 });
      new World(objects).only();
      new World([certificate, objects])
        .none()
        .wait(2 * MINUTE)
        .only({ title: 'Secret tls not found' });
    });

    it('clears when a container that crashed at once keeps running, but warns of one that keeps being killed', () => {
      const restarted = (exitCode) => web({ main: { ...running(2), restartCount: 4, lastState: ended(exitCode) } });
      new World(restarted(1)).wait(15).none();
      new World(restarted(143)).wait(15).only({ severity: 'warning' });
    });

    it('says nothing of containers that a node restart took down', () => {
      new World(
        web({ main: { ...running(5, false), restartCount: 1, lastState: ended(255, { reason: 'Unknown' }) }, age: 5 }),
      ).none();
    });

    it('says nothing of a failed attempt of a workflow that succeeded, or of a node shell', () => {
      const workflow = manifest('example.com/v1', 'Workflow', { name: 'ci', status: { phase: 'Succeeded' } });
      const shell = failedPodOf(workflow, {
        name: 'shell',
        owner: undefined,
        labels: { 'syncsleuth/node-shell': 'x' },
      });
      new World([workflow, failedPodOf(workflow), shell]).none();
    });

    it('only warns of a stray Job that failed days ago', () => {
      const old = failedJob('once', { seconds: 3000 * MINUTE });
      new World(old).only({ severity: 'warning' });
      new World([old, kustomization('apps', { objects: [old] })]).only({ severity: 'error' });
    });
  });

  describe('readiness', () => {
    const unready = (seconds, options) =>
      web(
        {
          main: running(seconds, false),
          age: seconds,
          container: { readinessProbe: { initialDelaySeconds: 20 } },
          ...options,
        },
        ['Unhealthy', 'Readiness probe failed: HTTP probe failed with statuscode: 503'],
      );

    it("allows the probe's own budget, then warns, then fails", () => {
      const world = new World(unready(70)).none();
      world.wait(15).only({
        severity: 'warning',
        title: 'Readiness probe of container main fails (HTTP 503)',
        field: inContainer('readinessProbe'),
      });
      world.wait(5 * MINUTE).only({ severity: 'error' });
    });

    it('names the probe at once when the rollout has missed its deadline', () => {
      const [deployment, ...rest] = unready(20);
      const stalled = merge(deployment, {
        status: { conditions: [condition('Progressing', false, 'ProgressDeadlineExceeded', 'timed out progressing')] },
      });
      new World([stalled, rest]).only({ title: /Readiness probe/ });
      new World(stalled).only({ title: 'Deployment web missed its rollout deadline' });
    });
  });

  describe('workloads', () => {
    it('F31 finds the DaemonSet that has no pods', () => {
      const set = daemonSet({
        name: 'agent',
        status: { observedGeneration: 1, desiredNumberScheduled: 5, currentNumberScheduled: 0 },
      });
      const refusal =
        'Error creating: pods "agent-x" is forbidden: violates PodSecurity "baseline:latest": host namespaces (hostNetwork=true)';
      new World([set, event(set, 'FailedCreate', refusal)]).only({
        title: 'Pod Security baseline:latest forbids its pods: host namespaces',
        cause: 'DaemonSet agent',
        evidence: /hostNetwork=true/,
      });
    });

    it('tells that a StatefulSet will not replace its broken pod after the fix', () => {
      const set = statefulSet({ name: 'db', status: { observedGeneration: 1, replicas: 1, updateRevision: 'fixed' } });
      new World([
        set,
        pod({ name: 'db-0', owner: set, labels: { 'controller-revision-hash': 'broken' }, main: crashing() }),
      ]).only({ step: /^Delete pod db-0/, remedy: { command: 'deletePod' } });
    });

    it('warns while a Job retries, fails when it gives up, and says nothing once it completes', () => {
      const retrying = job({ name: 'migrate', status: { active: 1, failed: 1 } });
      const world = new World([retrying, failedPodOf(retrying)]);
      const { id } = world.only({ severity: 'warning', title: 'Container main failed with exit code 1' });
      assert.equal(world.put(failedJob('migrate')).only({ evidence: /backoff limit/ }).id, id);
      world.put(job({ name: 'migrate', status: { conditions: [condition('Complete', true)] } })).none();
    });

    it('fails a Job that has given up while its pods have yet to end', () => {
      const conditions = [condition('FailureTarget', true, 'DeadlineExceeded', 'Job was active for too long')];
      new World([job({ name: 'migrate', status: { conditions } })]).only({
        severity: 'error',
        title: 'Job migrate ran past its deadline',
      });
    });

    it('counts only the last run of a CronJob', () => {
      const cronJob = manifest('batch/v1', 'CronJob', { name: 'backup' }, {});
      const run = (name, seconds) => failedJob(name, { owner: cronJob, metadata: { creationTimestamp: ago(seconds) } });
      const runs = [run('backup-1', 200), run('backup-2', 100)];
      const world = new World([cronJob, runs, runs.map((one) => failedPodOf(one))]);
      world.only({ chain: ['CronJob backup', 'Job backup-2'] });
      world.put(merge(cronJob, { status: { lastSuccessfulTime: ago(10) } })).none();
    });

    it("reads an operator's kind to complete the chain, and hides its own complaint", () => {
      const database = manifest('operator.example.com/v1', 'Database', {
        name: 'db',
        status: { conditions: [condition('Ready', false, 'Waiting', '0 of 1 ready')] },
      });
      const set = statefulSet({ name: 'db', owner: database });
      const world = new World([
        kustomization('apps', { objects: [database] }),
        set,
        pod({ name: 'db-0', owner: set, main: crashing() }),
      ]);
      assert.ok(world.asked.kinds.has('Database'));
      world.put(database).only({ chain: ['Kustomization apps', 'Database db', 'StatefulSet db'] });
    });

    it('F36 makes one finding of a pod and a namespace that are stuck terminating', () => {
      const metadata = { deletionTimestamp: ago(30 * MINUTE) };
      const remaining = condition(
        'NamespaceFinalizersRemaining',
        true,
        'SomeFinalizersRemain',
        'batch.kubernetes.io/job-tracking in 1 resource instances',
      );
      new World([
        node('node-1'),
        withoutNamespace(
          manifest('v1', 'Namespace', {
            name: 'default',
            metadata,
            status: { phase: 'Terminating', conditions: [remaining] },
          }),
        ),
        pod({
          name: 'report',
          metadata: { ...metadata, finalizers: ['batch.kubernetes.io/job-tracking'] },
          status: { phase: 'Succeeded' },
        }),
      ]).only({
        severity: 'warning',
        title: /stuck terminating on finalizer batch.kubernetes.io\/job-tracking/,
        cause: 'Pod report',
        affects: ['Namespace default'],
        evidence: /job-tracking/,
        step: /webhook/,
      });
    });

    it('raises nothing in a normal rollout, and asks for no evidence', () => {
      const [deployment, ...old] = deployed('web', [{}, { metadata: { deletionTimestamp: ago(-25) } }], {
        status: { replicas: 4, updatedReplicas: 2 },
      });
      const set = replicaSet(deployment, { hash: 'b', revision: 2, replicas: 2, ready: 0 });
      const fresh = [waiting('ContainerCreating'), running(3, false)].map((main, index) =>
        pod({ name: `web-b-${index}`, owner: set, main, age: 4 }),
      );
      const { asked } = new World([deployment, old, set, fresh]).none();
      assert.equal(asked.events.size + asked.logs.size, 0);
    });

    it("asks for an unready workload's events while its pods are still loading", () => {
      const [deployment] = deployed('web', [{}], { status: { readyReplicas: 0, availableReplicas: 0 } });
      const world = new World();
      world.coverage.set('Pod', 'loading');
      assert.deepEqual([...world.put(deployment).asked.events], [deployment.metadata.namespace]);
    });
  });
});
