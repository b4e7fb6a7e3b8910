// npm run bench -- [SETTING...] [PART...] [AREA...] [--seed N] [--runs N] [--keep]. See docs/performance.md.
import fs from 'node:fs';
import os from 'node:os';
import { parseArgs } from 'node:util';
import { VSIX } from '../../scripts/paths.js';
import { startEditor, stopAll } from '../rig/index.js';
import { AREAS, measureArea } from './areas.js';
import * as changes from './parts/changes.js';
import * as cold from './parts/cold.js';
import * as commands from './parts/commands.js';
import * as extras from './parts/extras.js';
import * as idle from './parts/idle.js';
import * as outages from './parts/outages.js';
import * as soak from './parts/soak.js';
import { atDistance } from './tools/distance.js';
import { markdownTable } from './tools/figures.js';
import { EDITOR_SETTINGS, freshWindow } from './tools/host.js';
import { keptVariable, openWorld } from './world/world.js';

const PARTS = {
  cold: cold.measure,
  idle: idle.measure,
  commands: commands.measure,
  extras: extras.measure,
  changes: changes.measure,
  outages: outages.measure,
  soak: soak.measure,
};

/** `parts` are those that run when none is named. `limit` and `tiny` run only when they are named. */
const SETTINGS = {
  usual: { size: 'usual', parts: ['cold', 'idle', 'commands', 'extras', 'changes', 'outages', 'soak'] },
  far: { size: 'usual', parts: ['cold', 'commands'], roundTripMs: 80 },
  large: { size: 'large', parts: ['cold', 'idle', 'commands', 'extras', 'changes', 'outages'] },
  limit: { size: 'limit', parts: ['cold', 'commands', 'changes'] },
  tiny: { size: 'tiny', parts: ['cold', 'commands', 'changes', 'outages'] },
};

const { values: options, positionals: words } = parseArgs({
  allowPositionals: true,
  options: {
    seed: { type: 'string', default: '1' },
    runs: { type: 'string', default: '5' },
    keep: { type: 'boolean' },
  },
});
const [seed, runs] = [Number(options.seed), Number(options.runs)];
const results = new Map();
const worlds = new Map();

async function worldOf(size) {
  if (!worlds.has(size)) worlds.set(size, await openWorld(size, seed));
  return worlds.get(size);
}

/** Prints a part's table. One that fails does not cost the others their run. */
async function report(group, title, measure) {
  try {
    const rows = await measure();
    results.set(group, [...(results.get(group) ?? []), ...rows]);
    console.log(`\n## ${title} (load average ${os.loadavg()[0].toFixed(1)})\n\n${markdownTable(rows)}`);
  } catch (error) {
    console.error(`\n## ${title} failed\n`, error);
    process.exitCode = 1;
  }
}

async function runSetting(name, parts) {
  const { size, roundTripMs = 0 } = SETTINGS[name];
  const world = await worldOf(size);
  const relay = roundTripMs ? await atDistance(world.cluster, roundTripMs) : undefined;
  const { kubeconfig } = relay ?? world.cluster;
  const editor = await startEditor({ kubeconfig, settings: EDITOR_SETTINGS });
  const earlier = (setting, measure) => results.get(setting)?.find((row) => row.name === measure);
  const scene = { ...world, editor, kubeconfig, roundTripMs, runs, earlier };
  let isConnected = false;
  for (const part of parts) {
    await report(name, `${name}: ${part}`, async () => {
      if (part !== 'cold' && !isConnected) {
        await freshWindow(editor);
        await cold.clickCold(scene);
        isConnected = true;
      }
      return await PARTS[part](scene);
    });
  }
  await editor.close();
  relay?.close();
}

function choose() {
  const groups = [Object.keys(SETTINGS), Object.keys(PARTS), AREAS];
  const unknown = words.filter((word) => !groups.flat().includes(word));
  if (unknown.length > 0) throw new Error(`Unknown: ${unknown.join(', ')}. Choose among ${groups.flat().join(', ')}.`);
  if (!Number.isInteger(seed) || !Number.isInteger(runs) || runs < 1)
    throw new Error('--seed takes a whole number, and --runs one above 0.');
  const [settings, parts, areas] = groups.map((group) => group.filter((name) => words.includes(name)));
  if (settings.length === 0 && (parts.length > 0 || areas.length === 0)) settings.push('usual', 'far', 'large');
  return { settings, parts, areas: words.length === 0 ? AREAS : areas };
}

const { settings, parts, areas } = choose();
if (options.keep) {
  for (const name of settings) await worldOf(SETTINGS[name].size);
  for (const { plan, cluster } of worlds.values()) console.log(`export ${keptVariable(plan)}=${cluster.port}`);
  console.log('# Kept until Ctrl+C.');
} else {
  console.log(`${os.availableParallelism()} cores of ${os.cpus()[0].model}, Node ${process.version}, seed ${seed}`);
  try {
    for (const name of settings) await runSetting(name, parts.length > 0 ? parts : SETTINGS[name].parts);
    for (const { cluster } of worlds.values()) await cluster.stop();
    for (const name of areas) await report(name, name, () => measureArea(name, seed));
    const packageRow = () => [{ name: 'syncsleuth.vsix', unit: 'KB', ours: fs.statSync(VSIX).size / 1000, max: 1000 }];
    if (settings.length > 0) await report('package', 'package', packageRow);
  } finally {
    await stopAll();
  }
}
