// Records media/demo.snapshot from a test cluster. The workloads really fail; the Flux and Argo CD statuses are written here.
import fs from 'node:fs';
import path from 'node:path';
import { linesOf } from '../src/cluster/snapshot/format.ts';
import { allFindings } from '../src/fleet/report.ts';
import { saveSnapshot } from '../src/operations/snapshots/save.ts';
import * as make from '../test/rig/fixtures/index.js';
import { startCluster, stopAll, until } from '../test/rig/index.js';
import { connect } from '../test/support/connect.js';
import { ROOT } from './paths.js';

const DEMO = path.join(ROOT, 'media/demo.snapshot');
const REGISTRY = 'registry.example.com';
/** The one pull that is really tried goes to an empty registry on the node, which the recording calls `REGISTRY`. */
const EMPTY_REGISTRY = '127.0.0.1:5000';
const PATIENCE_MS = 240_000;
const CART_SCRIPT = 'echo "cart 1.8 starting"; echo "fatal: QUEUE_URL is not set"; exit 1';

function workload(namespace, name, tag, options) {
  const image = `${REGISTRY}/${namespace}/${name}:${tag}`;
  return { name, namespace, image, node: 'node-1', container: { name }, ...options };
}

const source = make.gitRepository({ name: 'deploy', namespace: 'flux-system' });
const applier = (name, after) =>
  make.kustomization({
    name,
    namespace: 'flux-system',
    source,
    spec: { wait: true, dependsOn: after && [{ name: after }] },
  });
const [infra, shop, storefront] = [applier('infra'), applier('shop', 'infra'), applier('storefront', 'shop')];

const workloads = {
  registry: workload('infra', 'registry', '3.0', {
    labels: make.fluxLabels(infra),
    script: `trap exit TERM; httpd -f -p ${EMPTY_REGISTRY} -h /tmp & wait`,
    container: { name: 'registry', ports: null },
    podSpec: { hostNetwork: true },
  }),
  web: workload('shop', 'web', '2.0', { labels: make.fluxLabels(shop), replicas: 3 }),
  gateway: workload('shop', 'gateway', '1.4', { labels: make.fluxLabels(storefront) }),
  cart: workload('checkout', 'cart', '1.8', { script: CART_SCRIPT }),
  search: workload('search', 'search', '5.2', { node: 'node-2' }),
  blog: workload('blog', 'blog', '0.9', { replicas: 2 }),
};
const { registry, web, gateway, cart, search, blog } = Object.fromEntries(
  Object.entries(workloads).map(([name, options]) => [name, make.deployment(options)]),
);
const shopObjects = [web, make.service(workloads.web)];

/** The fixtures' statuses have a fixed date. */
const now = (status) =>
  JSON.parse(JSON.stringify(status).replaceAll(make.TIME, new Date().toISOString().replace(/\.\d+/, '')));
const withStatus = (object, status) => make.merge(object, { status: now(status) });

function application(name, object, health) {
  const definition = make.application({ name, namespace: 'argocd', destinationNamespace: name });
  return withStatus(definition, make.applicationStatus({ objects: [object], health }));
}

async function deploy(cluster) {
  await cluster.loadImage(...Object.values(workloads).map(({ image }) => image));
  await cluster.apply(
    ['flux-system', 'argocd', 'infra', 'shop', 'checkout', 'search', 'blog'].map((name) => make.namespace(name)),
  );
  await cluster.apply(registry, shopObjects, gateway, cart, search, blog);
  for (const object of [registry, web, gateway, search, blog]) {
    const isAvailable = async () => (await cluster.get(object)).status.availableReplicas === object.spec.replicas;
    await until(`${object.metadata.name} to be available`, isAvailable, PATIENCE_MS);
  }
}

async function breakThings(cluster) {
  await cluster.freeze('node-2');
  await cluster.apply(make.deployment({ ...workloads.web, image: `${EMPTY_REGISTRY}/shop/web:2.1` }));
  const revision = make.gitRevision(make.NEXT_COMMIT);
  const failed = (reason, message, options) =>
    make.kustomizationStatus({ ready: false, reason, message, appliedRevision: make.gitRevision(), ...options });
  const timeout = "health check failed after 5m0s: timeout waiting for: [Deployment/shop/web status: 'InProgress']";
  await cluster.apply(
    withStatus(source, make.sourceStatus({ revision })),
    withStatus(infra, make.kustomizationStatus({ revision, objects: [registry] })),
    withStatus(shop, failed('HealthCheckFailed', timeout, { revision, objects: shopObjects })),
    withStatus(
      storefront,
      failed('DependencyNotReady', "dependency 'flux-system/shop' is not ready", { objects: [gateway] }),
    ),
    application('checkout', cart, 'Progressing'),
    application('search', search, 'Progressing'),
    application('blog', blog, 'Healthy'),
  );
}

/** Takes out what tells of the machine that it was recorded on. */
function anonymize(text) {
  const { syncsleuth: header, items } = JSON.parse(text.replaceAll(EMPTY_REGISTRY, REGISTRY));
  for (const { kind, spec, status } of items) {
    // All images are one, which the runtime calls by its first name.
    if (kind === 'Pod') status.containerStatuses[0].image = spec.containers[0].image;
    if (kind !== 'Node') continue;
    delete status.images;
    for (const field of ['machineID', 'systemUUID', 'bootID', 'kernelVersion']) status.nodeInfo[field] = '';
  }
  return [
    ...linesOf(
      { ...header, context: 'demo' },
      items.map((item) => JSON.stringify(item)),
    ),
  ].join('');
}

try {
  const cluster = await startCluster({ nodes: 2 });
  await deploy(cluster);
  await breakThings(cluster);
  const parts = await connect(cluster.kubeconfig);
  const titles = () => allFindings(parts.diagnosis).map(({ title }) => title);
  const isToldWhole = async () => {
    const pods = await cluster.list('Pod');
    const isWaiting = (reason) =>
      pods.some(({ status }) => status.containerStatuses?.[0].state.waiting?.reason === reason);
    const hasDeadNode = allFindings(parts.diagnosis).some(({ cause }) => cause.kind === 'Node');
    const isSearchDown = !(await cluster.get(search)).status.availableReplicas;
    const hasLooped = pods.some(({ status }) => status.containerStatuses?.[0].restartCount > 2);
    return hasLooped && isWaiting('ImagePullBackOff') && isWaiting('CrashLoopBackOff') && hasDeadNode && isSearchDown;
  };
  await until('the three failures', isToldWhole, PATIENCE_MS);
  await saveSnapshot(parts, { context: 'test', path: DEMO, includeLogs: true });
  fs.writeFileSync(DEMO, anonymize(fs.readFileSync(DEMO, 'utf8')));
  fs.chmodSync(DEMO, 0o644);
  console.log(`Recorded ${path.relative(ROOT, DEMO)}:\n${titles().join('\n')}`);
  await parts.close();
} finally {
  await stopAll();
}
