// Faults whose pods are gone: from memory, or from the events that outlive them.
import { type KubeEvent, podWarningsOf } from '../../model/events.ts';
import { DEPLOYMENT, type Pod, STATEFUL_SET } from '../../model/kinds.ts';
import type { Model } from '../../model/model.ts';
import { childrenOf } from '../../model/ownership.ts';
import { byName, type Ref, refOf } from '../../model/resource.ts';
import { replicaSetsOf } from '../../model/revisions.ts';
import type { Description, Fault } from '../fault.ts';
import type { Remains } from '../memory.ts';
import { interpret } from '../messages/pattern.ts';
import { pullPatterns } from '../messages/pull.ts';
import { VOLUME_PATTERNS } from '../messages/setup.ts';
import { quote, titled } from '../text.ts';
import { containerIn } from './pod/case.ts';

export function isGone(model: Model, pod: Pod): boolean {
  const current = model.get(pod);
  return current?.uid !== pod.uid || !!current.deletionTimestamp;
}

/** The fault of a pod that is gone, under the same id, in the place of the symptom that it left behind. */
export function keptFault(model: Model, holder: Ref, { id, severity, description }: Remains, symptom?: Fault): Fault {
  return {
    ...symptom,
    id,
    level: symptom?.level ?? severity,
    isSymptom: true,
    describe: () => ({
      ...withSymptom(description, symptom),
      ...(!model.placed(description.cause) && { cause: holder, field: undefined }),
    }),
  };
}

export function withSymptom(description: Description, symptom: Fault | undefined): Description {
  const { evidence = [], nextSteps = [], remedies } = symptom?.aside ?? {};
  return {
    ...description,
    evidence: [...description.evidence, ...evidence],
    nextSteps: [...description.nextSteps, ...nextSteps],
    remedies,
  };
}

const MAX_WORKLOADS = 20;

/** Most telling first. A back-off or a failed readiness probe follows from the others. */
const TELLING = [
  /^Failed to pull image/,
  /^Error: (?!ErrImage|ImagePull)/,
  /^MountVolume/,
  /^(Liveness|Startup) probe/,
  /^Back-off restarting/,
  /^0\/\d+ nodes/,
  /^Readiness probe/,
];

/** What the events still say of the pods of the revision that a deployer rolled back. */
export function describeRolledBack(model: Model, deployer: Ref): Description | undefined {
  const workloads = childrenOf(model, deployer).filter((member) => DEPLOYMENT.is(member) || STATEFUL_SET.is(member));
  for (const workload of workloads.sort(byName).slice(0, MAX_WORKLOADS)) {
    const [current, abandoned] = replicaSetsOf(model, workload);
    const maker = STATEFUL_SET.is(workload) ? workload : abandoned;
    const podOf = ({ about }: KubeEvent) => refOf({ ...about, context: workload.context });
    const warnings = ((maker && podWarningsOf(model, maker)) ?? []).filter(
      (event) => model.placed(podOf(event))?.uid !== (event.about.uid ?? ''),
    );
    const event = TELLING.map((pattern) => warnings.findLast(({ message }) => pattern.test(message))).find(Boolean);
    if (!event) continue;

    const pod = podOf(event);
    const image = /^Failed to pull image "([^"]+)"/.exec(event.message)?.[1];
    const container = /\{(.+)\}/.exec(event.about.fieldPath ?? '')?.[1];
    const meaning = interpret(image ? pullPatterns(image, { ...pod, spec: {} }) : VOLUME_PATTERNS, event.message, pod);
    const lastGoodImage = container && containerIn(current?.spec.template?.spec, container)?.image;
    return {
      title: meaning?.title ?? titled(`The new pods of ${workload.name} failed`, event.message),
      cause: workload,
      evidence: quote(pod, event.message, meaning?.clause),
      nextSteps: meaning?.nextSteps ?? ['Repair the new version. Its pods are gone, and their logs with them.'],
      field: image && container ? { type: 'image', container, image, lastGoodImage } : undefined,
    };
  }
  return undefined;
}
