import { shortRevision } from '../format.ts';
import type { Adapter, Role } from '../gitops.ts';
import { conditions } from '../kinds.ts';
import { fields, pick } from '../shape.ts';
import { answersTo, inventoryOf } from './members.ts';
import { dependenciesOf, originsOf, sourcesOf } from './references.ts';
import { carryOver, fluxHealth, isSuspended } from './status.ts';
import {
  EXTENSIONS_GROUP,
  type FluxObject,
  HELM_GROUP,
  IMAGE_GROUP,
  KUSTOMIZE_GROUP,
  NOTIFICATION_GROUP,
  OPERATOR_GROUP,
  SOURCE_GROUP,
} from './types.ts';

const KINDS: [group: string, role: Role, kinds: string[]][] = [
  [KUSTOMIZE_GROUP, 'deployer', ['Kustomization']],
  [HELM_GROUP, 'deployer', ['HelmRelease']],
  [OPERATOR_GROUP, 'deployer', ['ResourceSet', 'FluxInstance']],
  [
    SOURCE_GROUP,
    'source',
    ['GitRepository', 'OCIRepository', 'HelmRepository', 'HelmChart', 'Bucket', 'ExternalArtifact'],
  ],
  [EXTENSIONS_GROUP, 'source', ['ArtifactGenerator']],
  [OPERATOR_GROUP, 'source', ['ResourceSetInputProvider']],
  [IMAGE_GROUP, 'automation', ['ImageRepository', 'ImagePolicy', 'ImageUpdateAutomation']],
  [NOTIFICATION_GROUP, 'automation', ['Alert', 'Provider', 'Receiver']],
];

const SPEC = fields(
  ...['suspend', 'interval', 'timeout', 'type', 'url', 'endpoint', 'bucketName', 'ref', 'secretRef', 'path', 'wait'],
  ...['sourceRef', 'sources', 'imageRepositoryRef', 'chartRef', 'chart', 'version', 'dependsOn', 'kubeConfig'],
  ...['targetNamespace', 'releaseName', 'healthChecks', 'inputsFrom', 'image'],
  // What changes a build, for finding the line at fault.
  ...['namePrefix', 'nameSuffix', 'images', 'patches', 'components', 'postBuild', 'valuesFrom'],
);

const STATUS = {
  ...fields(
    'observedGeneration',
    'lastAppliedRevision',
    'lastAttemptedRevision',
    'lastHandledReconcileAt',
    'helmChart',
  ),
  conditions,
  artifact: fields('revision'),
  inventory: { entries: fields('id') },
  history: { ...fields('version', 'status', 'chartVersion', 'lastReconciledStatus'), metadata: fields('revision') },
};

const SHARED: Omit<Adapter<FluxObject>, 'group' | 'kind' | 'role'> = {
  trim: (raw) => ({ spec: pick(raw.spec, SPEC) as object, status: pick(raw.status, STATUS) as object }),
  carryOver,
  health: fluxHealth,
  isSuspended,
  revision({ status }) {
    const revision = status.artifact?.revision ?? status.lastAttemptedRevision ?? status.lastAppliedRevision;
    return revision && shortRevision(revision);
  },
  sources: sourcesOf,
  dependencies: dependenciesOf,
  members: inventoryOf,
  answersTo,
  destination({ namespace, spec }) {
    const name = (spec.kubeConfig?.secretRef ?? spec.kubeConfig?.configMapRef)?.name;
    return name ? { label: `${namespace}/${name}`, name: name.replace(/[-.]?kubeconfig$/, '') } : undefined;
  },
  origins: originsOf,
};

export const FLUX_ADAPTERS: Adapter[] = KINDS.flatMap(([group, role, kinds]) =>
  kinds.map((kind) => ({ group, kind, role, ...SHARED })),
);
