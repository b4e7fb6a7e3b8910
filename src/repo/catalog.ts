import { basename, posix } from 'node:path';
import { LRUCache } from 'lru-cache';
import { Files, type Workspace } from './files.ts';
import type { Checkout } from './git/checkout.ts';
import { remoteFor } from './git/remotes.ts';
import { resourceOf, type Resource } from './kustomize/resource.ts';
import { paced, pacedAll, pacedFlatMap } from '../pace.ts';
import { foldersAbove, isYaml } from './paths.ts';
import { Reader } from './reader.ts';
import { sourcesIn } from './render/argo.ts';
import { renderDeployer } from './render/deployer.ts';
import { becomes, hasUnknownName, type Deployer, type Rendering } from './render/rendering.ts';
import type { ObjectId } from './yaml/documents.ts';
import { fromPlain, get, textOf, type Traced } from './yaml/traced.ts';

const MAX_CACHED_RESULTS = 20_000;

export interface Match {
  resource: Resource;
  /** Absent for an object that was found by its name alone. */
  rendering?: Rendering;
}

export const buildsFromFiles = ({ id }: Deployer) => id.kind === 'Kustomization' || id.kind === 'Application';

const signatureOf = (deployer?: Deployer): unknown[] =>
  deployer
    ? [deployer.key, deployer.spec, deployer.origins.map(({ url, path }) => [url, path]), signatureOf(deployer.parent)]
    : [];

/** Whether a manifest reads from the same places as a live deployer. */
export function hasPathsOf(deployer: Deployer, manifest: Traced): boolean {
  const pathsIn = (spec?: Traced) =>
    [spec, ...sourcesIn(spec)].map((source) => posix.join('/', textOf(source, 'path') ?? '', '/')).join();
  return pathsIn(get(manifest, 'spec')) === pathsIn(fromPlain(deployer.spec));
}

/** What the workspace's files declare, worked out for one deployer at a time and kept until a file in it changes. */
export class Catalog {
  readonly files: Files;
  readonly checkouts: Checkout[];
  readonly #folders: string[];
  readonly #cache = new LRUCache<string, { reader: Reader; result: Promise<unknown> }>({ max: MAX_CACHED_RESULTS });

  constructor(workspace: Workspace & { checkouts: Checkout[] }) {
    this.files = new Files(workspace);
    this.checkouts = workspace.checkouts;
    this.#folders = workspace.folders;
  }

  /** Returns whether that puts any result out of date. */
  changed(path: string, how: 'edited' | 'addedOrRemoved'): boolean {
    let matters = false;
    for (const changed of this.files.forget(path, how)) {
      const folders = how === 'edited' ? undefined : foldersAbove(changed);
      for (const { reader } of this.#cache.values()) matters = reader.notice(changed, folders) || matters;
    }
    return matters;
  }

  /** The clones of a repository, of which a multi-root workspace may hold several. */
  checkoutsOf(url: string): Checkout[] {
    return this.checkouts.filter((checkout) => remoteFor(checkout, url));
  }

  async render(deployer: Deployer, user?: Reader): Promise<Rendering[]> {
    if (!buildsFromFiles(deployer)) return [];
    const key = JSON.stringify(signatureOf(deployer));
    const renderings = await this.#cached(key, user, (reader) => renderDeployer(this, deployer, reader));
    // Revisions move on without changing what is rendered.
    return renderings.map((rendering) => ({
      ...rendering,
      origin: deployer.origins[rendering.index] ?? rendering.origin,
    }));
  }

  /** The declarations of an object among what a deployer builds. */
  async findIn(deployer: Deployer, id: ObjectId, user?: Reader): Promise<Match[]> {
    const matches = (await this.render(deployer, user)).flatMap((rendering) =>
      rendering.resources
        .filter((resource) => becomes(resource, id, rendering.defaultNamespace))
        .map((resource) => ({ resource, rendering })),
    );
    const exact = matches.filter(({ resource }) => !hasUnknownName(resource));
    return exact.length ? exact : matches;
  }

  /** The declarations of an object anywhere in the workspace, by name alone. Reads every YAML file, once. */
  async search(id: ObjectId, user?: Reader): Promise<Match[]> {
    const byName = await this.#cached('workspace', user, (reader) => this.#readEverything(reader));
    return (byName.get(id.name) ?? []).filter((resource) => becomes(resource, id)).map((resource) => ({ resource }));
  }

  /** A deployer's own manifest. Every cluster's folder may have an `apps`, so its paths have to agree too. */
  async declarationsOf(deployer: Deployer, user?: Reader): Promise<Match[]> {
    if (deployer.parent) return this.findIn(deployer.parent, deployer.id, user);
    const named = await this.search(deployer.id, user);
    const agreeing = await pacedFlatMap(named, (match) => (hasPathsOf(deployer, match.resource.tree()) ? match : []));
    return agreeing.length ? agreeing : named;
  }

  #cached<T>(key: string, user: Reader | undefined, compute: (reader: Reader) => Promise<T>): Promise<T> {
    let entry = this.#cache.get(key);
    if (!entry || entry.reader.isStale) {
      const reader = new Reader(this.files);
      this.#cache.set(key, (entry = { reader, result: paced(() => reader).then(compute) }));
    }
    user?.dependOn(entry.reader);
    return entry.result as Promise<T>;
  }

  async #readEverything(reader: Reader) {
    const take = (directory: string) =>
      Promise.resolve<'skip' | 'enter'>(basename(directory) === 'node_modules' ? 'skip' : 'enter');
    const paths = (await Promise.all(this.#folders.map((folder) => reader.scan(folder, take)))).flat();
    const files = await pacedAll([...new Set(paths)].filter(isYaml), (path) => reader.read(path));
    const resources = await pacedFlatMap(files, (file) =>
      file.documents.flatMap(({ manifests }) => manifests.map(resourceOf)),
    );
    return Map.groupBy(resources, (resource) => resource.id.name);
  }
}
