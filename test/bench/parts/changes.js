// From sending a change to the API server until the window shows it.
import { setTimeout as sleep } from 'node:timers/promises';
import { quantile, repeat, timed } from '../tools/figures.js';
import { metered, stallRow } from '../tools/host.js';
import { failureCount, rowIn, timeUntil } from '../tools/screen.js';

const ISOLATED_CHANGES = 15;
const BUSY_CHANGES = 40;
const CHANGES_PER_SECOND = 200;
const COSTED_CHANGES = 1500;
/** Longer than the editor's pause between two refreshes of a view. */
const QUIET_MS = 600;

/** So that no two writes are the same, on a kept cluster too. */
let turn = Date.now() % 10_000;

/** Changes pods all over the cluster at a steady rate, for as long as `goesOn`. */
async function churn({ setPod }, pods, goesOn) {
  const start = performance.now();
  const writes = [];
  while (goesOn(writes.length)) {
    writes.push(setPod(pods[(++turn * 7919) % pods.length], { turn }));
    const earlyMs = start + (writes.length * 1000) / CHANGES_PER_SECOND - performance.now();
    await (earlyMs > 0 ? sleep(earlyMs) : writes.at(-CHANGES_PER_SECOND / 10));
  }
  await Promise.all(writes);
  return { perSecond: (writes.length * 1000) / (performance.now() - start) };
}

async function timeChange({ editor, setPod }, pod, options, sights) {
  let write;
  const times = await timeUntil(editor.page, sights, async () => {
    const sentAt = Date.now();
    write = await timed(() => setPod(pod, options));
    return sentAt;
  });
  return { ...times, write };
}

export async function measure(scene) {
  const { editor, plan, setPod, earlier, roundTripMs } = scene;
  const [top] = plan.applications;
  const [pod] = top.pods;
  const crash = async (sights) => {
    const row = rowIn('GitOps', `^${pod.name}.* ${7 + ++turn} restarts`);
    return await timeChange(scene, pod, { fault: 'crash', turn }, { row, ...sights });
  };
  const restarts = (count, pauseMs) => repeat(count, (run) => sleep(pauseMs(run)).then(() => crash()));

  const failures = await repeat(ISOLATED_CHANGES, async () => {
    await sleep(QUIET_MS);
    const sights = {
      row: rowIn('GitOps', `^${pod.name}ImagePullBackOff`),
      bar: failureCount(plan.failing.length + 1),
    };
    const times = await timeChange(scene, pod, { fault: 'image' }, sights);
    await timeChange(scene, pod, {}, { bar: failureCount(plan.failing.length) });
    return times;
  });

  await crash();
  const isolated = await restarts(ISOLATED_CHANGES, () => QUIET_MS);
  let busy;
  const others = plan.pods.filter(({ application }) => application !== top);
  // Uneven pauses, so that changes don't fall in step with the view's refreshes.
  const sampling = restarts(BUSY_CHANGES, (run) => (run * 37) % 250).then((times) => (busy = times));
  const load = await metered(editor, () => churn(scene, others, () => !busy));
  await sampling;
  await setPod(pod);

  const steady = () => churn(scene, plan.healthyPods, (count) => count < COSTED_CHANGES);
  const { cpuMs } = await metered(editor, steady, { timesStalls: false });

  const ms = (name, samples, sight, share, max) => {
    const [ours, peer] = [sight, 'write'].map((key) =>
      quantile(
        samples.map((sample) => sample[key]),
        share,
      ),
    );
    return { name, unit: 'ms', ours, peer, peerName: 'the write alone', max: max + roundTripMs / 2 };
  };
  const costName = "CPU for one pod's change";
  const usualCost = plan.size !== 'usual' && earlier('usual', costName)?.ours;
  const rate = `${Math.round(load.perSecond)} changes a second`;
  return [
    ms('A restart → its row', isolated, 'row', 0.5, 50),
    ms("A new failure → the way to its pod's row", failures, 'row', 0.5, 50),
    ms('A new failure → the status bar', failures, 'bar', 0.5, 50),
    ms(`A restart → its row, 95th percentile under ${rate}`, busy, 'row', 0.95, 300),
    stallRow(`Longest stall under ${rate}`, load),
    {
      name: costName,
      unit: 'ms',
      ours: cpuMs / COSTED_CHANGES,
      ...(usualCost && { peer: usualCost, peerName: 'usual size', maxRatio: 1.2 }),
    },
  ];
}
