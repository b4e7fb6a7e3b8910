// A model that tests fill by hand.
import { Model } from '../../src/model/model.ts';
import { keyOf } from '../../src/model/resource.ts';
import { trim } from '../../src/model/trim.ts';
import { merge, pod } from '../rig/fixtures/index.js';

const uidOf = ({ kind, metadata }) => metadata.uid ?? `${kind}/${metadata.name}`;

export const ownedBy = (owner) => ({
  ownerReferences: [
    { apiVersion: owner.apiVersion, kind: owner.kind, name: owner.metadata.name, uid: uidOf(owner), controller: true },
  ],
});

export function worldOf(contexts = ['test']) {
  const model = new Model();
  const supplier = { coverage: () => 'loaded', needKind() {}, needEvents: () => () => {}, logTail: () => '' };
  for (const context of contexts) model.suppliers.set(context, supplier);
  const put = (object, context = contexts[0]) => {
    const resource = trim(merge(object, { metadata: { uid: uidOf(object) } }), context);
    model.put(resource);
    return model.get(keyOf(resource));
  };
  return { model, put };
}

export const nodeThatIs = (name, status) => ({
  apiVersion: 'v1',
  kind: 'Node',
  metadata: { name },
  status: { conditions: [{ type: 'Ready', status }] },
});

export const replicaSetOf = (owner, revision) => ({
  apiVersion: 'apps/v1',
  kind: 'ReplicaSet',
  metadata: {
    name: `${owner.metadata.name}-${revision}`,
    namespace: owner.metadata.namespace,
    annotations: { 'deployment.kubernetes.io/revision': String(revision) },
    ...ownedBy(owner),
  },
});

/** `state` is `ready`, `unready`, or a waiting reason. */
export function podThatIs(name, state, { owner, node, restarts = 0, metadata, status, labels } = {}) {
  const ready = state === 'ready';
  const isRunning = ready || state === 'unready';
  const container = {
    name: 'main',
    ready,
    restartCount: restarts,
    state: isRunning ? { running: {} } : { waiting: { reason: state } },
  };
  return pod({
    name,
    namespace: 'shop',
    labels,
    metadata: { ...(owner && ownedBy(owner)), ...metadata },
    spec: { nodeName: node, restartPolicy: 'Always' },
    status: {
      phase: isRunning ? 'Running' : 'Pending',
      conditions: [{ type: 'Ready', status: ready ? 'True' : 'False' }],
      containerStatuses: [container],
      ...status,
    },
  });
}
