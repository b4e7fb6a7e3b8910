// Errors of a Flux object's own work: fetching, building or applying.
import { sourcesOf } from '../../../model/flux/references.ts';
import type { FluxObject } from '../../../model/flux/types.ts';
import { isDeployer } from '../../../model/gitops.ts';
import type { Model } from '../../../model/model.ts';
import { type Condition, type Ref, refOf } from '../../../model/resource.ts';
import type { Fault } from '../../fault.ts';
import type { Remedy } from '../../finding.ts';
import { APPLY_PATTERNS } from '../../messages/apply.ts';
import { BUILD_PATTERNS } from '../../messages/build.ts';
import { fetchPatterns } from '../../messages/fetch.ts';
import { interpret, type Meaning, MISSING_DATA, type Pattern, specField } from '../../messages/pattern.ts';
import { named } from '../../text.ts';
import { controllerNameFor } from '../controller.ts';
import { atDestination } from '../members.ts';
import { faultFrom } from '../reported.ts';

const DEPLOYER_PATTERNS: Pattern[] = [
  ...BUILD_PATTERNS,
  [
    /Secret "sh\.helm\.release[^"]+" is invalid: data: Too long/,
    () => ({
      title: 'The release is too large for Helm to store',
      nextSteps: [
        'Helm keeps the whole chart in a Secret of at most 1 MiB. Leave files out with .helmignore, or split the chart.',
      ],
    }),
  ],
  ...APPLY_PATTERNS,
  ...MISSING_DATA,
  [
    /cross-namespace references (?:have been blocked|are not allowed)/,
    () => ({
      title: 'A reference to another namespace is not allowed',
      nextSteps: ['The controller runs with --no-cross-namespace-refs. Put the source in the same namespace.'],
      field: specField('sourceRef'),
    }),
  ],
  [
    /failed to download archive|failed to download artifact|Could not load chart: [^\n]{0,200}source-controller/,
    (_, { context }, message) => ({
      title: 'Artifacts cannot be downloaded from source-controller',
      nextSteps: [
        'Check that source-controller is ready, and that DNS and network policies let the other controllers reach it.',
      ],
      sharedId: `${context}|source-controller#download`,
      needs: {
        context,
        group: '',
        kind: 'Service',
        name: 'source-controller',
        namespace: /source-controller\.([\w-]+)/.exec(message)?.[1],
      },
    }),
  ],
  [
    /failed to get server groups|Kubernetes cluster unreachable/,
    (_, { context }) => ({
      title: 'The cluster that it deploys to is unreachable',
      nextSteps: ['Check that cluster, and the address and credentials in spec.kubeConfig.'],
      field: specField('kubeConfig'),
      sharedId: `${context}|#unreachable`,
    }),
  ],
  [
    /another operation \(install\/upgrade\/rollback\) is in progress/,
    () => ({
      title: 'Helm holds the release as pending from an interrupted run',
      nextSteps: [
        'Roll the release back with Helm, or delete the storage Secret of the pending revision, then reconcile.',
      ],
    }),
  ],
];

const HEADLINES: Record<string, string> = {
  BuildFailed: 'Build failed',
  ReconciliationFailed: 'Apply failed',
  PruneFailed: 'Pruning failed',
  InstallFailed: 'Helm install failed',
  UpgradeFailed: 'Helm upgrade failed',
  TestFailed: 'Helm test failed',
};

export const reconcileRemedy = (target: Ref): Remedy => ({
  title: `Reconcile ${target.name}`,
  command: 'reconcile',
  target: refOf(target),
});

export function meaningFor(model: Model, object: FluxObject, message: string | undefined): Meaning | undefined {
  // A FluxInstance is the one deployer that fetches for itself.
  const distribution = object.kind === 'FluxInstance' ? /oci:\/\/[^\s"']+/.exec(message ?? '')?.[0] : undefined;
  if (isDeployer(object) && !distribution)
    return atDestination(model, object, interpret(DEPLOYER_PATTERNS, message, object));
  // A HelmChart or an image automation reaches its server through a source.
  const [sourceRef] = object.spec.url ? [] : sourcesOf(object);
  const holder: FluxObject = (sourceRef && model.get(sourceRef)) ?? object;
  const { url, endpoint, image, secretRef } = holder.spec;
  const patterns = fetchPatterns({
    url: url ?? endpoint ?? image ?? distribution ?? '',
    client: {
      name: controllerNameFor(object),
      trust:
        holder.kind === 'GitRepository'
          ? 'add ca.crt to the Secret in spec.secretRef'
          : 'name a Secret with ca.crt in spec.certSecretRef',
      credentials: secretRef ? `Secret ${secretRef.name}` : `a Secret named by spec.secretRef of ${named(holder)}`,
    },
    fields:
      holder === object
        ? { url: specField('url'), credentials: secretRef && specField('secretRef'), revision: specField('ref') }
        : { chart: specField('version'), revision: specField('version') },
  });
  return interpret(patterns, message, object);
}

export function ownFault(model: Model, object: FluxObject, { reason, message }: Condition): Fault {
  const isAboutInputs = /compute inputs|input ?provider/i.test(message ?? '');
  const meaning = meaningFor(model, object, message);
  const fault = faultFrom(model, {
    id: `${object.key}#reconcile`,
    from: object,
    message: message || reason,
    meaning,
    headline:
      (isDeployer(object) && !isAboutInputs ? HEADLINES[reason ?? ''] : undefined) ??
      `${named(object)} fails${reason && message ? ` (${reason})` : ''}`,
    nextStep: `Correct what the message names. The log of ${controllerNameFor(object)} may say more.`,
    amend: ({ field, nextSteps }) => ({
      field: field ?? (reason === 'BuildFailed' && message ? { type: 'build', message } : undefined),
      nextSteps: object.status.artifact
        ? [
            ...nextSteps,
            'Until then, what reads this source keeps the last revision that was fetched, and can look ready.',
          ]
        : nextSteps,
      remedies: [reconcileRemedy(object)],
    }),
  });
  // A chart can't be found in the index of a repository that can't be fetched.
  const mayBeSourcesFault = !isDeployer(object) || isAboutInputs || (reason === 'ArtifactFailed' && !meaning);
  const sources = mayBeSourcesFault ? sourcesOf(object) : [];
  return sources.length === 0 ? fault : { ...fault, isSymptom: true, waitsOn: [...(fault.waitsOn ?? []), ...sources] };
}
