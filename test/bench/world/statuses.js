// What kubelets and controllers would write. The benchmark's clusters run neither.
import { createHash } from 'node:crypto';
import { kustomizationStatus, TIME } from '../../rig/fixtures/index.js';
import { imageOf, membersOf } from './manifests.js';

const digest = (text) => createHash('sha256').update(text).digest('hex');

const condition = (type, isTrue, more) => ({
  type,
  status: isTrue ? 'True' : 'False',
  lastTransitionTime: TIME,
  ...more,
});

/** For each fault: the reason and message of the pod's status, and its event's reason. */
const wordsOf = (application) => ({
  image: [
    'ImagePullBackOff',
    `Failed to pull image "${imageOf(application)}": rpc error: code = NotFound desc = failed to resolve reference "${imageOf(application)}": not found`,
    'Failed',
  ],
  crash: ['CrashLoopBackOff', 'back-off 5m0s restarting failed container=main', 'BackOff'],
  config: ['CreateContainerConfigError', `secret "${application.name}-database" not found`, 'Failed'],
  unschedulable: ['Unschedulable', '0/40 nodes are available: 40 Insufficient memory.', 'FailedScheduling'],
});

/** Each `turn` gives another status: a crashing pod restarts, and a running one has started at another time. */
export function podStatus({ name, application, index }, { fault = application.fault, turn = 0, isLost } = {}) {
  const [reason, message] = wordsOf(application)[fault] ?? [];
  if (fault === 'unschedulable')
    return { phase: 'Pending', conditions: [condition('PodScheduled', false, { reason, message })] };

  const timeAt = (seconds) => new Date(Date.parse(TIME) + (index * 7 + seconds) * 1000).toISOString();
  const startedAt = timeAt(2 + turn);
  const since = (seconds) => ({ lastTransitionTime: timeAt(seconds) });
  const running = (container, image) => ({
    name: container,
    image,
    imageID: `${image.split(':')[0]}@sha256:${digest(image)}`,
    containerID: `containerd://${digest(name + container)}`,
    ready: true,
    started: true,
    restartCount: 0,
    state: { running: { startedAt } },
    lastState: {},
  });
  const main = running('main', imageOf(application));
  if (fault) Object.assign(main, { ready: false, started: false, state: { waiting: { reason, message } } });
  if (fault === 'crash') {
    const terminated = { exitCode: 1, reason: 'Error', startedAt, finishedAt: startedAt };
    main.lastState = { terminated: { ...terminated, containerID: `containerd://${digest(name + turn)}` } };
    main.restartCount = 7 + turn;
  }
  const ip = `10.214.${index >> 8}.${index & 255}`;
  return {
    phase: fault && fault !== 'crash' ? 'Pending' : 'Running',
    conditions: [
      condition('PodReadyToStartContainers', true, since(1)),
      condition('Initialized', true, since(0)),
      condition('Ready', !fault && !isLost, since(5)),
      condition('ContainersReady', !fault, since(5)),
      condition('PodScheduled', true, since(0)),
    ],
    podIP: ip,
    podIPs: [{ ip }],
    qosClass: 'Burstable',
    startTime: timeAt(0),
    containerStatuses: [main, ...(application.hasSidecar ? [running('proxy', 'registry.example.com/proxy:1')] : [])],
  };
}

export function eventAbout({ apiVersion, kind, metadata: { name, namespace, uid } }, application) {
  const [, message, reason] = wordsOf(application)[application.fault];
  return {
    apiVersion: 'v1',
    kind: 'Event',
    metadata: { name: `${name}.1`, namespace },
    involvedObject: { apiVersion, kind, name, namespace, uid, fieldPath: 'spec.containers{main}' },
    type: 'Warning',
    reason,
    message,
    count: 12,
    firstTimestamp: TIME,
    lastTimestamp: new Date().toISOString(),
  };
}

export function replicaStatus({ fault }, replicas) {
  const ready = fault ? 0 : replicas;
  return { observedGeneration: 1, replicas, readyReplicas: ready, availableReplicas: ready };
}

export const deploymentStatus = (application) => ({
  ...replicaStatus(application, application.pods.length),
  updatedReplicas: application.pods.length,
  conditions: [
    ['Available', 'MinimumReplicasAvailable', 'MinimumReplicasUnavailable'],
    ['Progressing', 'NewReplicaSetAvailable', 'ProgressDeadlineExceeded'],
  ].map(([type, good, bad]) => condition(type, !application.fault, { reason: application.fault ? bad : good })),
});

export function deployerStatus(application) {
  const { name, namespace, fault } = application;
  const message = `health check failed after 5m0s: failed early due to stalled resources: [Deployment/${namespace}/${name} status: 'Failed']`;
  const failure = fault && { ready: false, reason: 'HealthCheckFailed', message };
  return kustomizationStatus({ objects: membersOf(application), ...failure });
}

/** A node has no address, so the API server refuses a request for a log without dialling anything. */
export function nodeStatus({ isLost } = {}) {
  const lost = isLost && {
    status: 'Unknown',
    reason: 'NodeStatusUnknown',
    message: 'Kubelet stopped posting node status.',
  };
  const capacity = { cpu: '16', memory: '64Gi', pods: '110' };
  return {
    capacity,
    allocatable: capacity,
    conditions: ['MemoryPressure', 'DiskPressure', 'PIDPressure', 'Ready'].map((type) =>
      condition(type, type === 'Ready', lost),
    ),
    nodeInfo: { kubeletVersion: 'v1.34.3', operatingSystem: 'linux', architecture: 'amd64' },
    images: Array.from({ length: 40 }, (_, index) => ({
      names: [`registry.example.com/shop/image-${index}@sha256:${digest(String(index))}`],
      sizeBytes: 50_000_000 + index,
    })),
  };
}
