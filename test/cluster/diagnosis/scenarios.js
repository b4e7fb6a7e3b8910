// Failures that real kubelets and controllers produce. Each is given a namespace of its own.
import {
  condition,
  daemonSet,
  deployment,
  fluxLabels,
  helmRelease,
  helmReleaseStatus,
  job,
  kustomization,
  kustomizationStatus,
  manifest,
  merge,
  MISSING_IMAGE,
  pod,
} from '../../rig/fixtures/index.js';

/** The other node is for losing. */
const node = 'node-1';
const HOG = 'head -c 200m /dev/zero | tail';

export const web = (options) => deployment({ name: 'web', node, ...options });

export function failedRelease(message, options) {
  const release = helmRelease({ name: 'shop' });
  const status = helmReleaseStatus(release, {
    ready: false,
    reason: 'UpgradeFailed',
    message: `Helm upgrade failed: ${message}`,
    ...options,
  });
  return merge(release, { status });
}

export const releaseLabels = (namespace) => fluxLabels(helmRelease({ name: 'shop', namespace }));

/** A web server on the node's loopback, which answers as a registry without the image or one that wants credentials. */
function registry(port, config) {
  const script = `echo '${config}' >/tmp/conf; mkdir /tmp/empty; exec httpd -f -p 127.0.0.1:${port} -h /tmp/empty -c /tmp/conf`;
  return pod({ name: 'registry', node, script, container: { ports: null }, podSpec: { hostNetwork: true } });
}

const secretKey = (name, key) => ({ env: [{ name: 'PASSWORD', valueFrom: { secretKeyRef: { name, key } } }] });

/** `objects` are applied in order; `expected` is the one finding of the namespace. */
export const SCENARIOS = {
  'F14 a controller that runs out of memory': {
    objects: () => [
      kustomization({ name: 'apps', labels: { 'sharding.fluxcd.io/key': 'f14' }, status: kustomizationStatus() }),
      web({
        name: 'kustomize-controller-f14',
        labels: { 'app.kubernetes.io/part-of': 'flux' },
        script: HOG,
        container: { resources: { limits: { memory: '24Mi' } } },
      }),
    ],
    expected: {
      title: /out of memory/,
      chain: ['Kustomization apps', 'Deployment kustomize-controller-f14'],
      step: /frozen/,
    },
  },
  'F19 a hook that fails': {
    objects: () => [
      job({
        name: 'migrate',
        node,
        annotations: { 'helm.sh/hook': 'post-upgrade' },
        script: 'echo no such column; exit 4',
      }),
      failedRelease('post-upgrade hooks failed: job failed: BackoffLimitExceeded'),
    ],
    expected: {
      chain: ['HelmRelease shop', 'Job migrate'],
      evidence: [/no such column/, /exit code 4/, /backoff limit/],
    },
  },
  'F20 a missing ServiceAccount behind a Helm time-out': {
    objects: (namespace) => [
      web({ labels: releaseLabels(namespace), podSpec: { serviceAccountName: 'shop' } }),
      failedRelease('client rate limiter Wait returned an error: context deadline exceeded'),
    ],
    expected: {
      title: 'ServiceAccount shop not found',
      chain: ['HelmRelease shop', 'Deployment web'],
      evidence: /serviceaccount "shop" not found/,
    },
  },
  'F24 an image that is not in the registry': {
    objects: () => [registry(15024, ''), web({ image: '127.0.0.1:15024/shop:2.1', replicas: 2 })],
    expected: { title: 'Image shop:2.1 not found', cause: 'Deployment web', evidence: /not found/ },
  },
  'F25 a registry that wants credentials': {
    objects: () => [registry(15025, '/:user:secret'), web({ image: '127.0.0.1:15025/shop:2.1' })],
    expected: {
      title: /^Image shop:2.1 does not exist, or needs credentials|requires credentials/,
      cause: 'Deployment web',
      step: /no imagePullSecrets/,
    },
  },
  'a registry that is unreachable': {
    objects: () => [web({ image: MISSING_IMAGE })],
    expected: {
      title: 'Cannot pull image shop:2.1: registry 127.0.0.1:1 is unreachable',
      evidence: /connection refused/,
    },
  },
  'F26 a liveness probe on the wrong port': {
    objects: () => [
      web({ container: { livenessProbe: { httpGet: { port: 9 }, periodSeconds: 2, failureThreshold: 1 } } }),
    ],
    expected: {
      title: 'Liveness probe keeps killing container main',
      cause: 'Deployment web',
      evidence: /Liveness probe failed/,
    },
  },
  'F27 a container that runs out of memory': {
    objects: () => [web({ script: HOG, container: { resources: { limits: { memory: '24Mi' } } } })],
    expected: {
      title: 'Container main ran out of memory (OOMKilled, limit 24Mi)',
      cause: 'Deployment web',
      evidence: /exit code 137/,
    },
  },
  'F28 three workloads that miss one Secret': {
    objects: () => ['a', 'b', 'c'].map((name) => web({ name, container: secretKey('db', 'password') })),
    expected: {
      title: 'Secret db not found',
      cause: 'Deployment a',
      evidence: /secrets? "db" not found/,
      affectedCount: 5,
    },
  },
  'F28 a missing key': {
    objects: () => [manifest('v1', 'Secret', { name: 'db' }), web({ container: secretKey('db', 'password') })],
    expected: { title: 'Key password is missing from Secret db', cause: 'Deployment web' },
  },
  'F29 a pod that fits no node': {
    objects: () => [web({ container: { resources: { requests: { cpu: '900' } } } })],
    expected: {
      title: 'Cannot be scheduled: insufficient cpu',
      cause: 'Deployment web',
      evidence: /1 Insufficient cpu/,
    },
  },
  'F30 a claim without a storage class': {
    objects: () => [
      manifest(
        'v1',
        'PersistentVolumeClaim',
        { name: 'data' },
        { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } },
      ),
      web({ podSpec: { volumes: [{ name: 'data', persistentVolumeClaim: { claimName: 'data' } }] } }),
    ],
    expected: { cause: 'PersistentVolumeClaim data', evidence: /no storage class is set/, affectedCount: 2 },
  },
  'F31 a DaemonSet that Pod Security refuses': {
    labels: { 'pod-security.kubernetes.io/enforce': 'baseline' },
    objects: () => [daemonSet({ name: 'agent', podSpec: { hostPID: true } })],
    expected: { title: /^Pod Security baseline:latest forbids/, cause: 'DaemonSet agent', evidence: /hostPID=true/ },
  },
  'F35 an init container that crashes': {
    objects() {
      const [main] = web().spec.template.spec.containers;
      const command = ['sh', '-c', 'echo chown: /data: Permission denied; exit 1'];
      return [web({ podSpec: { initContainers: [{ name: 'setup', image: main.image, command }] } })];
    },
    expected: {
      title: 'Init container setup crashes with exit code 1',
      cause: 'Deployment web',
      evidence: /Permission denied/,
    },
  },
  'a command that is not in the image': {
    objects: () => [web({ container: { command: ['/shop'] } })],
    expected: { title: 'Container main cannot start: /shop not found in the image' },
  },
  'a ConfigMap that cannot be mounted': {
    objects: () => [
      web({
        container: { volumeMounts: [{ name: 'etc', mountPath: '/etc/shop' }] },
        podSpec: { volumes: [{ name: 'etc', configMap: { name: 'settings' } }] },
      }),
    ],
    expected: { title: 'ConfigMap settings not found', evidence: /MountVolume.SetUp failed/ },
  },
  'a readiness probe that stalls a rollout': {
    objects: () => [
      web({
        spec: { progressDeadlineSeconds: 10 },
        container: { readinessProbe: { httpGet: { port: 'http', path: '/absent' }, periodSeconds: 5 } },
      }),
    ],
    expected: { title: 'Readiness probe of container main fails (HTTP 404)', cause: 'Deployment web' },
  },
  'a quota with no room': {
    objects: () => [manifest('v1', 'ResourceQuota', { name: 'small' }, { hard: { pods: '0' } }), web()],
    expected: { title: 'Quota small has no room for more pods', cause: 'Deployment web' },
  },
};

export const rolledBack = () =>
  failedRelease('', {
    reason: 'RollbackSucceeded',
    message: 'Helm rollback to previous release shop.v1 with chart shop@1.0.0 succeeded',
    conditions: [
      condition('Released', false, 'UpgradeFailed', 'Helm upgrade failed for release shop: context deadline exceeded'),
      condition('Remediated', true, 'RollbackSucceeded', 'Helm rollback succeeded'),
    ],
  });
