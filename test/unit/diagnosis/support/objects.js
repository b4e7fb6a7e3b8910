// Objects with the status that kubelets and controllers would give them.
import * as fixtures from '../../../rig/fixtures/index.js';
import { ago, MINUTE, uidOf } from './world.js';

const { manifest, merge } = fixtures;

export const condition = (type, status, reason, message, seconds = 60 * MINUTE) => ({
  ...fixtures.condition(type, status, reason, message),
  lastTransitionTime: ago(seconds),
});

export const waiting = (reason, message) => ({ ready: false, state: { waiting: { reason, message } } });

export const running = (seconds, ready = true) => ({ ready, state: { running: { startedAt: ago(seconds) } } });

export const ended = (exitCode, { reason = 'Error', message, seconds = 10, ranSeconds = 1 } = {}) => ({
  terminated: { exitCode, reason, message, startedAt: ago(seconds + ranSeconds), finishedAt: ago(seconds) },
});

export const crashing = (exitCode = 1, options) => ({
  ...waiting('CrashLoopBackOff', 'back-off 40s restarting failed container'),
  restartCount: 3,
  lastState: ended(exitCode, options),
});

export const notFound = (image) =>
  `rpc error: code = NotFound desc = failed to pull and unpack image "${image}": failed to resolve reference "${image}": ${image}: not found`;

/** `main` and `init` are container statuses, `age` is in seconds, and `unscheduled` is the scheduler's message. */
export function pod({ main = running(60 * MINUTE), init, age = 60 * MINUTE, unscheduled, on = 'node-1', ...options }) {
  const hasRun = main.state.running ?? main.state.terminated ?? main.lastState;
  const status = unscheduled
    ? { phase: 'Pending', conditions: [condition('PodScheduled', false, 'Unschedulable', unscheduled, age)] }
    : {
        phase: hasRun ? 'Running' : 'Pending',
        conditions: [
          condition('Ready', !!main.ready, undefined, undefined, age),
          condition('PodScheduled', true, '', '', age),
        ],
        containerStatuses: [{ name: 'main', restartCount: 0, ready: false, ...main }],
        initContainerStatuses: init && [{ name: 'setup', restartCount: 0, ready: false, ...init }],
      };
  const spec = {
    restartPolicy: 'Always',
    nodeName: unscheduled ? undefined : on,
    initContainers: init && [{ name: 'setup', image: fixtures.IMAGE }],
  };
  return fixtures.pod(merge({ spec, status, metadata: { creationTimestamp: ago(age) } }, options));
}

export function replicaSet(owner, { hash = 'a', revision = 1, replicas = 1, ready = replicas, image, status }) {
  const { name, namespace } = owner.metadata;
  const annotations = { 'deployment.kubernetes.io/revision': String(revision) };
  const { template } = fixtures.deployment({ name, image }).spec;
  const counts = { observedGeneration: 1, replicas, readyReplicas: ready, ...status };
  return manifest(
    'apps/v1',
    'ReplicaSet',
    { name: `${name}-${hash}`, namespace, annotations, owner, status: counts },
    { replicas, template },
  );
}

/** A Deployment, its ReplicaSet, and a pod for each of `pods`, whose names end in their index. */
export function deployed(name, pods = [{}], { image, status, hash = 'a', revision, ...options } = {}) {
  const [replicas, ready] = [
    pods.length,
    pods.filter((one) => !one.unscheduled && (one.main?.ready ?? !one.main)).length,
  ];
  const counts = {
    observedGeneration: 1,
    replicas,
    updatedReplicas: replicas,
    readyReplicas: ready,
    availableReplicas: ready,
  };
  const deployment = fixtures.deployment({ name, replicas, image, status: { ...counts, ...status }, ...options });
  const set = replicaSet(deployment, { hash, revision, replicas, ready, image });
  const shared = { namespace: options.namespace, owner: set, image, labels: { app: name } };
  return [deployment, set, ...pods.map((one, index) => pod({ name: `${name}-${hash}-${index}`, ...shared, ...one }))];
}

export const unpullable = (name, image, options) =>
  deployed(name, [{ main: waiting('ErrImagePull', notFound(image)) }], { image, ...options });

export function node(name, { ready = true, message, seconds, conditions = [], ...options } = {}) {
  const lost = ready === 'Unknown' ? 'Kubelet stopped posting node status.' : undefined;
  const status = { conditions: [condition('Ready', ready, 'KubeletReady', message ?? lost, seconds), ...conditions] };
  const labels = { 'kubernetes.io/hostname': name };
  return withoutNamespace(manifest('v1', 'Node', merge({ name, status, labels }, options), {}));
}

export const withoutNamespace = (object) => merge(object, { metadata: { namespace: null } });

export function event(about, reason, message, { type = 'Warning', seconds = 30, container } = {}) {
  const { apiVersion, kind, metadata } = about;
  const { namespace, name } = metadata;
  return {
    ...manifest('v1', 'Event', { name: `${name}.${reason}.${message.length}.${seconds}`, namespace }),
    involvedObject: {
      apiVersion,
      kind,
      namespace,
      name,
      uid: uidOf(about),
      fieldPath: container && `spec.containers{${container}}`,
    },
    ...{ type, reason, message, firstTimestamp: ago(seconds), lastTimestamp: ago(seconds) },
  };
}

/** Dates the conditions of a status that many seconds ago. */
const dated = (status, seconds = 60 * MINUTE) => ({
  ...status,
  conditions: status.conditions.map((one) => ({ ...one, lastTransitionTime: ago(seconds) })),
});

export const failed = (reason, message) => ({ ready: false, reason, message });

export const gitRepository = (name, status = {}, options = {}) =>
  fixtures.gitRepository({ name, ...options, status: fixtures.sourceStatus(status) });

export const source = (kind, name, status, spec) =>
  fixtures.custom(kind, { name, status: status && fixtures.sourceStatus(status) }, spec);

export const kustomization = (name, status = {}, options = {}) =>
  fixtures.kustomization({ name, ...options, status: dated(fixtures.kustomizationStatus(status), status.seconds) });

/** A Kustomization that waits for the first of its dependencies. */
export const dependant = (name, dependencies, status) =>
  kustomization(
    name,
    { ...failed('DependencyNotReady', `dependency 'default/${dependencies[0]}' is not ready`), ...status },
    { spec: { dependsOn: dependencies.map((dependency) => ({ name: dependency })) } },
  );

export function helmRelease(name, status = {}, options = {}) {
  const release = fixtures.helmRelease({ name, ...options });
  return merge(release, {
    status: { ...dated(fixtures.helmReleaseStatus(release, status), status.seconds), ...options.status },
  });
}

export const application = (name, status = {}, options = {}) =>
  fixtures.application({ name, ...options, status: merge(fixtures.applicationStatus(status), options.status) });

export function failedJob(name, { reason = 'BackoffLimitExceeded', seconds, ...options } = {}) {
  const message =
    reason === 'DeadlineExceeded'
      ? 'Job was active longer than specified deadline'
      : 'Job has reached the specified backoff limit';
  return fixtures.job({
    name,
    status: { failed: 1, conditions: [condition('Failed', true, reason, message, seconds)] },
    ...options,
  });
}

export const failedPodOf = (job, options) =>
  pod({
    name: `${job.metadata.name}-x`,
    owner: job,
    main: { state: ended(1) },
    spec: { restartPolicy: 'Never' },
    status: { phase: 'Failed' },
    ...options,
  });
