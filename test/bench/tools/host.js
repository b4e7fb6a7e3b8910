// Measures the extension host from the inside, with Node's own instruments.
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { startEditor, until } from '../../rig/index.js';

/** A remote editor's host scans every process for open ports, again and again. A desktop's does not. */
export const EDITOR_SETTINGS = { 'remote.autoForwardPorts': false, 'remote.autoForwardPortsSource': 'output' };

/** The editor goes on starting its own extensions for a while after the window shows. */
const START_UP_MS = 2500;

/** A new window on a new folder: a new extension host, in which SyncSleuth is active and remembers no context. */
export async function freshWindow(editor) {
  const pid = () => editor.evaluate(() => process.pid);
  const before = await pid();
  const url = new URL(editor.page.url());
  url.searchParams.set('folder', fs.mkdtempSync(path.join(editor.home, 'window-')));
  await editor.page.goto(url.href);
  await until('a new extension host', async () => (await pid()) !== before);
  const isActive = ({ extensions }) => extensions.all.some((it) => it.packageJSON.name === 'syncsleuth' && it.isActive);
  await until('activation', () => editor.evaluate(isActive));
  await sleep(START_UP_MS);
}

/** The memory of an extension host without SyncSleuth. */
export async function bareMemory() {
  const editor = await startEditor({ vsix: [], settings: EDITOR_SETTINGS });
  await sleep(START_UP_MS);
  return await memoryOf(editor).finally(editor.close);
}

/** In MB, after a full garbage collection. `heap` includes buffers. */
export const memoryOf = (editor) =>
  editor.evaluate(async () => {
    const session = new (require('node:inspector/promises').Session)();
    session.connect();
    await session.post('HeapProfiler.collectGarbage');
    session.disconnect();
    const { rss, heapUsed, external } = process.memoryUsage();
    return { rss: rss / 2 ** 20, heap: (heapUsed + external) / 2 ** 20 };
  });

function startMeters(_, timesStalls) {
  const channels = require('node:diagnostics_channel');
  const counts = { 'http2.client.stream.created': 0, child_process: 0 };
  const count = (_, channel) => counts[channel]++;
  for (const channel in counts) channels.subscribe(channel, count);
  const delays = require('node:perf_hooks').monitorEventLoopDelay({ resolution: 1 });
  if (timesStalls) delays.enable();
  let [ranMs, longestRunMs] = [undefined, 0];
  const noteRun = () => {
    const { user, system } = process.threadCpuUsage();
    longestRunMs = Math.max(longestRunMs, (user + system) / 1000 - (ranMs ?? Infinity));
    ranMs = (user + system) / 1000;
  };
  const ticks = timesStalls ? setInterval(noteRun, 1) : undefined;
  const cpuBefore = process.cpuUsage();
  globalThis.stopMeters = () => {
    const { user, system } = process.cpuUsage(cpuBefore);
    delays.disable();
    clearInterval(ticks);
    for (const channel in counts) channels.unsubscribe(channel, count);
    const [requests, children] = Object.values(counts);
    return { cpuMs: (user + system) / 1000, stallMs: delays.max / 1e6, longestRunMs, requests, children };
  };
}

/** Adds the host's figures from `stopMeters` to what `work` returns. Timing stalls itself takes CPU. */
export async function metered(editor, work, { timesStalls = true } = {}) {
  await editor.evaluate(startMeters, timesStalls);
  const result = await work();
  return { ...result, ...(await editor.evaluate(() => globalThis.stopMeters())) };
}

/** A stall includes the wait for a core, which the comparison leaves out. */
export const stallRow = (name, { stallMs, longestRunMs }) => ({
  name,
  unit: 'ms',
  ours: stallMs,
  max: 50,
  peer: longestRunMs,
  peerName: 'most CPU time in one turn',
});

/** Starts a command without waiting for its end. Returns the time. */
export const startCommand = (editor, id, ...args) =>
  editor.evaluate(
    ({ commands }, ...call) => {
      const now = Date.now();
      void commands.executeCommand(...call);
      return now;
    },
    `syncsleuth.${id}`,
    ...args,
  );

/** Waits for the whole diagnosis, evidence included. Returns when that was. */
export async function diagnosedAt(editor, expectedCount) {
  const { count, at } = await editor.evaluate(async ({ commands }) => {
    const { findings } = await commands.executeCommand('syncsleuth.findings');
    return { count: findings.length, at: Date.now() };
  });
  if (count !== expectedCount) throw new Error(`The cluster has ${expectedCount} faults, but ${count} findings.`);
  return at;
}
