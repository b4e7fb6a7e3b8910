import type { Member } from '../gitops.ts';
import { isTrue, type Resource } from '../resource.ts';
import { type FluxObject, HELM_GROUP, KUSTOMIZE_GROUP, OPERATOR_GROUP } from './types.ts';

/** The prefix of the name and namespace labels that each deployer puts on what it applies. */
const LABEL_PREFIXES: Record<string, string> = {
  Kustomization: KUSTOMIZE_GROUP,
  HelmRelease: HELM_GROUP,
  ResourceSet: `resourceset.${OPERATOR_GROUP}`,
  FluxInstance: OPERATOR_GROUP,
};

/** An id is `<namespace>_<name>_<group>_<kind>`, with `__` for a colon in the name. */
export function parseInventoryId(id: string): Member | undefined {
  const [, namespace, name, group = '', kind] = /^([^_]*)_(.+)_([^_]*)_([^_]+)$/.exec(id) ?? [];
  return name && kind
    ? { group, kind, namespace: namespace || undefined, name: name.replaceAll('__', ':') }
    : undefined;
}

export const inventoryOf = ({ status }: FluxObject): Member[] =>
  status.inventory?.entries?.flatMap(({ id }) => parseInventoryId(id) ?? []) ?? [];

/** The mark of every Helm hook in a namespace, whichever release it belongs to. */
export const hooksIn = (namespace: string | undefined): string => `hooks:${namespace}`;

export function fluxMarks({ labels, annotations, namespace, owner }: Resource): string[] {
  const marks = Object.values(LABEL_PREFIXES)
    .filter((prefix) => labels[`${prefix}/name`])
    .map((prefix) => `${prefix}:${labels[`${prefix}/namespace`]}/${labels[`${prefix}/name`]}`);
  // Helm's hooks are in no inventory, and mostly lack Flux's labels.
  const release = labels['app.kubernetes.io/instance'] ?? labels.release;
  if (annotations['helm.sh/hook'] && release) marks.push(`hook:${namespace}/${release}`);
  if (annotations['helm.sh/hook']) marks.push(...marks.map((mark) => `hook:${mark}`), hooksIn(namespace));
  // Helm's own mark, for what was installed before Flux took the release over. A ReplicaSet inherits it.
  const installer = annotations['meta.helm.sh/release-name'];
  if (installer && !owner && !labels[`${HELM_GROUP}/name`])
    marks.push(`release:${annotations['meta.helm.sh/release-namespace'] ?? namespace}/${installer}`);
  return marks;
}

export function answersTo(resource: FluxObject): string[] {
  const { kind, namespace, name, spec, status } = resource;
  const own = `${LABEL_PREFIXES[kind]}:${namespace}/${name}`;
  // An inventory is written only after a whole apply has succeeded, so until then it may lack members.
  const marks = status.inventory && isTrue(resource, 'Ready') ? [] : [own];
  if (kind !== 'HelmRelease') return marks;
  const release = spec.releaseName ?? (spec.targetNamespace ? `${spec.targetNamespace}-${name}` : name);
  const address = `${spec.targetNamespace ?? namespace}/${release}`;
  return [...marks, ...(marks.length > 0 ? [`release:${address}`] : []), `hook:${own}`, `hook:${address}`];
}
