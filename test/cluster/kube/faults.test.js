import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import v8 from 'node:v8';
import vm from 'node:vm';
import fc from 'fast-check';
import { REQUEST_FAULTS, startFaultProxy, WATCH_FAULTS } from '../../rig/fault-proxy.js';
import { sharedCluster, until } from '../../rig/index.js';
import { mirror, PODS, useClients } from '../../unit/kube/support.js';

const SEED = 20;
const FAULT_COUNT = 100;
const OBJECT_COUNT = 12;
const CHURN_PAUSE_MS = 10;
const HEAP_SLACK_BYTES = 2 * 2 ** 20;
const CONFIG_MAPS = { ...PODS, kind: 'ConfigMap', plural: 'configmaps' };
const TIMING = { heartbeatMs: 20, pingAfterMs: 40, deadAfterMs: 240, watchSilenceMs: 400, openMs: 400, graceMs: 100 };

const timerCount = () => process.getActiveResourcesInfo().filter((type) => type === 'Timeout').length;
const versions = (objects) =>
  [...objects].map(({ metadata }) => `${metadata.name} ${metadata.uid} ${metadata.resourceVersion}`).sort();

function heapBytes() {
  v8.setFlagsFromString('--expose-gc');
  vm.runInNewContext('gc')();
  const { heapUsed, arrayBuffers } = process.memoryUsage();
  return heapUsed + arrayBuffers;
}

/** Creates, changes and deletes ConfigMaps, large enough for a leak to show. Returns the function that stops it. */
function churn(cluster, namespace) {
  const steps = fc.sample(fc.tuple(fc.nat(OBJECT_COUNT - 1), fc.nat(3)), { seed: SEED, numRuns: 1000, unbiased: true });
  let isStopped = false;
  const running = (async () => {
    for (let count = 0; !isStopped; count++) {
      const [index, action] = steps[count % steps.length];
      const object = configMap(`churn-${index}`, namespace, count);
      await (action === 0 ? cluster.delete(object) : cluster.apply(object));
      await sleep(CHURN_PAUSE_MS);
    }
  })();
  return () => ((isStopped = true), running);
}

const configMap = (name, namespace, count) => ({
  apiVersion: 'v1',
  kind: 'ConfigMap',
  metadata: { name, namespace },
  data: { count: String(count), padding: 'é'.repeat(5_000) },
});

describe('a watch behind a misbehaving proxy', () => {
  const { connect, closeLater } = useClients();

  for (const [protocol, faultCount] of [
    ['h2', FAULT_COUNT],
    ['http/1.1', FAULT_COUNT / 2],
  ]) {
    it(`equals a fresh list after ${faultCount} faults over ${protocol}, and leaks nothing`, async () => {
      const cluster = await sharedCluster();
      const namespace = await cluster.newNamespace('faults');
      await cluster.apply(...[1, 2, 3, 4, 5].map((index) => configMap(`fixed-${index}`, namespace, 0)));
      const proxy = closeLater(await startFaultProxy(cluster, { protocol, pageSize: 4 }));
      const { relay } = proxy;
      const timersBefore = timerCount();
      let sleptMs = 0;
      const client = await connect(proxy, { timing: { ...TIMING, now: () => Date.now() + sleptMs } });
      const state = mirror(client, { type: CONFIG_MAPS, namespace });

      const faults = {
        ...Object.fromEntries(Object.keys(WATCH_FAULTS).map((name) => [name, () => proxy.breakWatches(name)])),
        ...Object.fromEntries(Object.keys(REQUEST_FAULTS).map((name) => [name, () => proxy.breakRequest(name)])),
        reset: relay.reset,
        halfOpen: relay.silence,
        sleep: () => (sleptMs += 3_600_000),
        async outage() {
          relay.close();
          await until('the outage to show', () => state.trouble);
          await relay.reopen();
        },
      };
      const names = Object.keys(faults);
      const shuffled = fc.shuffledSubarray(names, { minLength: names.length });
      const plan = fc.sample(shuffled, { seed: SEED, numRuns: 10 }).flat().slice(0, faultCount);

      async function inflict(name) {
        const [before] = await until('an open watch', () => proxy.watches.size === 1 && [...proxy.watches]);
        await faults[name]();
        const isReplaced = () => [...proxy.watches].some((watch) => watch !== before);
        await until(`recovery from ${name}`, () => !proxy.isArmed() && isReplaced() && !state.trouble);
      }
      async function agree() {
        const fresh = versions(await cluster.list('ConfigMap', { namespace }));
        assert.deepEqual(versions(state.objects.values()), fresh);
        return !state.trouble;
      }

      // One of each comes first, so that compiled code doesn't count as a leak.
      let heapBefore;
      const stopChurn = churn(cluster, namespace);
      try {
        for (const [index, name] of plan.entries()) {
          if (index === names.length) heapBefore = heapBytes();
          await inflict(name);
        }
      } finally {
        await stopChurn();
      }
      await until('the watched state to equal a fresh list', agree);
      assert.ok(proxy.unpagedLists > 0, 'an expired continue token leads to a list in one piece');
      await until('the heap to be as it was', () => (assert.ok(heapBytes() - heapBefore < HEAP_SLACK_BYTES), true));
      await until('spare sockets to close', () => relay.sockets.size <= (protocol === 'h2' ? 1 : 3));

      client.close();
      await until('all sockets and timers to end', () => relay.sockets.size === 0 && timerCount() <= timersBefore);
      await cluster.delete({ kind: 'Namespace', name: namespace });
    });
  }
});
