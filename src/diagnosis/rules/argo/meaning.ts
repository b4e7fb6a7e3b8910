import { type Application, applicationOrigins } from '../../../model/argo/application.ts';
import type { Model } from '../../../model/model.ts';
import { APPLY_PATTERNS } from '../../messages/apply.ts';
import { ARGO_PATTERNS } from '../../messages/argo.ts';
import { BUILD_PATTERNS } from '../../messages/build.ts';
import { fetchPatterns } from '../../messages/fetch.ts';
import { interpret, type Meaning, MISSING_DATA, specField } from '../../messages/pattern.ts';
import { atDestination } from '../members.ts';

export function meaningFor(model: Model, application: Application, message = ''): Meaning | undefined {
  const index = Number(/for source (\d+) of/.exec(message)?.[1] ?? 1) - 1;
  const sourcePath = application.spec.sources?.length ? ['sources', String(index)] : ['source'];
  const fetching = fetchPatterns({
    url: applicationOrigins(application)[index]?.url ?? '',
    client: {
      name: "Argo CD's repo server",
      trust: 'add it to ConfigMap argocd-tls-certs-cm',
      credentials: "the repository's Secret in Argo CD",
    },
    fields: {
      url: specField(...sourcePath, 'repoURL'),
      revision: specField(...sourcePath, 'targetRevision'),
      chart: specField(...sourcePath, 'targetRevision'),
    },
  });
  const isAboutSource = /target state|generate manifest|repositor|git client/i.test(message);
  const meaning =
    interpret([...ARGO_PATTERNS, ...BUILD_PATTERNS], message, application) ??
    atDestination(model, application, interpret(APPLY_PATTERNS, message, application)) ??
    interpret(isAboutSource ? fetching : MISSING_DATA, message, application);
  // The shared patterns name the fields of Flux's kinds.
  const last = meaning?.field?.type === 'object' ? meaning.field.path.at(-1) : undefined;
  if (!meaning || (last !== 'path' && last !== 'values')) return meaning;
  return { ...meaning, field: specField(...sourcePath, last === 'path' ? 'path' : 'helm') };
}
