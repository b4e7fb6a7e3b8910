import type { CommonStatus, Condition, Resource } from '../resource.ts';

export const KUSTOMIZE_GROUP = 'kustomize.toolkit.fluxcd.io';
export const HELM_GROUP = 'helm.toolkit.fluxcd.io';
export const SOURCE_GROUP = 'source.toolkit.fluxcd.io';
export const IMAGE_GROUP = 'image.toolkit.fluxcd.io';
export const NOTIFICATION_GROUP = 'notification.toolkit.fluxcd.io';
export const EXTENSIONS_GROUP = 'source.extensions.fluxcd.io';
export const OPERATOR_GROUP = 'fluxcd.controlplane.io';

export interface FluxReference {
  apiVersion?: string;
  kind?: string;
  namespace?: string;
  name: string;
}

/** The fields of all Flux kinds together: they share their conventions. */
export interface FluxSpec {
  suspend?: boolean;
  interval?: string;
  timeout?: string;
  type?: string;
  url?: string;
  endpoint?: string;
  bucketName?: string;
  ref?: { branch?: string; tag?: string; semver?: string; name?: string; commit?: string; digest?: string };
  secretRef?: { name: string };
  path?: string;
  sourceRef?: FluxReference;
  sources?: FluxReference[];
  imageRepositoryRef?: FluxReference;
  inputsFrom?: FluxReference[];
  chartRef?: FluxReference;
  /** A name on a HelmChart, a template on a HelmRelease. */
  chart?: string | { spec?: { chart?: string; version?: string; sourceRef?: FluxReference } };
  version?: string;
  dependsOn?: FluxReference[];
  kubeConfig?: { secretRef?: { name: string }; configMapRef?: { name: string } };
  targetNamespace?: string;
  releaseName?: string;
  wait?: boolean;
  healthChecks?: (FluxReference & { kind: string })[];
  image?: string;
}

export interface FluxStatus extends CommonStatus {
  artifact?: { revision?: string };
  inventory?: { entries?: { id: string }[] };
  lastAppliedRevision?: string;
  lastAttemptedRevision?: string;
  lastHandledReconcileAt?: string;
  helmChart?: string;
  history?: {
    version?: number;
    status?: string;
    chartVersion?: string;
    lastReconciledStatus?: string;
    metadata?: { revision?: string };
  }[];
  /** Ours: the failed Ready condition that a retry has replaced with Unknown. */
  lastFailure?: Condition;
  /** Ours: what `lastAppliedRevision` was before it last changed. */
  previousRevision?: string;
}

export type FluxObject = Resource<FluxSpec, FluxStatus>;
