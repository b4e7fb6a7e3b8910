// No server has vouched for a file's objects, and the model counts on these types.
import { adapterFor } from '../../model/gitops.ts';
import { BUILT_IN_KINDS, EVENT } from '../../model/kinds.ts';
import { isKind, type Resource } from '../../model/resource.ts';

const LISTS = `conditions containers initContainers ephemeralContainers containerStatuses initContainerStatuses ports taints
  ephemeralContainerStatuses volumes tolerations imagePullSecrets entries history sources dependsOn`;
const TEXTS = `name namespace kind type image message reason phase nodeName id url repoURL revision lastAppliedRevision
  lastAttemptedRevision helmChart server`;
const NUMBERS = 'count replicas readyReplicas updatedReplicas availableReplicas restartCount exitCode';

const TYPES = new Map([
  ...LISTS.split(/\s+/).map((field) => [field, 'a list of objects'] as const),
  ...TEXTS.split(/\s+/).map((field) => [field, 'text'] as const),
  ...NUMBERS.split(' ').map((field) => [field, 'a number'] as const),
]);
/** Their keys are the user's own. */
const MAPS = new Set(['labels', 'selector', 'nodeSelector', 'postBuild', 'kustomize', 'plugin']);

const isObject = (value: unknown): value is Record<string, unknown> => typeof value === 'object' && value !== null;

const CHECKS = {
  text: (value: unknown) => typeof value === 'string',
  'a number': (value: unknown) => typeof value === 'number',
  'a list of objects': (value: unknown) => Array.isArray(value) && value.every(isObject),
};

/** What is wrong with a trimmed object, such as `status.conditions is not a list of objects`. */
export function flawOf(resource: Resource): string | undefined {
  const { spec, status, namespace, finalizers = [] } = resource;
  if (!Array.isArray(finalizers ?? [])) return 'metadata.finalizers is not a list';
  if (typeof (namespace ?? '') !== 'string') return 'metadata.namespace is not text';
  const isKnown = BUILT_IN_KINDS.some((kind) => kind.is(resource)) || isKind(resource, EVENT) || adapterFor(resource);
  return isKnown ? flawIn({ spec, status }) : undefined;
}

function flawIn(holder: Record<string, unknown>): string | undefined {
  for (const field in holder) {
    const value = holder[field];
    const type = value == null ? undefined : TYPES.get(field);
    if (type && !CHECKS[type](value)) return `${field} is not ${type}`;
    const inner = isObject(value) && !MAPS.has(field) && flawIn(value);
    if (inner) return `${field}.${inner}`;
  }
  return undefined;
}
