// Says beforehand when Git or a parent will undo a change.
import { APPLICATION } from '../../model/argo/application.ts';
import { HELM_GROUP, KUSTOMIZE_GROUP } from '../../model/flux/types.ts';
import { adapterFor } from '../../model/gitops.ts';
import type { Model } from '../../model/model.ts';
import { managersOf } from '../../model/ownership.ts';
import { describe, keyOf, type RawObject, type Ref, type Resource } from '../../model/resource.ts';
import type { Seen } from './run.ts';

const GITOPS_MANAGERS = /^(kustomize-controller|helm-controller|argocd-controller|flux-operator)$/;
const LABELLERS = { Kustomization: KUSTOMIZE_GROUP, HelmRelease: HELM_GROUP };

/** The deployer that applies an object. Its labels tell when the deployer is out of our sight. */
export function applierOf(model: Model, resource: Resource): Ref | undefined {
  const { context, labels } = resource;
  const labelled = Object.entries(LABELLERS).flatMap(([kind, group]): Ref[] => {
    const name = labels[`${group}/name`];
    return name ? [{ context, group, kind, namespace: labels[`${group}/namespace`], name }] : [];
  });
  const applier = managersOf(model, resource)[0] ?? labelled.find((ref) => !model.get(ref));
  return applier?.kind === 'Kustomization' && isExempt(resource) ? undefined : applier;
}

function isExempt({ labels, annotations }: Resource): boolean {
  const policy = (name: string) => annotations[`${KUSTOMIZE_GROUP}/${name}`] ?? labels[`${KUSTOMIZE_GROUP}/${name}`];
  return policy('reconcile') === 'disabled' || /^(IfNotPresent|Ignore)$/i.test(policy('ssa') ?? '');
}

/** When an applier next puts back what its manifests declare. */
export function nextApplyOf(model: Model, applier: Ref): string {
  const resource = model.get(applier);
  if (resource && adapterFor(resource)?.isSuspended(resource)) return 'once it is resumed';
  if (APPLICATION.is(resource)) return resource.spec.syncPolicy?.automated?.selfHeal ? 'at once' : 'at its next sync';
  return applier.kind === 'HelmRelease' ? 'at its next upgrade or drift correction' : 'at its next reconciliation';
}

/** Who will, or may, undo a change of the field at `path`. */
export function undoingOf(model: Model, { raw, resource }: Seen, path: string[]): string | undefined {
  const { owner } = resource;
  if (owner?.kind === 'ApplicationSet')
    return `${describe(owner)} will undo this, unless its ignoreApplicationDifferences exempts the field.`;
  if (owner) return `${describe(owner)} owns it, and may undo this.`;

  // Flux's bootstrap Kustomization applies itself.
  const isOwnApplier = adapterFor(resource)
    ?.members(resource)
    .some((member) => keyOf({ ...member, context: resource.context }) === resource.key);
  const applier = applierOf(model, resource);
  if (!applier && !isOwnApplier) return undefined;
  const field = path.join('.');
  const [who, when] = applier ? [describe(applier), nextApplyOf(model, applier)] : ['It', 'when it next runs'];
  if (isDeclared(raw, path))
    return `${who} will undo this ${when}, because Git sets ${field}. Change it there to last.`;
  return applier && `${who} applies it, and will undo this ${when} if Git sets ${field}.`;
}

/** Only a yes is sure: whoever last changed a field took it from the GitOps controller. */
export function isDeclared({ metadata }: RawObject, path: string[]): boolean {
  const entries = (metadata.managedFields ?? []) as { manager?: string; fieldsV1?: Fields }[];
  const reaches = (fields?: Fields) => path.reduce((inner, name) => inner?.[`f:${name}`], fields);
  return entries.some(({ manager = '', fieldsV1 }) => GITOPS_MANAGERS.test(manager) && reaches(fieldsV1));
}

interface Fields {
  [name: string]: Fields | undefined;
}
