// Objects that the API server accepts, and that between them set every field of the protobuf schemas.
import { deployment, IMAGE, pod, TIME } from '../../rig/fixtures/index.js';

const metadata = { labels: { team: 'shop', empty: '' }, annotations: { note: 'größer als 日本' } };
const httpGet = { port: 'http', httpHeaders: [{ name: 'Authorization', value: 'Bearer in-a-header' }] };
const exec = { command: ['sh', '', '-c'] };
const timing = { initialDelaySeconds: 3, periodSeconds: 300, failureThreshold: 7 };
const securityContext = { windowsOptions: { gmsaCredentialSpec: 'in-a-credential-spec' } };
const source = { name: 'settings', optional: false };
const requirement = (key) => [{ key, operator: 'In', values: ['node-9'] }];

const invocation = {
  image: IMAGE,
  command: ['serve'],
  args: ['--password=hunter2-in-an-argument'],
  env: [
    { name: 'PLAIN', value: 'a-literal-value' },
    { name: 'EMPTY', value: '' },
    { name: 'A', valueFrom: { configMapKeyRef: { ...source, key: 'a' } } },
    { name: 'B', valueFrom: { secretKeyRef: { ...source, key: 'b', optional: true } } },
  ],
};

const main = {
  ...invocation,
  name: 'main',
  ports: [{ name: 'http', containerPort: 8080 }],
  resources: { limits: { memory: '1Gi' }, requests: { cpu: '250m' } },
  livenessProbe: { httpGet, ...timing },
  readinessProbe: { tcpSocket: { port: 8080 } },
  startupProbe: { grpc: { port: 9090 } },
  lifecycle: { postStart: { exec }, preStop: { httpGet } },
  securityContext,
  envFrom: [{ configMapRef: source }, { secretRef: source }],
};

const claimSpec = { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } };
const nodeSelectorTerms = [{ matchExpressions: requirement('pool'), matchFields: requirement('metadata.name') }];

const podSpec = {
  containers: [main],
  initContainers: [{ name: 'sidecar', image: IMAGE, restartPolicy: 'Always', livenessProbe: { exec } }],
  volumes: [
    { name: 'claim', persistentVolumeClaim: { claimName: 'data', readOnly: true } },
    { name: 'flex', flexVolume: { driver: 'a/b', options: { key: 'in-a-flex-volume' } } },
    { name: 'csi', csi: { driver: 'a.b', volumeAttributes: { key: 'in-a-csi-volume' } } },
    { name: 'scratch', ephemeral: { volumeClaimTemplate: { metadata, spec: claimSpec } } },
  ],
  nodeSelector: { pool: 'none' },
  serviceAccountName: 'default',
  imagePullSecrets: [{ name: 'registry' }],
  affinity: { nodeAffinity: { requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms } } },
  tolerations: [{ key: 'spot', operator: 'Equal', value: 'yes', effect: 'NoExecute', tolerationSeconds: -1 }],
  dnsConfig: { options: [{ name: 'ndots', value: '2' }] },
  readinessGates: [{ conditionType: 'example.com/registered' }],
  securityContext,
  os: { name: 'windows' },
};

const ended = { exitCode: -1073741510, signal: 9, reason: 'Error', message: 'It ended.', containerID: 'a://1' };
const stateOf = (name, state, more) => ({
  name,
  image: IMAGE,
  imageID: '',
  ready: false,
  restartCount: 0,
  state,
  ...more,
});
const running = { running: { startedAt: TIME } };
const condition = (type, status, more) => ({
  type,
  status,
  reason: 'Why',
  message: 'Words.',
  lastTransitionTime: TIME,
  ...more,
});

const troubled = {
  phase: 'Running',
  reason: 'Why',
  message: 'Words.',
  startTime: TIME,
  conditions: [condition('Ready', 'False', { observedGeneration: 1 })],
  containerStatuses: [
    stateOf(
      'main',
      { waiting: { reason: 'CrashLoopBackOff', message: 'back-off' } },
      {
        restartCount: 4,
        started: false,
        containerID: 'a://2',
        lastState: { terminated: { ...ended, startedAt: TIME, finishedAt: TIME } },
      },
    ),
  ],
  initContainerStatuses: [stateOf('sidecar', running)],
  ephemeralContainerStatuses: [stateOf('debugger', running)],
};

const healthy = {
  phase: 'Running',
  conditions: [condition('Ready', 'True')],
  containerStatuses: [stateOf('main', running, { ready: true })],
};

const counts = { observedGeneration: 1, replicas: 5, readyReplicas: 3, availableReplicas: 2 };

/** For a cluster without controllers. */
export async function createEveryField(cluster, namespace) {
  await cluster.apply({ apiVersion: 'v1', kind: 'ServiceAccount', metadata: { namespace, name: 'default' } });
  const workload = deployment({ name: 'web', namespace });
  const { selector } = workload.spec;
  const template = { metadata: { ...metadata, labels: selector.matchLabels }, spec: podSpec };
  const spec = { replicas: 0, selector, template };
  const conditions = [condition('ReplicaFailure', 'True')];
  const [owner] = await cluster.apply(
    { ...workload, spec: { ...spec, paused: true }, status: { ...counts, updatedReplicas: 4, conditions } },
    { ...workload, kind: 'ReplicaSet', spec, status: { ...counts, conditions } },
  );
  const ownerReferences = [
    { apiVersion: 'apps/v1', kind: 'Deployment', name: 'web', uid: owner.metadata.uid, controller: true },
  ];
  const podOf = (name, more, status) => ({
    ...pod({ name, namespace, ...metadata, metadata: { ownerReferences, finalizers: ['example.com/hold'] } }),
    spec: { ...podSpec, ...more },
    status,
  });
  const [crashing] = await cluster.apply(
    podOf('crashing', { nodeName: 'node-9' }, troubled),
    podOf('healthy', { nodeName: 'node-9' }, healthy),
    podOf('gated', { schedulingGates: [{ name: 'wait' }] }, { phase: 'Pending', nominatedNodeName: 'node-9' }),
  );
  const ephemeralContainers = [{ ...invocation, name: 'debugger' }];
  const path = `/api/v1/namespaces/${namespace}/pods/crashing/ephemeralcontainers`;
  await cluster.request('PUT', path, { ...crashing, spec: { ...crashing.spec, ephemeralContainers } });
  await cluster.delete(crashing);
}
