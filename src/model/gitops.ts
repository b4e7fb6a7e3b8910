// The one interface behind which Flux and Argo CD stand.
import { ARGO_ADAPTERS } from './argo/adapters.ts';
import { argoMarks } from './argo/tracking.ts';
import { FLUX_ADAPTERS } from './flux/adapters.ts';
import { fluxMarks } from './flux/members.ts';
import type { Health } from './health/health.ts';
import type { Model } from './model.ts';
import { addressOf, type Kind, type RawObject, type Ref, type Resource } from './resource.ts';

/** A deployer applies objects, a source feeds deployers, and automation is the rest. */
export type Role = 'deployer' | 'source' | 'automation';

/** An object that a deployer says it applied, in whichever cluster it deploys to. */
export interface Member extends Omit<Ref, 'context'> {
  /** Such as OutOfSync. */
  note?: string;
}

/** Another cluster that a deployer deploys to. */
export interface Destination {
  /** How the deployer names it, for people. The same for all deployers in a context that mean the same cluster. */
  label: string;
  server?: string;
  name?: string;
}

/** Where a deployer's manifests come from. */
export interface Origin {
  type: 'git' | 'oci' | 'helm' | 'bucket';
  url: string;
  path?: string;
  chart?: string;
  /** The branch, tag or range that is followed. */
  follows?: string;
  /** The newest revision that the cluster has fetched, the last that it tried, and the last that it applied. */
  fetched?: string;
  attempted?: string;
  applied?: string;
  /** The one that was applied before `applied`, if known. */
  previous?: string;
}

/** Methods are only called with objects of the adapter's own kind. */
export interface Adapter<R extends Resource = Resource> extends Kind {
  role: Role;
  trim(raw: RawObject): { spec?: object; status?: object };
  /** Copies what is worth remembering from the stored version to its successor, before that is stored. */
  carryOver?(before: R, after: R): void;
  health(resource: R): Health;
  isSuspended(resource: R): boolean;
  /** For a row, such as `main@3f2a91c`. */
  revision(resource: R): string | undefined;
  sources(resource: R): Ref[];
  dependencies(resource: R): Ref[];
  members(resource: R): Member[];
  /** The marks by which members that aren't listed are found. */
  answersTo(resource: R): string[];
  destination(resource: R): Destination | undefined;
  origins(resource: R, model: Model): Origin[];
}

export const ADAPTERS: readonly Adapter[] = [...FLUX_ADAPTERS, ...ARGO_ADAPTERS];

// Asked several times for every object, so it builds no string. No two adapters share a kind's name.
const ADAPTERS_BY_KIND = new Map(ADAPTERS.map((adapter) => [adapter.kind, adapter]));

export function adapterFor({ group, kind }: Kind): Adapter | undefined {
  const adapter = ADAPTERS_BY_KIND.get(kind);
  return adapter?.group === group ? adapter : undefined;
}

export const isDeployer = (kind: Kind): boolean => adapterFor(kind)?.role === 'deployer';

/** Where a deployer's members are: its own context, or an id that `model.links` may map to another. */
export function placeOf(deployer: Resource): string {
  const destination = adapterFor(deployer)?.destination(deployer);
  return destination ? `${deployer.context} → ${destination.label}` : deployer.context;
}

/** The addresses and marks that a deployer lays claim to, each prefixed with its place. */
export function claimsOf(resource: Resource): string[] {
  const adapter = adapterFor(resource);
  if (adapter?.role !== 'deployer') return [];
  const place = placeOf(resource);
  return [...adapter.members(resource).map(addressOf), ...adapter.answersTo(resource)].map((id) => `${place}|${id}`);
}

/** What an object's labels and annotations say of who applied it. Owned objects only carry copies. */
export const marksOf = (resource: Resource): string[] =>
  resource.owner ? [] : [...fluxMarks(resource), ...argoMarks(resource)];
