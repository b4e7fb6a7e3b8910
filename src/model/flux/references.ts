import type { Origin } from '../gitops.ts';
import type { Model } from '../model.ts';
import { groupOf, type Ref } from '../resource.ts';
import { type FluxObject, type FluxReference, IMAGE_GROUP, OPERATOR_GROUP, SOURCE_GROUP } from './types.ts';

/** Every reference defaults to the namespace of the object that holds it. */
function resolve(from: FluxObject, reference: FluxReference, group: string, kind: string): Ref {
  return {
    context: from.context,
    group: reference.apiVersion ? groupOf(reference.apiVersion) : group,
    kind: reference.kind ?? kind,
    namespace: reference.namespace ?? from.namespace,
    name: reference.name,
  };
}

const chartTemplateOf = ({ spec }: FluxObject) => (typeof spec.chart === 'object' ? spec.chart.spec : undefined);

/** What an object reads from directly. A release with a chart template reads a HelmChart, once that has been made. */
export function sourcesOf(resource: FluxObject): Ref[] {
  const { sourceRef, chartRef, sources = [], imageRepositoryRef, inputsFrom } = resource.spec;
  if (imageRepositoryRef) return [resolve(resource, imageRepositoryRef, IMAGE_GROUP, 'ImageRepository')];
  if (inputsFrom) {
    const providers = inputsFrom.filter(({ name }) => name);
    return providers.map((reference) => resolve(resource, reference, OPERATOR_GROUP, 'ResourceSetInputProvider'));
  }
  const [namespace, name] = resource.status.helmChart?.split('/') ?? [];
  const direct =
    chartRef ?? (name ? { kind: 'HelmChart', namespace, name } : (chartTemplateOf(resource)?.sourceRef ?? sourceRef));
  return (direct ? [direct] : sources).map((reference) => resolve(resource, reference, SOURCE_GROUP, 'GitRepository'));
}

export const dependenciesOf = (resource: FluxObject): Ref[] =>
  resource.spec.dependsOn?.map((reference) => {
    const ref = resolve(resource, reference, resource.group, resource.kind);
    // A ResourceSet can depend on any kind, and leaves the namespace out for one that has none.
    return reference.kind ? { ...ref, namespace: reference.namespace } : ref;
  }) ?? [];

const ORIGIN_TYPES: Record<string, Origin['type']> = {
  GitRepository: 'git',
  OCIRepository: 'oci',
  HelmRepository: 'helm',
  Bucket: 'bucket',
};

export function originsOf(resource: FluxObject, model: Model): Origin[] {
  const sourceOf = (reader: FluxObject) => sourcesOf(reader).map((ref): FluxObject | undefined => model.get(ref))[0];
  let source = ORIGIN_TYPES[resource.kind] ? resource : sourceOf(resource);
  const helmChart = source?.kind === 'HelmChart' ? source : undefined;
  if (helmChart) source = sourceOf(helmChart);
  const type = source && ORIGIN_TYPES[source.kind];
  if (!source || !type) return [];

  const { url = `${source.spec.endpoint}/${source.spec.bucketName}`, ref = {} } = source.spec;
  const { lastAttemptedRevision, lastAppliedRevision, previousRevision, history } = resource.status;
  const recorded = history
    ?.filter((run) => run.lastReconciledStatus === 'ReconciliationSucceeded')
    .map((run) => run.metadata?.revision);
  const chart = chartTemplateOf(resource)?.chart ?? helmChart?.spec.chart;
  return [
    {
      type,
      url,
      path: resource.spec.path,
      chart: typeof chart === 'string' ? chart : undefined,
      follows:
        ref.commit ??
        ref.digest ??
        ref.name ??
        ref.semver ??
        ref.tag ??
        ref.branch ??
        (type === 'git' ? 'master' : undefined),
      fetched: source.status.artifact?.revision,
      attempted: lastAttemptedRevision,
      applied: lastAppliedRevision,
      previous: previousRevision ?? recorded?.find((revision) => revision !== lastAppliedRevision),
    },
  ];
}
