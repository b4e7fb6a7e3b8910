// A control plane that holds a plan's objects.
import pLimit from 'p-limit';
import { gitRepository, namespace, sourceStatus } from '../../rig/fixtures/index.js';
import { attachCluster, startCluster } from '../../rig/index.js';
import * as manifests from './manifests.js';
import { planOf } from './plan.js';
import * as statuses from './statuses.js';

const WRITERS = 8;
const MERGE_PATCH = { 'content-type': 'application/merge-patch+json' };
// The server drops events after an hour, which a kept cluster outlives.
const APISERVER_ARGS = ['--event-ttl=48h'];

export const inParallel = (items, write) => pLimit(WRITERS).map(items, write);

export function collectionOf({ apiVersion, kind, metadata }) {
  const root = apiVersion === 'v1' ? '/api/v1' : `/apis/${apiVersion}`;
  const plural = `${kind.toLowerCase().replace(/y$/, 'ie')}s`;
  return [root, metadata?.namespace && `namespaces/${metadata.namespace}`, plural].filter(Boolean).join('/');
}

export const podPath = ({ name, application }) => `/api/v1/namespaces/${application.namespace}/pods/${name}`;

function worldOf(cluster, plan) {
  const setStatus = (path, status) =>
    cluster.request('PATCH', `${path}/status?fieldManager=kubelet`, { status }, MERGE_PATCH);

  async function create(object, status) {
    const created = await cluster.request('POST', `${collectionOf(object)}?fieldManager=controller`, object);
    return status ? await setStatus(`${collectionOf(object)}/${object.metadata.name}`, status) : created;
  }

  const setPod = (pod, options) => setStatus(podPath(pod), statuses.podStatus(pod, options));
  const setNode = (name, options) => setStatus(`/api/v1/nodes/${name}`, statuses.nodeStatus(options));
  return { cluster, plan, create, setPod, setNode };
}

async function addApplication({ create }, application) {
  await create(manifests.kustomizationOf(application), statuses.deployerStatus(application));
  await create(manifests.serviceOf(application));
  const deployment = await create(manifests.deploymentOf(application), statuses.deploymentStatus(application));
  let replicaSet;
  for (const manifest of manifests.replicaSetsOf(application, deployment))
    replicaSet = await create(manifest, statuses.replicaStatus(application, manifest.spec.replicas));
  for (const pod of application.pods) {
    const created = await create(manifests.podOf(pod, replicaSet), statuses.podStatus(pod));
    if (application.fault) await create(statuses.eventAbout(created, application));
  }
}

/** The variable that names the port of a kept cluster. */
export const keptVariable = ({ size, seed }) => `SYNCSLEUTH_BENCH_${size.toUpperCase()}_${seed}`;

export async function openWorld(size, seed) {
  const plan = planOf(size, seed);
  const keptPort = process.env[keptVariable(plan)];
  if (keptPort) return worldOf(attachCluster(Number(keptPort)), plan);

  const world = worldOf(await startCluster({ controllers: false, apiserverArgs: APISERVER_ARGS }), plan);
  await inParallel([manifests.FLUX_NAMESPACE, ...plan.namespaces], async (name) => {
    await world.create(namespace(name));
    await world.create({ apiVersion: 'v1', kind: 'ServiceAccount', metadata: { namespace: name, name: 'default' } });
  });
  await inParallel(plan.nodes, (name) => world.create(manifests.nodeOf(name), statuses.nodeStatus()));
  await inParallel(plan.sources, (name) =>
    world.create(gitRepository({ name, namespace: manifests.FLUX_NAMESPACE }), sourceStatus()),
  );
  await inParallel(plan.applications, (application) => addApplication(world, application));
  return world;
}
