import { parse, type Parsed } from './parse.ts';
import { get, itemsOf, mapChildren, textOf, type Place, type Traced } from './traced.ts';

export interface ObjectId {
  group: string;
  kind: string;
  namespace?: string;
  name: string;
}

/** An object as one file declares it. */
export interface Manifest {
  id: ObjectId;
  version: string;
  /** The line of `metadata.name`. */
  at: Place;
  /** The first line that is neither blank nor a comment. */
  firstLine: number;
  tree: () => Traced;
}

export interface YamlDocument {
  parsed: () => Parsed;
  manifests: Manifest[];
}

export function once<T>(compute: () => T): () => T {
  let result: { value: T } | undefined;
  return () => (result ??= { value: compute() }).value;
}

type Header = Partial<Record<'apiVersion' | 'kind' | 'name' | 'namespace', string>>;

function identify({ apiVersion = '', kind, name, namespace }: Header) {
  if (!kind || !name) return undefined;
  const slash = apiVersion.indexOf('/');
  const id: ObjectId = { group: apiVersion.slice(0, Math.max(slash, 0)), kind, namespace, name };
  return { id, version: apiVersion.slice(slash + 1) };
}

export function identityOf(tree: Traced) {
  const [name, namespace] = [textOf(tree, 'metadata', 'name'), textOf(tree, 'metadata', 'namespace')];
  return identify({ apiVersion: textOf(tree, 'apiVersion'), kind: textOf(tree, 'kind'), name, namespace });
}

function countLines(text: string, end = text.length) {
  let lines = 0;
  for (let at = text.indexOf('\n'); at >= 0 && at < end; at = text.indexOf('\n', at + 1)) lines++;
  return lines;
}

const SIMPLE_VALUE = String.raw` +["']?(\w(?:[\w./:-]*\w)?)["']?(?: +#.*| *)$`;
const API_VERSION = new RegExp(`^apiVersion:${SIMPLE_VALUE}`, 'm');
const KIND = new RegExp(`^kind:${SIMPLE_VALUE}`, 'm');
const METADATA = /^(metadata: *\r?\n)(( +)\w.*(?:\r?\n(?:[ #].*)?)*)/m;
const METADATA_ENTRY = new RegExp(`^( +)(?:(name|namespace):${SIMPLE_VALUE}|(?:name|namespace) *:|[^\\w\\s#-])`, 'gmd');

/**
 * Reads an object's identity without parsing it, which is some fifty times faster and spares most documents the
 * parser altogether. Gives up on anything but the usual block layout.
 */
function skim(text: string, path: string, line: number) {
  const metadata = METADATA.exec(text);
  const header: Header = { apiVersion: API_VERSION.exec(text)?.[1], kind: KIND.exec(text)?.[1] };
  if (!metadata?.[1] || !metadata[2] || !header.apiVersion || header.kind?.endsWith('List')) return undefined;
  let at: Place | undefined;
  for (const entry of metadata[2].matchAll(METADATA_ENTRY)) {
    const [, indent, key, value] = entry;
    if (indent !== metadata[3]) continue;
    if (!value || value === 'null') return undefined;
    header[key as 'name' | 'namespace'] = value;
    if (key !== 'name') continue;
    const start = (entry.indices?.[3]?.[0] ?? 0) - entry.index;
    const nameLine = line + countLines(text, metadata.index + metadata[1].length + entry.index);
    at = { path, line: nameLine, start, end: start + value.length };
  }
  const identity = identify(header);
  return identity && at && { ...identity, at };
}

function manifestsIn(root: Traced, firstLine: number): Manifest[] {
  if (textOf(root, 'kind')?.endsWith('List') && get(root, 'items')) {
    return itemsOf(get(root, 'items')).flatMap((item) => manifestsIn(item, item.at?.line ?? firstLine));
  }
  const [identity, at] = [identityOf(root), get(root, 'metadata', 'name')?.at];
  return identity && at ? [{ ...identity, at, firstLine, tree: () => root }] : [];
}

/** A file's documents, each parsed only when its content is needed. A broken one leaves the others readable. */
export function* documentsOf(file: string, path: string): Generator<YamlDocument> {
  let nextLine = 0;
  for (const text of file.replace(/\r(?!\n)/g, '\n').split(/^(?=---(?:\s|$))/m)) {
    const line = nextLine;
    nextLine += countLines(text);
    const contentAt = text.search(/^(?!---\s*(?:#|$)|%|\.\.\.)[ \t]*[^\s#]/m);
    if (contentAt < 0) continue;
    const firstLine = line + countLines(text, contentAt);
    const parsed = once(() => parse(text, path, line));
    const skimmed = skim(text, path, line);
    if (skimmed) yield { parsed, manifests: [{ ...skimmed, firstLine, tree: () => parsed().root }] };
    else yield { parsed, manifests: /\bmetadata["']?\s*:/.test(text) ? manifestsIn(parsed().root, firstLine) : [] };
  }
}

/** The documents held in a string, such as an inline patch, with their places in the outer file. */
export function embeddedIn(holder: Traced | undefined): Traced[] {
  const move = (inner?: Place) =>
    inner && (holder?.inside?.(inner) ?? (holder?.at && { ...holder.at, text: undefined }));
  const relocate = (node: Traced): Traced => {
    const { inside } = node;
    const moved = { ...mapChildren(node, relocate), at: move(node.at) };
    return inside ? { ...moved, inside: (inner) => move(inside(inner)) ?? inner } : moved;
  };
  return [...documentsOf(textOf(holder) ?? '', '')].map((document) => relocate(document.parsed().root));
}
