import { dirname, join } from 'node:path';
import type { Files, SourceFile } from './files.ts';
import { pacedAll } from '../pace.ts';

/** Reads files for one cached result, and remembers them so as to know when that result is out of date. */
export class Reader {
  readonly filesRead = new Set<string>();
  /** What was passed over, in sentences. */
  readonly notes = new Set<string>();
  readonly #files: Files;
  readonly #looked = new Set<string>();
  readonly #listed = new Set<string>();
  readonly #dependencies = new Set<Reader>();
  #isStale = false;

  constructor(files: Files) {
    this.#files = files;
  }

  get isStale(): boolean {
    return this.#isStale || this.#dependencies.values().some((reader) => reader.isStale);
  }

  dependOn(other: Reader) {
    this.#dependencies.add(other);
  }

  /** Takes an edit or, given the folders above it, a path that came or went. Returns whether that matters here. */
  notice(path: string, folders?: string[]): boolean {
    const matters = folders
      ? this.#looked.has(path) || folders.some((folder) => this.#listed.has(folder))
      : this.filesRead.has(path);
    this.#isStale ||= matters;
    return matters;
  }

  async kindOf(path: string) {
    this.#look(path);
    const kind = await this.#files.kindOf(path);
    if (kind === 'missing') this.#listed.add(path);
    if (kind === 'outside') this.notes.add(`${path} is outside the workspace.`);
    return kind;
  }

  async read(path: string): Promise<SourceFile> {
    this.#look(path);
    this.filesRead.add(path);
    const file = await this.#files.read(path);
    if (file.skipped) this.notes.add(`${path} ${file.skipped}.`);
    return file;
  }

  /** The first of these names that is a file in the directory. */
  async firstFile(directory: string, names: string[]): Promise<string | undefined> {
    for (const name of names) this.#look(join(directory, name));
    const listing = await this.#files.list(directory);
    const name = names.find((candidate) => listing.get(candidate)?.kind === 'file');
    return name && join(directory, name);
  }

  /** The files below a directory, in order, and the directories that `take` wants whole. Never follows a link down. */
  async scan(directory: string, take: (directory: string) => Promise<'whole' | 'enter' | 'skip'>): Promise<string[]> {
    this.#look(directory);
    this.#listed.add(directory);
    const listing = [...(await this.#files.list(directory))].sort(([a], [b]) => (a < b ? -1 : 1));
    const found = pacedAll(listing, async ([name, { kind, isLink }]) => {
      const path = join(directory, name);
      if (kind === 'file') return [path];
      const choice = kind === 'directory' && !isLink && name !== '.git' ? await take(path) : 'skip';
      if (choice === 'enter') return this.scan(path, take);
      return choice === 'whole' ? [path] : [];
    });
    return (await found).flat();
  }

  #look(path: string) {
    for (let at = path; !this.#looked.has(at); at = dirname(at)) this.#looked.add(at);
  }
}
