import assert from 'node:assert/strict';
import { Diagnosis } from '../../../../src/diagnosis/diagnosis.ts';
import { diagnose } from '../../../../src/diagnosis/engine/engine.ts';
import { Model } from '../../../../src/model/model.ts';
import { drain } from '../../../../src/model/reactive.ts';
import { trim } from '../../../../src/model/trim.ts';
import { targetOf } from '../../../rig/fixtures/index.js';

export const NOW_MS = Date.parse('2026-03-01T03:00:00Z');
export const MINUTE = 60;

/** The time that many seconds before the world begins. */
export const ago = (seconds) => new Date(NOW_MS - seconds * 1000).toISOString().replace('.000', '');

export const uidOf = ({ kind, metadata }) => metadata.uid ?? `${kind}-${metadata.namespace}-${metadata.name}`;

const worlds = new Set();
// The scheduler is shared, so a world left running would go on working in the tests that follow.
export function closeWorlds() {
  for (const world of worlds) world.close();
}

/** A model and its diagnosis, with a clock that moves only when told to and a cluster that records what it is asked. */
export class World {
  nowMs = NOW_MS;
  alarms = new Set();
  /** By kind; any other kind is loaded. */
  coverage = new Map();
  /** By `pod/container`. */
  logs = new Map();
  asked = { kinds: new Set(), events: new Set(), logs: new Set() };

  constructor(objects = [], { memory } = {}) {
    this.model = new Model({
      now: () => this.nowMs,
      after: (delayMs, callback) => {
        const alarm = { atMs: this.nowMs + delayMs, callback };
        this.alarms.add(alarm);
        return () => this.alarms.delete(alarm);
      },
    });
    this.diagnosis = new Diagnosis();
    this.engine = diagnose(this.model, this.diagnosis, memory);
    worlds.add(this);
    this.connect('test');
    this.put(objects);
  }

  /** Also tells the model that `coverage` or `logs` have changed. */
  connect(context = 'test') {
    this.model.suppliers.set(context, {
      coverage: ({ kind }) => this.coverage.get(kind) ?? 'loaded',
      needKind: ({ kind }) => this.asked.kinds.add(kind),
      needEvents: (namespace) => (this.asked.events.add(namespace), () => {}),
      logTail: ({ name }, container) => (this.asked.logs.add(name), this.logs.get(`${name}/${container}`) ?? ''),
    });
    drain();
    return this;
  }

  /** Stores objects, or nested lists of them, without running the diagnosis. */
  store(objects, context = 'test') {
    for (const object of [objects].flat(Infinity)) {
      const metadata = { generation: 1, creationTimestamp: ago(60 * MINUTE), ...object.metadata, uid: uidOf(object) };
      metadata.ownerReferences &&= metadata.ownerReferences.map((owner) => ({
        ...owner,
        uid: owner.uid ?? uidOf({ kind: owner.kind, metadata: { namespace: metadata.namespace, name: owner.name } }),
      }));
      this.model.put(trim(structuredClone({ ...object, metadata }), context));
    }
  }

  put(objects, context) {
    this.store(objects, context);
    drain();
    return this;
  }

  remove(objects) {
    for (const object of [objects].flat(Infinity)) this.model.remove(this.ref(object));
    drain();
    return this;
  }

  wait(seconds) {
    this.nowMs += seconds * 1000;
    for (const alarm of [...this.alarms]) if (alarm.atMs <= this.nowMs && this.alarms.delete(alarm)) alarm.callback();
    drain();
    return this;
  }

  ref(object, context = 'test') {
    return { context, ...targetOf(object) };
  }

  severityOf(object, context) {
    return this.diagnosis.severityOf(this.ref(object, context));
  }

  get findings() {
    return this.diagnosis.ids().map((id) => this.diagnosis.get(id));
  }

  get titles() {
    return this.findings.map(({ title }) => title);
  }

  /** Asserts that there is exactly one finding, as `expected` says, and returns it. */
  only(expected = {}) {
    assert.equal(this.findings.length, 1, `findings: ${JSON.stringify(this.titles)}`);
    return check(this.findings[0], expected);
  }

  none() {
    assert.deepEqual(this.titles, []);
    return this;
  }

  close() {
    this.engine.dispose();
    worlds.delete(this);
  }
}

export const label = ({ kind, name }) => `${kind} ${name}`;

const fits = (actual, wanted, what) =>
  wanted instanceof RegExp ? assert.match(actual, wanted, `${what}: ${actual}`) : assert.equal(actual, wanted);

/** Objects are named as `Kind name`. `evidence` and `step` are patterns for some line of each. */
export function check(finding, { title, severity = 'error', cause, chain, affects, evidence, step, field, remedy }) {
  const quoted = finding.evidence.map(({ text }) => text).join('\n');
  assert.ok(quoted && finding.nextSteps.length > 0, `${finding.title} lacks evidence or a next step`);
  assert.doesNotMatch([finding.title, quoted, ...finding.nextSteps].join('\n'), /undefined|could not analyse/);
  assert.deepEqual(finding.chain.at(-1), finding.cause);
  assert.equal(finding.severity, severity);
  if (title) fits(finding.title, title, 'title');
  if (cause) fits(label(finding.cause), cause, 'cause');
  if (chain) assert.deepEqual(finding.chain.map(label), chain);
  if (affects) assert.deepEqual(finding.affects.map(label).sort(), affects.toSorted());
  for (const pattern of [evidence ?? []].flat()) fits(quoted, pattern, 'evidence');
  if (step) fits(finding.nextSteps.join('\n'), step, 'next steps');
  if (field) assert.deepEqual(finding.field, field);
  if (remedy) assert.deepEqual({ command: finding.remedies[0]?.command, ...finding.remedies[0]?.options }, remedy);
  return finding;
}
