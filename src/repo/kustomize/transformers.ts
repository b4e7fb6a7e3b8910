import { entriesOf, get, itemsOf, put, textOf, type Traced } from '../yaml/traced.ts';
import { changeLater, idsOf, rename, type Resource } from './resource.ts';

const NEVER_RENAMED = new Set(['Namespace', 'CustomResourceDefinition', 'APIService']);
const SCALABLE = new Set(['Deployment', 'ReplicaSet', 'ReplicationController', 'StatefulSet']);
const WITH_POD_SELECTOR = new Set(['Deployment', 'ReplicaSet', 'DaemonSet', 'StatefulSet']);

/** Cluster-scoped kinds get the namespace too. It does no harm: theirs is ignored when matching live objects. */
export function setNames(resource: Resource, kustomization: Traced): Resource {
  const { kind, name } = resource.id;
  const namespace = textOf(kustomization, 'namespace');
  if (namespace) {
    const at = get(kustomization, 'namespace')?.at;
    resource = rename(resource, kind === 'Namespace' ? 'name' : 'namespace', namespace, at);
  }
  const [prefix = '', suffix = ''] = [textOf(kustomization, 'namePrefix'), textOf(kustomization, 'nameSuffix')];
  return (prefix || suffix) && !NEVER_RENAMED.has(kind) ? rename(resource, 'name', prefix + name + suffix) : resource;
}

export function putAll(tree: Traced, path: string[], pairs: Traced | undefined): Traced {
  return entriesOf(pairs)
    .entries()
    .reduce((result, [key, value]) => put(result, [...path, key], value), tree);
}

export function setMetadata(resource: Resource, kustomization: Traced): Resource {
  const isOn = (entry: Traced, option: string) => textOf(entry, option) === 'true';
  const changes = [
    ...itemsOf(get(kustomization, 'labels')).map((entry) => {
      const selectors = isOn(entry, 'includeSelectors');
      const templates = selectors || isOn(entry, 'includeTemplates');
      return { field: 'labels', pairs: get(entry, 'pairs'), selectors, templates };
    }),
    { field: 'labels', pairs: get(kustomization, 'commonLabels'), selectors: true, templates: true },
    { field: 'annotations', pairs: get(kustomization, 'commonAnnotations'), selectors: false, templates: true },
  ].filter(({ pairs }) => pairs);
  if (!changes.length) return resource;

  const { kind } = resource.id;
  return changeLater(resource, (tree) => {
    for (const { field, pairs, selectors, templates } of changes) {
      const paths = [['metadata', field]];
      if (templates && (WITH_POD_SELECTOR.has(kind) || kind === 'Job'))
        paths.push(['spec', 'template', 'metadata', field]);
      if (selectors && WITH_POD_SELECTOR.has(kind)) paths.push(['spec', 'selector', 'matchLabels']);
      if (selectors && kind === 'Service') paths.push(['spec', 'selector']);
      for (const path of paths) tree = putAll(tree, path, pairs);
    }
    return tree;
  });
}

export function setReplicas(resource: Resource, entries: Traced[]): Resource {
  if (!SCALABLE.has(resource.id.kind)) return resource;
  const entry = entries.findLast((candidate) => idsOf(resource).some((id) => id.name === textOf(candidate, 'name')));
  return entry ? changeLater(resource, (tree) => put(tree, ['spec', 'replicas'], get(entry, 'count'))) : resource;
}
