import { Diagnosis } from '../../src/diagnosis/diagnosis.ts';
import { Fleet } from '../../src/fleet/fleet.ts';
import * as machinery from '../../src/fleet/machinery.ts';
import { Memory } from '../../src/fleet/memory.ts';
import { settled } from '../../src/fleet/report.ts';
import { Model } from '../../src/model/model.ts';

export function fakeStorage() {
  const values = new Map();
  return { get: (key, fallback) => values.get(key) ?? fallback, update: (key, value) => values.set(key, value) };
}

/** Everything below the editor, with nothing connected yet. */
export function startFleet(kubeconfig, { namespaces = [], memory = new Memory(fakeStorage(), fakeStorage()) } = {}) {
  const model = new Model();
  const diagnosis = new Diagnosis();
  const engine = machinery.diagnose(model, diagnosis);
  const retargeted = [];
  const fleet = new Fleet(model, {
    log: { debug() {}, info() {}, warn() {}, error() {} },
    proxy: () => ({}),
    onSignIn() {},
    onRetargeted: (context) => retargeted.push(context),
    settings: () => ({ kubeconfig, namespaces }),
    machinery: async () => machinery,
    memory,
  });
  const close = async () => {
    await fleet.closeAll();
    engine.dispose();
  };
  return { model, diagnosis, fleet, memory, retargeted, close };
}

/** The same, connected to one context and loaded. `cluster` is its LiveCluster. */
export async function connect(kubeconfig, { context, ...options } = {}) {
  const started = startFleet(kubeconfig, options);
  const cluster = await started.fleet.connect(context);
  await settled(started.fleet);
  return { ...started, cluster };
}
