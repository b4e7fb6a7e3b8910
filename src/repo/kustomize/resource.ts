import { identityOf, once, type Manifest, type ObjectId } from '../yaml/documents.ts';
import { get, put, type Place, type Traced } from '../yaml/traced.ts';

/** An object on its way through a build. Its identity is always known; its content is worked out on demand. */
export interface Resource {
  id: ObjectId;
  version: string;
  /** What it was called before each renaming, oldest first. A patch may use any of these. */
  earlierIds: ObjectId[];
  /** Where it is declared, and the line on which that declaration begins. */
  at: Place;
  firstLine: number;
  /** The patch documents that apply to it. */
  patchedBy: Place[];
  /** The kustomization files that it passed through, innermost first. */
  builtBy: string[];
  /** A generated object, whose name gets a hash of its content. */
  hasHash?: boolean;
  /** Steps that we can't follow and that may have changed anything. */
  unknownSteps: Place[];
  tree: () => Traced;
}

export const resourceOf = (manifest: Manifest): Resource => {
  return { ...manifest, earlierIds: [], patchedBy: [], builtBy: [], unknownSteps: [] };
};

export const idsOf = (resource: Resource) => [...resource.earlierIds, resource.id];

/** For a change that leaves the identity alone, and so can wait until someone looks. */
export const changeLater = (resource: Resource, change: (tree: Traced) => Traced): Resource => {
  return { ...resource, tree: once(() => change(resource.tree())) };
};

export function changeNow(resource: Resource, tree: Traced): Resource {
  return { ...resource, ...identityOf(tree), earlierIds: idsOf(resource), tree: () => tree };
}

export function rename(resource: Resource, field: 'name' | 'namespace', value: string, at?: Place): Resource {
  const renamed = changeLater(resource, (tree) => {
    return put(tree, ['metadata', field], { value, at: at ?? get(tree, 'metadata', field)?.at });
  });
  return { ...renamed, id: { ...resource.id, [field]: value }, earlierIds: idsOf(resource) };
}

const namespaceOf = (id: ObjectId) => id.namespace ?? 'default';

export const keyOf = (id: ObjectId) => `${id.group}/${id.kind}/${namespaceOf(id)}/${id.name}`;

export const wasEver = (resource: Resource, id: ObjectId) =>
  idsOf(resource).some((own) => own.name === id.name && keyOf(own) === keyOf(id));
