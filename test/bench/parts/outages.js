// Many failures at once. The server takes seconds over the writes, so time counts from the last of them.
import { setTimeout as sleep } from 'node:timers/promises';
import { metered, stallRow } from '../tools/host.js';
import { failureCount, lookFor } from '../tools/screen.js';
import { until } from '../../rig/index.js';
import { PODS_ON_FULL_NODE } from '../world/plan.js';
import { inParallel } from '../world/world.js';

const FAILING_PODS = 2000;
/** Requests for evidence may trail the findings. */
const AFTERMATH_MS = 2000;

async function timeOutage({ editor, plan }, name, { pods, newFindings, begin, end }) {
  const { ms, requests, ...stall } = await metered(editor, async () => {
    const watch = await lookFor(editor.page, { count: failureCount(plan.failing.length + newFindings) });
    await begin();
    const writtenAt = Date.now();
    const shownAt = await watch.seenAt('count');
    const coveredAt = await until('findings that cover every pod', () => editor.evaluate(whenCovered, pods));
    await sleep(AFTERMATH_MS);
    return { ms: Math.max(shownAt, coveredAt) - writtenAt };
  });
  const recovery = await lookFor(editor.page, { count: failureCount(plan.failing.length) });
  await end();
  await recovery.seenAt('count');
  return [
    { name: `${name}: findings`, unit: 'ms', ours: ms, max: 1000 },
    stallRow(`${name}: longest stall`, stall),
    { name: `${name}: requests`, unit: '', ours: requests },
  ];
}

async function whenCovered({ commands }, names) {
  const { findings } = await commands.executeCommand('syncsleuth.findings');
  const covered = new Set(findings.flatMap(({ cause, affects }) => [cause, ...affects]).map(({ name }) => name));
  return names.every((name) => covered.has(name)) && Date.now();
}

export async function measure(scene) {
  const { plan, setPod, setNode } = scene;
  const namesOf = (pods) => pods.map(({ name }) => name);
  const [node] = plan.nodes;
  const stranded = plan.healthyPods.slice(-PODS_ON_FULL_NODE);
  const setLost = async (isLost) => {
    if (isLost) await setNode(node, { isLost });
    await inParallel(stranded, (pod) => setPod(pod, { isLost }));
    if (!isLost) await setNode(node);
  };
  const crashing = plan.applications.flatMap(({ fault, pods }) => (fault ? [] : pods)).slice(0, FAILING_PODS);
  const setFault = (fault) => inParallel(crashing, (pod) => setPod(pod, { fault }));
  return [
    ...(await timeOutage(scene, `A node with ${stranded.length} pods dies`, {
      pods: namesOf(stranded),
      newFindings: 1,
      begin: () => setLost(true),
      end: () => setLost(false),
    })),
    ...(await timeOutage(scene, `${crashing.length.toLocaleString('en')} pods crash`, {
      pods: namesOf(crashing),
      newFindings: new Set(crashing.map(({ application }) => application)).size,
      begin: () => setFault('crash'),
      end: () => setFault(undefined),
    })),
  ];
}
