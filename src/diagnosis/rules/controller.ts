// A GitOps controller that is down leaves the conditions of its objects frozen, mostly at green.
import { type Adapter, ADAPTERS, adapterFor } from '../../model/gitops.ts';
import { healthOf } from '../../model/health/health.ts';
import { DEPLOYMENT, STATEFUL_SET } from '../../model/kinds.ts';
import type { Model } from '../../model/model.ts';
import { podsOf } from '../../model/ownership.ts';
import { isFinished } from '../../model/pod-status.ts';
import { conditionOf, type Kind, type Resource } from '../../model/resource.ts';
import { after, type Fault, GRACE_MS } from '../fault.ts';
import { quote } from '../text.ts';
import { podFaults } from './pod/pod.ts';

const SHARD_LABEL = 'sharding.fluxcd.io/key';

/** Each controller's name, and the kinds that it serves, matched against `Kind.group`. */
const CONTROLLERS: [name: string, kinds: RegExp][] = [
  ['kustomize-controller', /\.kustomize\./],
  ['helm-controller', /\.helm\./],
  ['source-controller', /^(?!ExternalArtifact).*\.source\.toolkit\./],
  ['source-watcher', /^ArtifactGenerator\./],
  ['notification-controller', /\.notification\./],
  ['image-reflector-controller', /^Image(Repository|Policy)\./],
  ['image-automation-controller', /^ImageUpdateAutomation\./],
  ['flux-operator', /\.fluxcd\.controlplane\./],
  ['application-controller', /^Application\./],
  ['repo-server', /^Application\./],
  ['applicationset-controller', /^ApplicationSet\./],
];

const serves = (kinds: RegExp, { kind, group }: Kind): boolean => kinds.test(`${kind}.${group}`);

export const controllerNameFor = (kind: Kind): string =>
  CONTROLLERS.find(([, kinds]) => serves(kinds, kind))?.[0] ?? 'its controller';

const CONTROLLER_NAME = new RegExp(`^(.+-)?(${CONTROLLERS.map(([name]) => name).join('|')})(?:-(.+))?$`);

/** The kinds that a workload reconciles, if it is a GitOps controller, and its shard. */
export function dutyOf(workload: Resource): { kinds: Adapter[]; shard?: string } | undefined {
  if (!DEPLOYMENT.is(workload) && !STATEFUL_SET.is(workload)) return undefined;
  const [, prefix = '', name, shard] = CONTROLLER_NAME.exec(workload.name) ?? [];
  const pattern = CONTROLLERS.find(([known]) => known === name)?.[1];
  if (!pattern) return undefined;
  const kinds = ADAPTERS.filter((adapter) => serves(pattern, adapter));
  // Other products have a repo-server or a source-controller too.
  const marks = `${prefix} ${workload.labels['app.kubernetes.io/part-of']} ${workload.spec.template?.spec?.containers[0]?.image}`;
  const isGenuine =
    kinds[0]?.group === 'argoproj.io' ? /argo|gitops/.test(marks) : (!prefix && !shard) || /flux/.test(marks);
  return isGenuine ? { kinds, shard } : undefined;
}

export function controllerFaults(model: Model, workload: Resource): Fault[] {
  const duty = dutyOf(workload);
  if (!duty || (!DEPLOYMENT.is(workload) && !STATEFUL_SET.is(workload))) return [];
  const pods = podsOf(model, workload).filter((pod) => !pod.deletionTimestamp && !isFinished(pod));
  const failing = pods.filter((pod) =>
    podFaults(model, pod).some(({ level, isHarmless }) => level !== 'early' && !isHarmless),
  );
  const isServing =
    pods.length > 0
      ? pods.some((pod) => healthOf(model, pod).state === 'healthy' && !failing.includes(pod))
      : workload.status.readyReplicas;
  if (isServing) return [];
  const isScaledDown = workload.spec.replicas === 0;
  const since =
    conditionOf(workload, 'Available')?.lastTransitionTime ??
    pods.map((pod) => pod.creationTimestamp).sort()[0] ??
    workload.creationTimestamp;
  if (!isScaledDown && failing.length === 0 && after(model, workload, since, GRACE_MS.settling) === 'early') return [];

  const victims = duty.kinds
    .flatMap((kind) => model.ofKind(workload.context, kind).flatMap((ref) => model.get(ref) ?? []))
    .filter((object) => object.labels[SHARD_LABEL] === duty.shard && !adapterFor(object)?.isSuspended(object));
  if (victims.length === 0) return [];
  const frozen = `Until ${workload.name} runs again nothing that it serves is reconciled, and their status is frozen, even where it reads as ready.`;
  return [
    {
      id: `${workload.key}#down`,
      level: 'error',
      isSymptom: true,
      victims,
      aside: { nextSteps: [frozen] },
      describe: () => ({
        title: `${workload.name} ${isScaledDown ? 'is scaled to zero' : 'has no ready pod'}`,
        cause: workload,
        evidence: quote(
          workload,
          `${workload.status.readyReplicas ?? 0} of ${workload.spec.replicas ?? 1} replicas are ready`,
        ),
        nextSteps: [isScaledDown ? 'Scale it up again.' : 'Open its events.', frozen],
      }),
    },
  ];
}
