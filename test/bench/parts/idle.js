// The extension host while nothing changes in the cluster.
import { setTimeout as sleep } from 'node:timers/promises';
import { median, repeat } from '../tools/figures.js';
import { metered } from '../tools/host.js';

const SPAN_S = 20;
/** V8 compacts its heap once, at a time of its choosing. That shows as the busiest span. */
const SPANS = 5;

export async function measure({ editor }) {
  const spans = await repeat(SPANS, () => metered(editor, () => sleep(SPAN_S * 1000), { timesStalls: false }));
  const shares = spans.map(({ cpuMs }) => (100 * cpuMs) / (SPAN_S * 1000));
  const total = (key) => spans.reduce((sum, span) => sum + span[key], 0);
  return [
    { name: 'Idle: CPU of the whole extension host', unit: '%', ours: median(shares), max: 0.5 },
    { name: `Idle: the same in the busiest ${SPAN_S} s`, unit: '%', ours: Math.max(...shares) },
    { name: `Idle: requests in ${SPANS * SPAN_S} s`, unit: '', ours: total('requests'), max: 0 },
    { name: 'Idle: child processes started', unit: '', ours: total('children'), max: 0 },
  ];
}
