import type { Origin } from '../../model/gitops.ts';
import type { Checkout } from '../git/checkout.ts';
import type { Build } from '../kustomize/context.ts';
import type { Resource } from '../kustomize/resource.ts';
import type { ObjectId } from '../yaml/documents.ts';

/** A live GitOps object, as plain data. */
export interface Deployer {
  /** Unique among all clusters. */
  key: string;
  id: ObjectId;
  spec: object;
  origins: Origin[];
  /** The deployer that applied or generated this one. The chain ends, even where ownership is cyclic. */
  parent?: Deployer;
}

/** What one origin of a deployer comes to in one checkout. */
export interface Rendering {
  origin: Origin;
  /** The origin's position among those of its deployer. */
  index: number;
  /** Both absent for a chart from a registry, of which the workspace can hold only values. */
  checkout?: Checkout;
  directory?: string;
  build: Build;
  resources: Resource[];
  /** Where objects that name no namespace go, if that is known. */
  defaultNamespace?: string;
}

const NAME_HASH = /-[2456789bcdfghkmt]{10}$/;
const UNKNOWN_VARIABLE = /\$\{[^}]*\}/;

export const escapeRegExp = (text: string) => text.replace(/\W/g, '\\$&');

function fits(declared: string, live: string): boolean {
  if (!declared.includes('${')) return declared === live;
  const literals = declared.split(UNKNOWN_VARIABLE).map(escapeRegExp);
  return new RegExp(`^${literals.join('.*')}$`).test(live);
}

export const hasUnknownName = ({ id }: Resource) => UNKNOWN_VARIABLE.test(`${id.namespace}/${id.name}`);

/** Whether a declared object becomes this live one. */
export function becomes({ id, hasHash }: Pick<Resource, 'id' | 'hasHash'>, live: ObjectId, defaultNamespace?: string) {
  if (id.kind !== live.kind || id.group !== live.group) return false;
  if (!fits(id.name, live.name) && !(hasHash && fits(id.name, live.name.replace(NAME_HASH, '')))) return false;
  const namespace = id.namespace ?? defaultNamespace;
  return !live.namespace || !namespace || fits(namespace, live.namespace);
}

/** Everything that a deployer builds from, and the paths that it looked for in vain. */
export const inputsOf = (renderings: Rendering[]): string[] =>
  renderings.flatMap(({ directory, build }) => [
    ...(directory && !build.kustomizations.size ? [directory] : []),
    ...build.reader.filesRead,
    ...build.problems.flatMap(({ at }) => build.entries.find((entry) => entry.at === at)?.target ?? []),
  ]);
