// The field numbers of all that `trim` reads of the bulky kinds: their shapes, and whatever can hold a literal.
import type { Schema } from '../../kube/protobuf/message.ts';

const metadata: Schema = {
  name: [1, 'string'],
  namespace: [3, 'string'],
  uid: [5, 'string'],
  generation: [7, 'count'],
  creationTimestamp: [8, 'time'],
  deletionTimestamp: [9, 'time'],
  labels: [11, 'string', 'map'],
  annotations: [12, 'string', 'map'],
  ownerReferences: [
    13,
    {
      apiVersion: [5, 'string'],
      kind: [1, 'string'],
      name: [3, 'string'],
      uid: [4, 'string'],
      controller: [6, 'bool'],
    },
    'list',
  ],
  finalizers: [14, 'string', 'list'],
};

const templateMetadata: Schema = { labels: [11, 'string', 'map'], annotations: [12, 'string', 'map'] };
const named: Schema = { name: [1, 'string'] };
const namedValue: Schema = { ...named, value: [2, 'string'] };
const keySelector: Schema = { object: [1, named, 'inline'], key: [2, 'string'], optional: [3, 'bool'] };
const envSource: Schema = { object: [1, named, 'inline'], optional: [2, 'bool'] };

const hook: Schema = {
  exec: [1, { command: [1, 'string', 'list'] }],
  httpGet: [2, { port: [2, 'intOrString'], httpHeaders: [5, namedValue, 'list'] }],
};

const probe: Schema = {
  handler: [1, { ...hook, tcpSocket: [3, { port: [1, 'intOrString'] }], grpc: [4, { port: [1, 'int'] }] }, 'inline'],
  initialDelaySeconds: [2, 'count'],
  periodSeconds: [4, 'count'],
  failureThreshold: [6, 'count'],
};

const windowsOptions: Schema = { gmsaCredentialSpec: [2, 'string'] };

const container: Schema = {
  ...named,
  image: [2, 'string'],
  command: [3, 'string', 'list'],
  args: [4, 'string', 'list'],
  env: [
    7,
    { ...namedValue, valueFrom: [3, { configMapKeyRef: [3, keySelector], secretKeyRef: [4, keySelector] }] },
    'list',
  ],
  ports: [6, { ...named, containerPort: [3, 'int'], protocol: [4, 'string'] }, 'list'],
  resources: [8, { limits: [1, 'quantity', 'map'], requests: [2, 'quantity', 'map'] }],
  livenessProbe: [10, probe],
  readinessProbe: [11, probe],
  lifecycle: [12, { postStart: [1, hook], preStop: [2, hook] }],
  securityContext: [15, { windowsOptions: [10, windowsOptions] }],
  envFrom: [19, { configMapRef: [2, envSource], secretRef: [3, envSource] }, 'list'],
  terminationMessagePolicy: [20, 'string'],
  startupProbe: [22, probe],
  restartPolicy: [24, 'string'],
};

const volumeSource: Schema = {
  persistentVolumeClaim: [10, { claimName: [1, 'string'], readOnly: [2, 'flag'] }],
  flexVolume: [12, { options: [5, 'string', 'map'] }],
  csi: [28, { volumeAttributes: [4, 'string', 'map'] }],
  ephemeral: [29, { volumeClaimTemplate: [1, { metadata: [1, templateMetadata] }] }],
};

const requirement: Schema = { key: [1, 'string'], operator: [2, 'string'], values: [3, 'string', 'list'] };
const nodeSelector: Schema = {
  nodeSelectorTerms: [1, { matchExpressions: [1, requirement, 'list'], matchFields: [2, requirement, 'list'] }, 'list'],
};

const toleration: Schema = {
  key: [1, 'string'],
  operator: [2, 'string'],
  value: [3, 'string'],
  effect: [4, 'string'],
  tolerationSeconds: [5, 'int'],
};

const podSpec: Schema = {
  volumes: [1, { ...named, source: [2, volumeSource, 'inline'] }, 'list'],
  containers: [2, container, 'list'],
  restartPolicy: [3, 'string'],
  nodeSelector: [7, 'string', 'map'],
  serviceAccountName: [8, 'string'],
  nodeName: [10, 'string'],
  securityContext: [14, { windowsOptions: [8, windowsOptions] }],
  imagePullSecrets: [15, named, 'list'],
  affinity: [18, { nodeAffinity: [1, { requiredDuringSchedulingIgnoredDuringExecution: [1, nodeSelector] }] }],
  schedulerName: [19, 'string'],
  initContainers: [20, container, 'list'],
  tolerations: [22, toleration, 'list'],
  dnsConfig: [26, { options: [3, namedValue, 'list'] }],
  readinessGates: [28, { conditionType: [1, 'string'] }, 'list'],
  ephemeralContainers: [34, { common: [1, container, 'inline'] }, 'list'],
  os: [36, named],
  schedulingGates: [38, named, 'list'],
};

const containerState: Schema = {
  waiting: [1, { reason: [1, 'string'], message: [2, 'string'] }],
  running: [2, { startedAt: [1, 'time'] }],
  terminated: [
    3,
    {
      exitCode: [1, 'int'],
      signal: [2, 'count'],
      reason: [3, 'string'],
      message: [4, 'string'],
      startedAt: [5, 'time'],
      finishedAt: [6, 'time'],
      containerID: [7, 'string'],
    },
  ],
};

const containerStatus: Schema = {
  ...named,
  state: [2, containerState],
  lastState: [3, containerState],
  ready: [4, 'bool'],
  restartCount: [5, 'int'],
  containerID: [8, 'string'],
  started: [9, 'bool'],
};

const condition = (numbers: { time: number; reason: number; message: number }): Schema => ({
  type: [1, 'string'],
  status: [2, 'string'],
  lastTransitionTime: [numbers.time, 'time'],
  reason: [numbers.reason, 'string'],
  message: [numbers.message, 'string'],
});

const podStatus: Schema = {
  phase: [1, 'string'],
  conditions: [2, { ...condition({ time: 4, reason: 5, message: 6 }), observedGeneration: [7, 'count'] }, 'list'],
  message: [3, 'string'],
  reason: [4, 'string'],
  startTime: [7, 'time'],
  containerStatuses: [8, containerStatus, 'list'],
  initContainerStatuses: [10, containerStatus, 'list'],
  nominatedNodeName: [11, 'string'],
  ephemeralContainerStatuses: [13, containerStatus, 'list'],
};

const replicaSetSpec: Schema = {
  replicas: [1, 'int'],
  template: [3, { metadata: [1, templateMetadata], spec: [2, podSpec] }],
};

const objectOf = (spec: Schema, status: Schema): Schema => ({
  metadata: [1, metadata],
  spec: [2, spec],
  status: [3, status],
});

export const POD_SCHEMA = objectOf(podSpec, podStatus);

export const REPLICA_SET_SCHEMA = objectOf(replicaSetSpec, {
  replicas: [1, 'int'],
  observedGeneration: [3, 'count'],
  readyReplicas: [4, 'count'],
  availableReplicas: [5, 'count'],
  conditions: [6, condition({ time: 3, reason: 4, message: 5 }), 'list'],
});

export const DEPLOYMENT_SCHEMA = objectOf(
  {
    ...replicaSetSpec,
    strategy: [4, { type: [1, 'string'] }],
    paused: [7, 'flag'],
    progressDeadlineSeconds: [9, 'int'],
  },
  {
    observedGeneration: [1, 'count'],
    replicas: [2, 'count'],
    updatedReplicas: [3, 'count'],
    availableReplicas: [4, 'count'],
    conditions: [6, condition({ time: 7, reason: 4, message: 5 }), 'list'],
    readyReplicas: [7, 'count'],
  },
);
