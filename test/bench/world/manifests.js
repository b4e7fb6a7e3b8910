// Objects as heavy as those of a production cluster.
import { fluxLabels, kustomization, manifest, ownerReference } from '../../rig/fixtures/index.js';

export const FLUX_NAMESPACE = 'flux-system';

export const imageOf = ({ name, version }) => `registry.example.com/shop/${name}:${version}`;

const selectorOf = ({ name }) => ({ 'app.kubernetes.io/name': name });

const labelsOf = (application) => ({
  ...selectorOf(application),
  'app.kubernetes.io/part-of': application.namespace,
  'app.kubernetes.io/version': application.version,
});

function containersOf(application) {
  const probe = (path) => ({ httpGet: { path, port: 'http' }, periodSeconds: 10 });
  const resources = { requests: { cpu: '100m', memory: '128Mi' }, limits: { memory: '512Mi' } };
  const settings = Array.from({ length: application.settings }, (_, index) => ({
    name: `SETTING_${index}`,
    value: `${application.name}-value-${index}`,
  }));
  const password = { secretKeyRef: { name: `${application.name}-database`, key: 'password' } };
  const main = {
    name: 'main',
    image: imageOf(application),
    ports: [{ name: 'http', containerPort: 8080 }],
    env: [...settings, { name: 'DATABASE_PASSWORD', valueFrom: password }],
    resources,
    livenessProbe: probe('/healthz'),
    readinessProbe: probe('/ready'),
    volumeMounts: [{ name: 'config', mountPath: '/etc/app', readOnly: true }],
    securityContext: { allowPrivilegeEscalation: false, runAsNonRoot: true },
  };
  return [
    main,
    ...(application.hasSidecar ? [{ name: 'proxy', image: 'registry.example.com/proxy:1', resources }] : []),
  ];
}

const templateOf = (application, labels) => ({
  metadata: {
    labels: { ...labelsOf(application), ...labels },
    annotations: { 'prometheus.io/scrape': 'true', 'prometheus.io/port': '8080' },
  },
  spec: { containers: containersOf(application), volumes: [{ name: 'config', configMap: { name: application.name } }] },
});

export const kustomizationOf = ({ name, source }) =>
  kustomization({ name, namespace: FLUX_NAMESPACE, spec: { sourceRef: { name: source } } });

function applied(application, apiVersion, kind, spec, annotations) {
  const { name, namespace } = application;
  const labels = { ...labelsOf(application), ...fluxLabels(kustomizationOf(application)) };
  return manifest(apiVersion, kind, { name, namespace, labels, annotations }, spec);
}

const revision = (number) => ({ 'deployment.kubernetes.io/revision': String(number) });

export function deploymentOf(application) {
  const spec = {
    replicas: application.pods.length,
    selector: { matchLabels: selectorOf(application) },
    template: templateOf(application),
  };
  return applied(application, 'apps/v1', 'Deployment', spec, revision(application.revisions.length));
}

export const serviceOf = (application) =>
  applied(application, 'v1', 'Service', {
    selector: selectorOf(application),
    ports: [{ port: 80, targetPort: 'http' }],
  });

export const membersOf = (application) => [
  deploymentOf(application),
  serviceOf(application),
  ...['ConfigMap', 'ServiceAccount'].map((kind) => applied(application, 'v1', kind)),
];

/** Oldest first. Only the last has pods. */
export const replicaSetsOf = (application, owner) =>
  application.revisions.map((hash, index, all) => {
    const hashLabel = { 'pod-template-hash': hash };
    const template = templateOf(application, hashLabel);
    const { name, namespace, pods } = application;
    const options = { name: `${name}-${hash}`, namespace, labels: template.metadata.labels, owner };
    return manifest(
      'apps/v1',
      'ReplicaSet',
      { ...options, annotations: revision(index + 1) },
      {
        replicas: index === all.length - 1 ? pods.length : 0,
        selector: { matchLabels: { ...selectorOf(application), ...hashLabel } },
        template,
      },
    );
  });

export function podOf({ name, application, node }, replicaSet) {
  const { metadata, spec } = templateOf(application, { 'pod-template-hash': application.revisions.at(-1) });
  return {
    apiVersion: 'v1',
    kind: 'Pod',
    metadata: { ...metadata, name, namespace: application.namespace, ownerReferences: [ownerReference(replicaSet)] },
    spec: { ...spec, nodeName: application.fault === 'unschedulable' ? undefined : node },
  };
}

export const nodeOf = (name) => ({
  apiVersion: 'v1',
  kind: 'Node',
  metadata: { name, labels: { 'kubernetes.io/hostname': name, 'kubernetes.io/os': 'linux' } },
});
