import { resolve } from 'node:path';
import type { SourceFile } from '../files.ts';
import type { Reader } from '../reader.ts';
import type { YamlDocument } from '../yaml/documents.ts';
import { textOf, type Place, type Traced } from '../yaml/traced.ts';

/** A line of a kustomization that names a file or a directory. */
export interface Entry {
  text: string;
  target: string;
  at?: Place;
}

export interface Problem {
  kind: 'missing' | 'cycle' | 'unmatched' | 'operation' | 'noBase';
  /** The name or path at fault, as written. */
  subject: string;
  at: Place;
}

/** What one build reads with, and what it notices on the way. */
export class Build {
  readonly reader: Reader;
  readonly entries: Entry[] = [];
  readonly problems: Problem[] = [];
  /** Kustomization files, by path. */
  readonly kustomizations = new Map<string, Traced>();
  /** Entries whose objects we can't see: remote bases, Helm charts and plugins. */
  readonly opaque: Traced[] = [];
  /** The values given to Helm charts, in rising precedence. */
  readonly values: Traced[] = [];
  /** The `kind` lines of a chart's templates. */
  readonly templates: { kind: string; at: Place }[] = [];
  /** Syntax errors in kustomizations and patches. What they hide may have changed any field. */
  readonly syntaxErrors: Place[] = [];
  directoriesVisited = 0;

  constructor(reader: Reader) {
    this.reader = reader;
  }

  report(kind: Problem['kind'], node: Traced | undefined) {
    if (node?.at) this.problems.push({ kind, subject: textOf(node) ?? '', at: node.at });
  }

  contentOf(document: YamlDocument): Traced {
    const { root, error } = document.parsed();
    if (error) this.syntaxErrors.push(error.at);
    return root;
  }

  /** Finds what an entry names, and records the entry for the build errors that may quote it. */
  async follow(directory: string, entry: Traced | undefined, text = textOf(entry) ?? '') {
    const path = resolve(directory, text);
    this.entries.push({ text, target: path, at: entry?.at });
    const kind = await this.reader.kindOf(path);
    if (kind === 'missing') this.report('missing', entry);
    return { path, kind };
  }

  async readEntry(directory: string, entry: Traced | undefined, text?: string) {
    const { path, kind } = await this.follow(directory, entry, text);
    const file: SourceFile = kind === 'file' ? await this.reader.read(path) : { text: '', documents: [] };
    return { ...file, path };
  }
}
