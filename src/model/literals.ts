// The values that people write into manifests by hand, any of which may be a credential.
import { credentialsIn } from './redaction/patterns.ts';
import { isOrdinary, looksRandom, soundsSecret } from './redaction/words.ts';
import type { RawObject } from './resource.ts';

/** Shorter values recur by chance, and are no credentials. */
export const MIN_LITERAL_LENGTH = 4;

/** Everything beneath these is a value. */
const VALUE_TREES = new Set([
  ...['values', 'valuesObject', 'substitute', 'inputs', 'defaultValues', 'commonAnnotations'],
  ...['volumeAttributes', 'options', 'elements', 'input'],
]);
/** Lists of `{ name, value }`. */
const VALUE_LISTS = new Set(['env', 'parameters', 'httpHeaders', 'extVars', 'tlas', 'info', 'args']);
const ENTRY_VALUES = ['value', 'string', 'array', 'map'];
/** Manifests, or parts of them, in a string. */
const DOCUMENTS = new Set(['patch', 'resourcesTemplate', 'manifests', 'templatePatch', 'elementsYaml']);

/** Helm values that end up as the names of objects and images. */
const NAMING_VALUE =
  /^(name|tag|existing\w+)$|(Name|Override|[cC]lass|[nN]amespace|[iI]mage|[rR]epository|[rR]egistry)$/;
const NAME = /^[a-z\d][a-z\d./:-]*$/;

export interface Literal {
  holder: Record<string, unknown>;
  field: string;
  /** Of the variable, flag or Helm value. */
  name: string;
  type: 'value' | 'argument' | 'document';
}

type Visit = (literal: Literal) => void;

const isTree = (value: unknown): value is Record<string, unknown> => typeof value === 'object' && value !== null;

/** Whoever knows the address of a Flux Provider can post to it. */
const isWebhook = (field: string, value: string): boolean => field === 'address' && value.includes('://');

/** Calls back for each env value, argument, Helm value, patch and field that sounds secret, at any depth. */
export function visitLiterals(holder: unknown, visit: Visit): void {
  if (!isTree(holder)) return;
  for (const field in holder) {
    const value = holder[field];
    // The `values` of a selector's expression are labels.
    if (VALUE_TREES.has(field) && !('operator' in holder)) visitValues(holder, field, field, visit);
    else if (DOCUMENTS.has(field)) visitValues(holder, field, field, (found) => visit({ ...found, type: 'document' }));
    else if (Array.isArray(value) && (VALUE_LISTS.has(field) || field === 'command')) visitList(field, value, visit);
    else if (isTree(value)) visitLiterals(value, visit);
    else if (typeof value === 'string' && (soundsSecret(field) || isWebhook(field, value)))
      visit({ holder, field, name: field, type: 'value' });
  }
}

function visitList(listName: string, list: unknown[], visit: Visit): void {
  list.forEach((entry, index) => {
    if (isTree(entry)) {
      for (const field of ENTRY_VALUES) visitValues(entry, field, String(entry.name), visit);
      return;
    }
    // The program that a container runs is what "no such file" is said of.
    if (typeof entry !== 'string' || (listName === 'command' && index === 0 && /^[\w./-]+$/.test(entry))) return;
    const name = /^--?([\w.-]+)$/.exec(String(list[index - 1]))?.[1] ?? '';
    visit({ holder: list as unknown as Literal['holder'], field: String(index), name, type: 'argument' });
  });
}

function visitValues(holder: Literal['holder'], field: string, name: string, visit: Visit): void {
  const value = holder[field];
  if (typeof value === 'string' || typeof value === 'number') visit({ holder, field, name, type: 'value' });
  if (!isTree(value)) return;
  for (const inner in value) {
    const label = inner === 'value' && typeof value.name === 'string' ? value.name : inner;
    visitValues(value, inner, Array.isArray(value) ? name : label, visit);
  }
}

/** What in an object's spec and annotations could be a credential, and so is struck wherever it recurs. */
export function literalsOf(raw: RawObject): string[] | undefined {
  const found = new Set<string>();
  const add = (value: string, name: string) => {
    if (value.length >= MIN_LITERAL_LENGTH && !isOrdinary(value, name)) found.add(value);
  };
  visitLiterals([raw.spec, raw.metadata.annotations], ({ holder, field, name, type }) => {
    const text = String(holder[field]).trim();
    if (text.length < MIN_LITERAL_LENGTH) return;
    if (/[:=\s]/.test(text)) for (const credential of credentialsIn(text)) add(credential, 'secret');
    if (type === 'argument') addArgument(text, name, add);
    else if (type === 'document' || name === 'values' || text.includes('\n')) addDocument(text, type === 'value', add);
    else addValue(text, name, add);
  });
  return found.size > 0 ? [...found] : undefined;
}

type Add = (value: string, name: string) => void;

function addValue(text: string, name: string, add: Add): void {
  if (!(NAMING_VALUE.test(name) && NAME.test(text))) add(text, name);
}

function addArgument(text: string, flag: string, add: Add): void {
  const [, name, value] = /^-{0,2}([\w.-]+)=(.+)$/.exec(text) ?? [];
  if (!/\s/.test(text) || soundsSecret(flag)) {
    if (name && value && !soundsSecret(flag)) add(value, name);
    else if (!/^--[\w.-]+$/.test(text)) add(text, flag);
  } else {
    // Probes and hooks quote a script whole. It also prints its own words, and those are the evidence.
    add(text, '');
    for (const word of text.split(/[\s"';=]+/)) if (looksRandom(word)) add(word, '');
  }
}

/** YAML, JSON or a properties file, line by line. Of a manifest, only the `value` fields count. */
function addDocument(text: string, isAllValues: boolean, add: Add): void {
  let lastName = '';
  for (const line of text.split('\n')) {
    const [, name = '', rest = ''] = /^[\s-]*(?:"?([\w./-]+)"?(?::(?:\s+|$)|\s*=\s*(?=[^=])))?(.*)/.exec(line) ?? [];
    const value = rest.trim().replace(/^(["'])(.*)\1,?(\s+#.*)?$|\s+#.*/, '$2');
    if (name === 'value') addValue(value, lastName, add);
    else if (isAllValues) addValue(value, name, add);
    // A JSON patch names its field by the end of a path.
    if (name === 'name' || name === 'path') lastName = value.slice(value.lastIndexOf('/') + 1);
  }
}
