// Whole objects, for a snapshot. All are stripped first, so that a value from one is struck from the messages of another.
import { ROLLOUT } from '../argo/rollout.ts';
import { adapterFor } from '../gitops.ts';
import { BUILT_IN_KINDS, EVENT, POD } from '../kinds.ts';
import { visitLiterals } from '../literals.ts';
import { MASK } from '../mask.ts';
import { isKind, type RawObject, type Resource } from '../resource.ts';
import type { Redactor } from './redactor.ts';
import { soundsSecret } from './words.ts';

type Fields = Record<string, unknown>;

/** Other annotations can hold anything, a whole manifest included, so only their names stay. */
const READ_ANNOTATIONS =
  /^(deployment\.kubernetes\.io\/revision|deprecated\.daemonset\.template\.generation|kubectl\.kubernetes\.io\/(default-container|restartedAt)|kubernetes\.io\/config\.mirror|helm\.sh\/hook|meta\.helm\.sh\/release-name(space)?|argocd\.argoproj\.io\/(tracking-id|hook|sync-wave|refresh|skip-reconcile)|rollout\.argoproj\.io\/(revision|workload-generation)|[a-z.]*fluxcd\.(controlplane\.)?io\/(reconcile|requestedAt))$/;
/** What ties objects together, and times. To strike a coincidence there would break the diagnosis. */
const STRUCTURAL =
  /^(apiVersion|kind|group|name|namespace|uid|id|nodeName|type|status|phase|reason|effect|operator|protocol|generateName|resourceVersion)$|(Time|Timestamp|At|Policy)$/;

const isFields = (value: unknown): value is Fields => typeof value === 'object' && value !== null;

/** Masks an object's literal values, in place. `trimmed` is what `trim` made of it. */
export function strip(raw: RawObject, trimmed: Resource, { includeLogs }: { includeLogs: boolean }): RawObject {
  const { apiVersion, kind, metadata } = raw;
  const isKnown = adapterFor(trimmed) ?? [...BUILT_IN_KINDS, ROLLOUT, EVENT].some((known) => isKind(trimmed, known));
  // An operator's own fields can hold anything too.
  const object = isKnown
    ? raw
    : { apiVersion, kind, metadata, ...structuredClone({ spec: trimmed.spec, status: trimmed.status }) };
  delete metadata.managedFields;
  maskEmbedded(object);
  visitLiterals(object, ({ holder, field, name, type }) => {
    const text = String(holder[field]);
    const flag = type === 'argument' && !soundsSecret(name) && /^(--[a-z][a-z.-]*|-[a-z]$)(=|$)/.exec(text)?.[0];
    if (text && flag !== text) holder[field] = (flag || '') + MASK;
  });
  if (!includeLogs && isKind(trimmed, POD)) dropLogsInStatus(raw);
  return object;
}

/** Templates have annotations of their own, and a ResourceSet holds whole objects of any kind. */
function maskEmbedded(holder: Fields): void {
  for (const field in holder) {
    const value = holder[field];
    if (!isFields(value)) continue;
    if (field === 'annotations') {
      for (const name in value) if (!READ_ANNOTATIONS.test(name)) value[name] = MASK;
    } else if (value.apiVersion && value.kind && isFields(value.metadata) && value.kind !== 'PersistentVolumeClaim') {
      const { name, namespace } = value.metadata;
      holder[field] = { apiVersion: value.apiVersion, kind: value.kind, metadata: { name, namespace } };
    } else maskEmbedded(value);
  }
}

/** With this policy, the kubelet copies the end of the log into the pod's status. */
function dropLogsInStatus({ spec, status }: RawObject): void {
  const entriesOf = (holder: unknown) =>
    Object.values(holder ?? {}).flatMap((list) => (Array.isArray(list) ? (list as Fields[]) : []));
  const copying = entriesOf(spec).filter((container) => container.terminationMessagePolicy === 'FallbackToLogsOnError');
  for (const { name, state, lastState } of copying.length > 0 ? entriesOf(status) : []) {
    if (!copying.some((container) => container.name === name)) continue;
    for (const run of [state, lastState] as ({ terminated?: Fields } | undefined)[])
      // A container that could not start has the runtime's words there.
      if (run?.terminated && run.terminated.reason !== 'StartError') delete run.terminated.message;
  }
}

/** Redacts every text in a value, in place. */
export function redactTexts(holder: object, redactor: Pick<Redactor, 'redact'>): void {
  const fields = holder as Fields;
  for (const field in fields) {
    const value = fields[field];
    if (isFields(value)) redactTexts(value, redactor);
    else if (typeof value === 'string' && !STRUCTURAL.test(field)) fields[field] = redactor.redact(value);
  }
}
