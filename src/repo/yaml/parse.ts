import { isAlias, isMap, isScalar, isSeq, LineCounter, parseDocument, type ParsedNode, type Scalar } from 'yaml';
import { entriesOf, itemsOf, type Place, type Traced } from './traced.ts';

/** Aliases can make a small document stand for billions of values. */
const MAX_VALUES = 200_000;

export interface Parsed {
  /** As much as could be read, even of a broken document. */
  root: Traced;
  error?: { message: string; at: Place };
}

/** Parses one document that starts on `firstLine` of its file. */
export function parse(text: string, path: string, firstLine = 0): Parsed {
  const lineCounter = new LineCounter();
  const document = parseDocument(text, { lineCounter, prettyErrors: false, uniqueKeys: false });
  const anchors = new Map<string, { traced: Traced; size: number }>();
  let error: Parsed['error'];
  let size = 0;

  function placeOf([from, to]: readonly [number, number, ...number[]]): Place {
    const { line, col } = lineCounter.linePos(from);
    const length = text.slice(from, to).search(/[\r\n]|$/);
    return { path, line: firstLine + line - 1, start: col - 1, end: col - 1 + length };
  }

  function traceScalar(node: Scalar.Parsed): Traced {
    // A tag such as 1.10 or 0123 is meant as it is written.
    const isExact = typeof node.value !== 'number' || String(node.value) === node.source;
    const isPlain = typeof node.value !== 'object' || node.value === null;
    const value = isExact && isPlain ? (node.value as Traced['value']) : node.source;
    const at = placeOf(node.range);
    if (node.type !== 'BLOCK_LITERAL') {
      at.text = node.source;
      if (!node.source.includes('\n')) return { value, at };
      // Folding and escapes move everything about, so a value is found only if it is written just once.
      const written = text.slice(node.range[0], node.range[1]);
      const inside = ({ text: wanted = '' }: Place) => {
        const offset = written.indexOf(wanted);
        if (offset < 0 || offset !== written.lastIndexOf(wanted)) return { ...at, text: undefined };
        return placeOf([node.range[0] + offset, node.range[0] + offset + wanted.length]);
      };
      return { value, at, inside };
    }
    const indentOf = (block: string) => /^( *)\S/m.exec(block)?.[1]?.length ?? 0;
    const body = text.slice(text.indexOf('\n', node.range[0]) + 1, node.range[1]);
    const indent = indentOf(body) - indentOf(node.source);
    const inside = (inner: Place) => {
      return { ...inner, path, line: at.line + 1 + inner.line, start: inner.start + indent, end: inner.end + indent };
    };
    return { value, at, inside };
  }

  function traceEntries(pairs: { key: ParsedNode; value: ParsedNode | null }[]) {
    const entries = new Map<string, Traced>();
    const written = new Set<string>();
    for (const { key, value } of pairs) {
      const name = isScalar(key) ? key.source : '';
      const traced = trace(value, key);
      if (written.has(name)) error ??= { message: `The key "${name}" is repeated`, at: placeOf(key.range) };
      if (name !== '<<') {
        written.add(name);
        entries.set(name, traced);
        continue;
      }
      for (const merged of [traced, ...itemsOf(traced)]) {
        for (const [inherited, entry] of entriesOf(merged)) if (!entries.has(inherited)) entries.set(inherited, entry);
      }
    }
    return entries;
  }

  function trace(node: ParsedNode | null, key?: ParsedNode): Traced {
    const heading = key ?? node;
    const at = () => placeOf(heading?.range ?? [0, 0]);
    if (isAlias(node)) {
      const anchor = anchors.get(node.source);
      size += anchor?.size ?? 0;
      if (anchor && size <= MAX_VALUES) return anchor.traced;
      const message = anchor
        ? `Aliases expand to over ${MAX_VALUES} values`
        : `The anchor ${node.source} is not defined`;
      error ??= { message, at: placeOf(node.range) };
      return { value: null, at: at() };
    }
    const sizeBefore = size++;
    let traced: Traced;
    if (isMap(node)) traced = { value: traceEntries(node.items), at: at() };
    else if (isSeq(node)) traced = { value: node.items.map((item) => trace(item)), at: at() };
    else traced = node?.source ? traceScalar(node) : { value: node?.value === '' ? '' : null, at: at() };
    if (node?.anchor) anchors.set(node.anchor, { traced, size: size - sizeBefore });
    return traced;
  }

  const [first] = document.errors;
  if (first) error = { message: first.message, at: placeOf([first.pos[0], text.length]) };
  return { root: trace(document.contents), error };
}
