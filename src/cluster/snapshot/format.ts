// A snapshot is a Kubernetes List with a header of ours. docs/sharing.md describes it, and later releases must open it.
import type { Coverage } from '../../model/model.ts';
import type { ServedKind } from '../cluster.ts';

export const FORMAT_VERSION = 1;
export const MAX_FILE_MIB = 500;
export const MAX_YAML_MIB = 64;

export interface KindRecord extends ServedKind {
  coverage: Exclude<Coverage, 'loading'>;
  /** The coverage holds only in these. */
  namespaces?: string[];
}

export interface Header {
  version: number;
  takenAt: string;
  context?: string;
  kinds: KindRecord[];
  /** In a file with only some objects of its kinds: the addresses of all that are known not to exist. */
  absent?: string[];
  unreadable?: string[];
  /** By address: status that had been seen earlier, and that the object no longer shows. */
  remembered?: Record<string, object>;
  /** By `logKey` */
  logs?: Record<string, string>;
}

export const logKey = (pod: { namespace?: string; name: string }, container: string): string =>
  `${pod.namespace}/${pod.name}/${container}`;

/** The header is on the first line and each object on one of its own, so that a large file can be read in slices. */
export const OPENING = '{"apiVersion":"v1","kind":"List","metadata":{},"syncsleuth":';
export const BEFORE_ITEMS = ',"items":[\n';
export const CLOSING = ']}\n';

/** `items` are JSON. */
export function* linesOf(header: Header, items: string[]): Generator<string> {
  yield OPENING + JSON.stringify(header) + BEFORE_ITEMS;
  for (const [index, item] of items.entries()) yield index + 1 < items.length ? `${item},\n` : `${item}\n`;
  yield CLOSING;
}

const isTexts = (value: unknown) => Array.isArray(value) && value.every((item) => typeof item === 'string');

export function checkHeader(value: unknown): Header {
  const header = { ...(value as Header) };
  if (header.version > FORMAT_VERSION)
    throw new Error(`it has format ${header.version}, from a newer SyncSleuth. Update the extension`);
  const isKindRecord = (record: KindRecord | null) =>
    isTexts([record?.group, record?.kind]) &&
    ['loaded', 'forbidden', 'not-installed', 'unknown'].includes(record?.coverage ?? '') &&
    isTexts(record?.namespaces ?? []);
  const checks = {
    version: header.version >= 1,
    takenAt: !Number.isNaN(Date.parse(header.takenAt)),
    kinds: Array.isArray(header.kinds) && header.kinds.every(isKindRecord),
    absent: isTexts(header.absent ?? []),
    unreadable: isTexts(header.unreadable ?? []),
    logs: isTexts(Object.values(header.logs ?? {})),
  };
  const [broken] = Object.entries(checks).find(([, isValid]) => !isValid) ?? [];
  if (broken) throw new Error(`its syncsleuth.${broken} is missing or not valid`);
  return header;
}
