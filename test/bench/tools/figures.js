// Rows of results, and the table that shows them.

export const quantile = (values, share) => values.toSorted((a, b) => a - b)[Math.floor(values.length * share)];

export const median = (values) => quantile(values, 0.5);

/** The results of `work`, called `count` times in turn. */
export async function repeat(count, work) {
  const results = [];
  for (let run = 0; run < count; run++) results.push(await work(run));
  return results;
}

export async function timed(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** From records of figures to the record of their medians. */
export const medians = (records) =>
  Object.fromEntries(Object.keys(records[0]).map((key) => [key, median(records.map((record) => record[key]))]));

/** `{ ours, peer }`, each the median of its samples. They take turns, so that a slow spell hits both. */
export const inTurns = async (runs, ours, peer) =>
  medians(await repeat(runs, async () => ({ ours: await ours(), peer: await peer() })));

const figure = (value) => value.toLocaleString('en', { maximumFractionDigits: Math.abs(value) < 10 ? 2 : 0 });

/** A row is `{ name, unit, ours, peer?, peerName? }`, with a target in `max`, `maxRatio` or `minRatio` if it has one. */
function cellsOf({ name, unit, ours, peer, peerName, max, maxRatio, minRatio }) {
  const ratio = ours / peer;
  const targets = [
    max !== undefined && { text: `≤ ${figure(max)} ${unit}`, isMet: ours <= max },
    peer && maxRatio && { text: `≤ ${maxRatio}×`, isMet: ratio <= maxRatio },
    peer && minRatio && { text: `≥ ${minRatio}×`, isMet: ratio >= minRatio },
  ].filter(Boolean);
  const verdict = targets.every(({ isMet }) => isMet) ? 'met' : '**missed**';
  return [
    name,
    `${figure(ours)} ${unit}`,
    ...(peer === undefined ? ['', ''] : [`${figure(peer)} ${unit}, ${peerName}`, `${ratio.toFixed(2)}×`]),
    ...(targets.length === 0 ? ['', ''] : [targets.map(({ text }) => text).join(', '), verdict]),
  ];
}

export function markdownTable(rows) {
  const lines = [['Measure', 'SyncSleuth', 'Compared with', 'Ratio', 'Target', 'Result'], ...rows.map(cellsOf)];
  const widths = lines[0].map((_, column) => Math.max(...lines.map((cells) => cells[column].length)));
  const rule = widths.map((width) => '-'.repeat(width));
  return lines
    .toSpliced(1, 0, rule)
    .map((cells) => `| ${cells.map((cell, column) => cell.padEnd(widths[column])).join(' | ')} |`)
    .join('\n');
}
