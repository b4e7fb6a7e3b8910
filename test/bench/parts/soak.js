// Memory over many changes. Pods come, change and go under new names, as they do in rollouts.
import { setTimeout as sleep } from 'node:timers/promises';
import { diagnosedAt, memoryOf } from '../tools/host.js';
import { podOf } from '../world/manifests.js';
import { podStatus } from '../world/statuses.js';
import { inParallel, podPath } from '../world/world.js';

const CHANGES = 100_000;
/** Added, two statuses, marked for deletion, deleted. */
const CHANGES_PER_POD = 5;
/** Code is compiled and caches fill during these. */
const WARM_UP_SHARE = 0.1;
const FAIL_EVERY = 50;
const CATCH_UP_MS = 2000;

export async function measure({ cluster, editor, plan, create, setPod }) {
  const replicaSets = new Map((await cluster.list('ReplicaSet')).map((it) => [it.metadata.name, it]));
  async function live(number) {
    const model = plan.healthyPods[number % plan.healthyPods.length];
    const owner = `${model.application.name}-${model.application.revisions.at(-1)}`;
    const pod = { ...model, name: `${owner}-s${number}` };
    await create(podOf(pod, replicaSets.get(owner)), podStatus(pod));
    await setPod(pod, { turn: 1, fault: number % FAIL_EVERY === 0 ? 'crash' : undefined });
    await cluster.request('DELETE', podPath(pod), { gracePeriodSeconds: 0 });
  }
  async function memoryAfter(numbers) {
    await inParallel(numbers, live);
    await sleep(CATCH_UP_MS);
    await diagnosedAt(editor, plan.failing.length);
    return await memoryOf(editor);
  }

  const numbers = Array.from({ length: CHANGES / CHANGES_PER_POD }, (_, number) => number);
  const before = await memoryAfter(numbers.splice(0, numbers.length * WARM_UP_SHARE));
  const after = await memoryAfter(numbers);
  const span = `from change ${(CHANGES * WARM_UP_SHARE).toLocaleString('en')} to ${CHANGES.toLocaleString('en')}`;
  return [
    { name: `Growth of the heap ${span}`, unit: 'MB', ours: after.heap - before.heap, max: 2 },
    { name: `Growth of resident memory ${span}`, unit: 'MB', ours: after.rss - before.rss },
  ];
}
