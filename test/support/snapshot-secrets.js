// Three failing applications with a secret in every place that people put one.
import assert from 'node:assert/strict';
import * as make from '../rig/fixtures/index.js';
import { until } from '../rig/index.js';

export const LOG_LINE = 'the queue refused us';

const MARK = 'pl4nted';
const secret = (place) => `${MARK}-${place}`;
const TOKEN = `ghp_${MARK}${'0'.repeat(29)}`;

export function assertNoSecrets(text) {
  assert.deepEqual(text.match(new RegExp(`.{0,60}(${MARK}|${btoa(MARK).slice(0, 8)}).{0,30}`, 'g')), null);
}

function crashingCart(namespace, apps) {
  const annotations = { note: secret('annotation'), 'link.argocd.argoproj.io/admin': secret('link') };
  return make.deployment({
    name: 'cart',
    namespace,
    labels: make.fluxLabels(apps),
    annotations,
    spec: { template: { metadata: { annotations } } },
    script: `echo "${LOG_LINE}: $LOGIN $1 $2 \${QUEUE#*app:}"; exit 1`,
    container: {
      args: ['cart', `--login=${secret('flag')}`, secret('argument')],
      env: [
        { name: 'LOGIN', value: secret('env') },
        { name: 'QUEUE', value: `amqp://app:${secret('env-url')}@queue` },
        { name: 'STORED', valueFrom: { secretKeyRef: { name: 'cart', key: 'login' } } },
      ],
      livenessProbe: { httpGet: { port: 80, httpHeaders: [{ name: 'X-Id', value: secret('header') }] } },
      terminationMessagePolicy: 'FallbackToLogsOnError',
    },
  });
}

export async function plantSecrets(cluster) {
  const namespace = await cluster.newNamespace('planted');
  const url = `https://bot:${secret('url')}@git.example.com/shop.git`;
  const source = make.gitRepository({ name: 'deploy', namespace, url, status: make.sourceStatus() });
  const patch = `- op: add\n  path: /spec/login\n  value: ${secret('patch')}`;
  const spec = { postBuild: { substitute: { login: secret('substitute') } }, patches: [{ patch }] };
  const apps = make.kustomization({ name: 'apps', namespace, source, spec });
  const cart = crashingCart(namespace, apps);
  const release = make.helmRelease({
    name: 'db',
    namespace,
    source,
    spec: { values: { db: { login: secret('helm') } } },
  });
  const helm = {
    values: `login: ${secret('argo-values')}\n`,
    parameters: [{ name: 'id', value: secret('parameter') }],
  };
  const blog = make.application({ name: 'blog', namespace, url, spec: { source: { helm } } });
  const refusal = `GET ${url}?token=${secret('query')}: ${secret('argo-values')}, ${secret('parameter')} and ${TOKEN}: refused by the repository server`;
  const stored = { metadata: { name: 'cart', namespace }, stringData: { login: secret('stored') } };

  await cluster.apply(
    { apiVersion: 'v1', kind: 'Secret', ...stored },
    source,
    cart,
    make.merge(apps, { status: make.kustomizationStatus({ objects: [cart] }) }),
    make.merge(release, {
      status: make.helmReleaseStatus(release, {
        ready: false,
        message: `Helm install failed: bad login ${secret('helm')}`,
      }),
    }),
    make.merge(blog, {
      status: make.applicationStatus({ sync: 'Unknown', conditions: [{ type: 'ComparisonError', message: refusal }] }),
    }),
  );
  const { apiVersion, kind, metadata } = await cluster.get(apps);
  await cluster.request('POST', `/api/v1/namespaces/${namespace}/events`, {
    metadata: { name: 'apps.1' },
    involvedObject: { apiVersion, kind, namespace, name: metadata.name, uid: metadata.uid },
    reason: 'Progressing',
    message: `configured ${['env', 'substitute', 'patch', 'header'].map(secret).join(', ')} with ${TOKEN}`,
  });
  const hasCrashed = async () =>
    (await cluster.list('Pod', { namespace }))[0].status.containerStatuses[0].restartCount > 1;
  await until('cart to crash', hasCrashed, 120_000);
  return { namespace, apps, cart, release, blog, remove: () => cluster.delete(make.namespace(namespace)) };
}
