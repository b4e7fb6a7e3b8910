// One run of `kubectl get -o json`, which is what large files are. Parsed whole, it takes six times its size in memory.

const OPENING = '{\n    "apiVersion": "v1",\n    "items": [\n';
const ITEM_END = '\n        },\n';
const ITEMS_END = '\n    ],\n';

/** The List, with items that are parsed as they are read. Either step throws a SyntaxError if the layout is another. */
export function kubectlList(bytes: Buffer): object {
  const itemsEnd = bytes.lastIndexOf(ITEMS_END);
  if (itemsEnd < 0 || bytes.toString('utf8', 0, OPENING.length) !== OPENING) throw new SyntaxError('Another layout.');
  const rest = JSON.parse(`{${bytes.toString('utf8', itemsEnd + ITEMS_END.length)}`) as object;
  return { apiVersion: 'v1', items: itemsIn(bytes.subarray(OPENING.length, itemsEnd)), ...rest };
}

function* itemsIn(bytes: Buffer): Generator<unknown> {
  let start = 0;
  for (let found; (found = bytes.indexOf(ITEM_END, start)) >= 0; start = found + ITEM_END.length)
    yield JSON.parse(bytes.toString('utf8', start, found + ITEM_END.indexOf(',')));
  yield JSON.parse(bytes.toString('utf8', start));
}
