import { readFile, type Dirent } from 'node:fs';
import { readdir, realpath, stat } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import pLimit from 'p-limit';
import { pacedFlatMap } from '../pace.ts';
import { foldersAbove, isWithin } from './paths.ts';
import { documentsOf, type YamlDocument } from './yaml/documents.ts';

export const MAX_FILE_MB = 2;
const MAX_FILE_BYTES = MAX_FILE_MB * 2 ** 20;
const PARALLEL_READS = 32;

export interface Workspace {
  folders: string[];
  /** The text of a file that is open in an editor, saved or not. */
  openText?: (path: string) => string | undefined;
}

export type EntryKind = 'file' | 'directory' | 'outside' | 'missing';
export type Listing = Map<string, { kind: EntryKind; isLink: boolean }>;

export interface SourceFile {
  text: string;
  documents: YamlDocument[];
  /** Why the file was not read, as the end of a sentence that starts with its name. */
  skipped?: string;
}

// The callback form takes half the time of the promise form on small files.
const readBytes = promisify(readFile);

/** The workspace's files and folders, each read when first needed and kept until it changes. */
export class Files {
  /** How many files have been read so far. */
  reads = 0;
  readonly #workspace: Workspace;
  readonly #files = new Map<string, Promise<SourceFile>>();
  readonly #listings = new Map<string, Promise<Listing>>();
  readonly #everListed = new Set<string>();
  readonly #linkTargets = new Map<string, string>();
  readonly #limit = pLimit(PARALLEL_READS);

  constructor(workspace: Workspace) {
    this.#workspace = workspace;
  }

  /** Found by listing, so a name in the wrong case is missing on every system, as it is for the controller. */
  async kindOf(path: string): Promise<EntryKind> {
    const { folders } = this.#workspace;
    if (folders.includes(path)) return 'directory';
    if (!folders.some((folder) => isWithin(path, folder))) return 'outside';
    const parent = dirname(path);
    const kind = (await this.list(parent)).get(basename(path))?.kind;
    return kind ?? ((await this.kindOf(parent)) === 'outside' ? 'outside' : 'missing');
  }

  list(directory: string): Promise<Listing> {
    let listing = this.#listings.get(directory);
    if (!listing) this.#listings.set(directory, (listing = this.#readDirectory(directory)));
    return listing;
  }

  read(path: string): Promise<SourceFile> {
    let file = this.#files.get(path);
    if (!file) this.#files.set(path, (file = this.#readFile(path)));
    return file;
  }

  /** Forgets a path. Returns it together with the paths that reach it through a link. */
  forget(path: string, how: 'edited' | 'addedOrRemoved'): string[] {
    const linked = [...this.#linkTargets].filter(([, target]) => isWithin(path, target));
    const paths = [path, ...linked.map(([link, target]) => link + path.slice(target.length))];
    for (const changed of paths) {
      this.#files.delete(changed);
      if (how === 'edited') continue;
      if (this.#everListed.has(changed)) {
        for (const cache of [this.#files, this.#listings]) {
          for (const cached of cache.keys()) if (isWithin(cached, changed)) cache.delete(cached);
        }
      }
      // A watcher may report a new file without the folders that were made for it.
      for (const folder of foldersAbove(changed)) this.#listings.delete(folder);
    }
    return paths;
  }

  async #readDirectory(directory: string): Promise<Listing> {
    this.#everListed.add(directory);
    if ((await this.kindOf(directory)) !== 'directory') return new Map();
    const entries = await this.#limit(() => readdir(directory, { withFileTypes: true })).catch(() => []);
    const listing: Listing = new Map();
    for (const entry of entries) {
      const isLink = entry.isSymbolicLink();
      listing.set(entry.name, {
        isLink,
        kind: isLink ? await this.#follow(join(directory, entry.name)) : kindOf(entry),
      });
    }
    return listing;
  }

  async #follow(link: string): Promise<EntryKind> {
    try {
      const target = await realpath(link);
      for (const folder of this.#workspace.folders) {
        const realFolder = await realpath(folder);
        if (!isWithin(target, realFolder)) continue;
        this.#linkTargets.set(link, folder + target.slice(realFolder.length));
        return kindOf(await stat(target));
      }
      return 'outside';
    } catch {
      return 'missing';
    }
  }

  async #readFile(path: string): Promise<SourceFile> {
    const skip = (skipped: string) => ({ text: '', documents: [], skipped });
    const kind = await this.kindOf(path);
    if (kind !== 'file') return skip(kind === 'outside' ? 'is outside the workspace' : 'is not a file');
    this.reads++;
    try {
      const text = this.#workspace.openText?.(path) ?? (await this.#limit(readSmallFile, path));
      if (text === undefined || text.length > MAX_FILE_BYTES) return skip(`is over ${MAX_FILE_MB} MB and was skipped`);
      return { text, documents: await pacedFlatMap(documentsOf(text, path), (document) => document) };
    } catch (error) {
      return skip(`could not be read: ${(error as Error).message}`);
    }
  }
}

function kindOf(entry: Pick<Dirent, 'isFile' | 'isDirectory'>): EntryKind {
  if (entry.isDirectory()) return 'directory';
  return entry.isFile() ? 'file' : 'missing';
}

async function readSmallFile(path: string) {
  return (await stat(path)).size > MAX_FILE_BYTES ? undefined : legacyHookDecode(await readBytes(path));
}
