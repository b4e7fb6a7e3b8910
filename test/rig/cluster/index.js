import { execFile } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import { whyNoNodes } from '../../../scripts/machine.js';
import { tool } from '../../../scripts/paths.js';
import { namespace, uniqueName } from '../fixtures/objects.js';
import { stopAtEnd } from '../running.js';
import { until } from '../until.js';
import { createClient } from './client.js';
import { allCrds } from './crds.js';
import { clusterDir, launch, logTails, runScript } from './launch.js';
import { binding, userWith } from './users.js';

const START_TIMEOUT_MS = 180_000;
const KUBECTL_OUTPUT_LIMIT_BYTES = 2 ** 30;

const isTrue = (object, type) => object?.status?.conditions?.some((it) => it.type === type && it.status === 'True');

/** The handle of a cluster that is running on `port`. */
function attach(port, stop) {
  const dir = clusterDir(port);
  const settings = fs.readFileSync(path.join(dir, 'settings'), 'utf8');
  const setting = (name) => Number(new RegExp(`^${name}=(\\d+)`, 'm').exec(settings)[1]);
  const nodes = Array.from({ length: setting('NODES') }, (_, index) => `node-${index + 1}`);
  const server = `https://127.0.0.1:${port}`;
  const kubeconfig = path.join(dir, 'kubeconfig');
  const { api, disconnect } = createClient(server, path.join(dir, 'pki'));
  const script = runScript.bind(undefined, port);

  async function kubectl(...args) {
    const common = ['--kubeconfig', kubeconfig, '--cache-dir', path.join(dir, 'cache')];
    const options = { maxBuffer: KUBECTL_OUTPUT_LIMIT_BYTES };
    return (await promisify(execFile)(tool('kubernetes', 'kubectl'), [...common, ...args], options)).stdout;
  }

  async function serviceAccountIn(name) {
    const account = { apiVersion: 'v1', kind: 'ServiceAccount', metadata: { namespace: name, name: 'default' } };
    if (!setting('CONTROLLERS')) return api.apply(account);
    await until(`the service account of ${name}`, () => api.get(account), START_TIMEOUT_MS);
  }

  async function newNamespace(prefix = 'test', labels) {
    const name = uniqueName(prefix);
    await api.apply(namespace(name, labels));
    await serviceAccountIn(name);
    return name;
  }

  /** A lease renewed since `since` shows that the kubelet is back; the Ready condition may be left from before. */
  async function nodeWorks(name, since) {
    const node = await api.get({ kind: 'Node', name });
    const lease = await api.get({ kind: 'Lease', namespace: 'kube-node-lease', name });
    return isTrue(node, 'Ready') && !node.spec.taints?.length && Date.parse(lease.spec.renewTime) >= since;
  }

  async function untilReady() {
    const since = Date.now();
    await serviceAccountIn('default');
    for (const name of nodes) await until(`${name} to be Ready`, () => nodeWorks(name, since), START_TIMEOUT_MS);
  }

  async function stopApiServer() {
    await script('stop-apiserver');
    disconnect();
  }

  async function restore() {
    await script('start-apiserver');
    for (const name of nodes) {
      await script('thaw', name);
      await api.patch({ kind: 'Node', name }, { spec: { unschedulable: null, taints: null } });
    }
    await newNamespace('restored'); // Its service account shows that the controllers are at work.
    await untilReady();
  }

  const cluster = {
    ...api,
    dir,
    port,
    server,
    kubeconfig,
    nodes,
    kubectl,
    newNamespace,
    userWith: (rules, inNamespace) => userWith(cluster, rules, inNamespace),
    freeze: (node) => script('freeze', node),
    thaw: (node) => script('thaw', node),
    stopApiServer,
    startApiServer: () => script('start-apiserver'),
    restartApiServer: () => stopApiServer().then(cluster.startApiServer),
    compact: () => script('compact'),
    loadImage: (...names) => script('load-image', ...names),
    on: (node, ...command) => script('on', node, ...command),
    untilReady,
    restore,
    stop,
  };
  return cluster;
}

async function installCrds(cluster, kinds) {
  const crds = allCrds().filter((crd) => kinds === true || kinds.includes(crd.spec.names.kind));
  const collection = '/apis/apiextensions.k8s.io/v1/customresourcedefinitions';
  await Promise.all(crds.map((crd) => cluster.request('POST', collection, crd)));
  for (const { spec } of crds) {
    await until(`the kind ${spec.names.kind}`, () => cluster.list(spec.names.kind, { group: spec.group }));
  }
}

export async function startCluster({ nodes = 0, controllers = true, crds = true, apiserverArgs = [] } = {}) {
  if (nodes > 0 && whyNoNodes()) throw new Error(`Can't start nodes: ${whyNoNodes()}. Call needsNodes(this) first.`);
  const launched = await launch({ nodes, controllers, apiserverArgs });
  const stop = stopAtEnd(launched.stop);
  try {
    await launched.started;
    const cluster = attach(launched.port, stop);
    await cluster.apply(binding('viewer', 'view', { kind: 'User', name: 'viewer' }));
    if (crds) await installCrds(cluster, crds);
    await cluster.untilReady();
    return cluster;
  } catch (error) {
    const logs = logTails(launched.port);
    await stop();
    throw new Error(`${error.message}\n${logs}`, { cause: error });
  }
}

/** A cluster that another process keeps running. */
export function attachCluster(port) {
  if (!fs.existsSync(clusterDir(port))) throw new Error(`No kept cluster runs on port ${port}.`);
  return attach(port, async () => {});
}

let shared;

export function sharedCluster() {
  const port = process.env.SYNCSLEUTH_TEST_CLUSTER;
  return (shared ??= port
    ? Promise.resolve(Number(port)).then(attachCluster)
    : startCluster({ nodes: whyNoNodes() ? 0 : 2 }));
}
