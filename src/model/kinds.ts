// The built-in kinds that the model knows, and what it keeps of each.
import type * as k8s from '@kubernetes/client-node';
import { type CommonStatus, isKind, type Kind, type Resource } from './resource.ts';
import { fields, type Shape, type Trimmed } from './shape.ts';

export interface KnownKind<R = Resource> extends Kind {
  spec: Shape;
  status: Shape;
  is: (resource: Kind | undefined) => resource is R & Kind;
}

export type ResourceOf<K> = K extends KnownKind<infer R> ? R : never;

type Part<T, S> = Partial<Trimmed<NonNullable<T>, S>>;

/** `defineKind<ApiType>(group, kind)(specShape, statusShape)`: two calls, so that the shapes are inferred. */
export function defineKind<T extends { spec?: object; status?: object }>(group: string, kind: string) {
  return <const Spec extends Shape, const Status extends Shape>(spec: Spec, status: Status) => {
    type R = Resource<Part<T['spec'], Spec>, Omit<Part<T['status'], Status>, 'conditions'> & CommonStatus>;
    const is = (resource: Kind | undefined): resource is R => resource?.kind === kind && resource.group === group;
    const known: KnownKind<R> = { group, kind, spec, status, is };
    return known;
  };
}

export const conditions = fields('type', 'status', 'reason', 'message', 'lastTransitionTime', 'observedGeneration');

const container = {
  ...fields('name', 'image', 'restartPolicy'),
  ports: fields('name', 'containerPort', 'protocol'),
} as const;

const probe = {
  ...fields('initialDelaySeconds', 'periodSeconds', 'failureThreshold'),
  httpGet: fields('port'),
  tcpSocket: fields('port'),
  grpc: fields('port'),
} as const;

const containerInDetail = {
  ...container,
  resources: fields('requests', 'limits'),
  terminationMessagePolicy: true,
  livenessProbe: probe,
  readinessProbe: probe,
  startupProbe: probe,
  env: { name: true, valueFrom: fields('secretKeyRef', 'configMapKeyRef') },
  envFrom: fields('secretRef', 'configMapRef'),
} as const;

const containerState = {
  waiting: true,
  running: true,
  terminated: fields('exitCode', 'signal', 'reason', 'message', 'startedAt', 'finishedAt', 'containerID'),
} as const;

const containerStatus = {
  ...fields('name', 'ready', 'started', 'restartCount', 'containerID'),
  state: containerState,
  lastState: containerState,
} as const;

const template = {
  metadata: fields('labels'),
  spec: {
    serviceAccountName: true,
    containers: fields('name', 'image'),
    initContainers: fields('name', 'image'),
  },
} as const;

const replicaCounts = fields('observedGeneration', 'replicas', 'readyReplicas', 'availableReplicas');

/** All that is kept of a pod that is ready and has never restarted, as most are. */
export const UNTROUBLED_POD = {
  spec: {
    ...fields('nodeName', 'restartPolicy', 'os'),
    containers: container,
    initContainers: container,
    ephemeralContainers: fields('name', 'image'),
    volumes: { name: true, persistentVolumeClaim: true, ephemeral: {} },
  },
  status: {
    phase: true,
    containerStatuses: containerStatus,
    initContainerStatuses: containerStatus,
    ephemeralContainerStatuses: containerStatus,
  },
} as const;

export const POD = defineKind<k8s.V1Pod>('', 'Pod')(
  {
    ...UNTROUBLED_POD.spec,
    ...fields('imagePullSecrets', 'schedulingGates', 'readinessGates', 'schedulerName', 'nodeSelector', 'tolerations'),
    affinity: { nodeAffinity: fields('requiredDuringSchedulingIgnoredDuringExecution') },
    containers: containerInDetail,
    initContainers: containerInDetail,
  },
  {
    ...UNTROUBLED_POD.status,
    ...fields('reason', 'message', 'startTime', 'nominatedNodeName'),
    conditions,
  },
);

export const NODE = defineKind<k8s.V1Node>('', 'Node')(fields('unschedulable', 'taints'), {
  conditions,
  allocatable: true,
  nodeInfo: fields('kubeletVersion', 'osImage', 'operatingSystem', 'architecture'),
});

export const NAMESPACE = defineKind<k8s.V1Namespace>('', 'Namespace')({}, { phase: true, conditions });

export const SERVICE = defineKind<k8s.V1Service>('', 'Service')(fields('type', 'clusterIP', 'selector', 'ports'), {
  loadBalancer: true,
});

export const CLAIM = defineKind<k8s.V1PersistentVolumeClaim>('', 'PersistentVolumeClaim')(
  fields('storageClassName', 'accessModes', 'volumeName'),
  { phase: true, conditions },
);

export const DEPLOYMENT = defineKind<k8s.V1Deployment>('apps', 'Deployment')(
  { ...fields('replicas', 'paused', 'progressDeadlineSeconds'), strategy: fields('type'), template },
  { ...replicaCounts, updatedReplicas: true, conditions },
);

export const REPLICA_SET = defineKind<k8s.V1ReplicaSet>('apps', 'ReplicaSet')(
  { replicas: true, template: { spec: template.spec } },
  { ...replicaCounts, conditions },
);

export const STATEFUL_SET = defineKind<k8s.V1StatefulSet>('apps', 'StatefulSet')(
  { ...fields('replicas', 'updateStrategy', 'podManagementPolicy'), template },
  { ...replicaCounts, ...fields('updatedReplicas', 'currentRevision', 'updateRevision'), conditions },
);

export const DAEMON_SET = defineKind<k8s.V1DaemonSet>('apps', 'DaemonSet')(
  { updateStrategy: true, template },
  {
    ...fields('observedGeneration', 'desiredNumberScheduled', 'currentNumberScheduled', 'updatedNumberScheduled'),
    ...fields('numberReady', 'numberAvailable'),
    conditions,
  },
);

export const JOB = defineKind<k8s.V1Job>('batch', 'Job')(
  { ...fields('suspend', 'completions', 'backoffLimit', 'activeDeadlineSeconds'), template },
  { ...fields('active', 'succeeded', 'failed', 'startTime', 'completionTime'), conditions },
);

export const CRON_JOB = defineKind<k8s.V1CronJob>('batch', 'CronJob')(
  fields('schedule', 'suspend'),
  fields('active', 'lastScheduleTime', 'lastSuccessfulTime'),
);

export type Pod = ResourceOf<typeof POD>;
export type Node = ResourceOf<typeof NODE>;
export type Service = ResourceOf<typeof SERVICE>;
export type Claim = ResourceOf<typeof CLAIM>;
export type Deployment = ResourceOf<typeof DEPLOYMENT>;
export type StatefulSet = ResourceOf<typeof STATEFUL_SET>;
export type DaemonSet = ResourceOf<typeof DAEMON_SET>;
export type Job = ResourceOf<typeof JOB>;
export type CronJob = ResourceOf<typeof CRON_JOB>;
export type Container = NonNullable<Pod['spec']['containers']>[number];
export type ContainerStatus = NonNullable<Pod['status']['containerStatuses']>[number];

export const NODE_SHELL_LABEL = 'syncsleuth/node-shell';

export const EVENT: Kind = { group: '', kind: 'Event' };
export const CONFIG_MAP: Kind = { group: '', kind: 'ConfigMap' };
export const SECRET: Kind = { group: '', kind: 'Secret' };

export const WORKLOAD_KINDS: readonly KnownKind<unknown>[] = [DEPLOYMENT, STATEFUL_SET, DAEMON_SET, JOB, CRON_JOB];

export const BUILT_IN_KINDS: readonly KnownKind<unknown>[] = [
  ...WORKLOAD_KINDS,
  REPLICA_SET,
  NODE,
  NAMESPACE,
  SERVICE,
  CLAIM,
  POD,
];

export const isWorkloadKind = (ref: Kind): boolean => WORKLOAD_KINDS.some((kind) => isKind(ref, kind));

const UNJUDGED_CORE_KINDS = new Set([
  'Secret',
  'ConfigMap',
  'ServiceAccount',
  'LimitRange',
  'ResourceQuota',
  'Endpoints',
]);
const UNJUDGED_GROUPS = /^(rbac\.authorization|apiextensions|admissionregistration|scheduling|storage|node)\.k8s\.io$/;

/** Kinds that are never listed: they have no status worth its weight, or they hold secrets. */
export const isUnjudged = ({ group, kind }: Kind): boolean =>
  group === '' ? UNJUDGED_CORE_KINDS.has(kind) : UNJUDGED_GROUPS.test(group) || kind === 'NetworkPolicy';
