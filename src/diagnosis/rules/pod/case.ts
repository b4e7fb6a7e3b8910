import { eventsOf, type KubeEvent } from '../../../model/events.ts';
import { type Container, CRON_JOB, JOB, type Pod } from '../../../model/kinds.ts';
import type { Model } from '../../../model/model.ts';
import { ownersOf, workloadOf } from '../../../model/ownership.ts';
import { conditionOf, keyOf, type Ref } from '../../../model/resource.ts';
import { nodeLabelOf } from '../../text.ts';
import { adopterOf } from '../strays.ts';

/** A pod under examination. */
export class PodCase {
  /** What its faults are put down to: its workload if that exists, else the pod. */
  readonly workload: Ref;
  private readonly idStem: string;

  constructor(
    readonly model: Model,
    readonly pod: Pod,
  ) {
    const workload = adopterOf(model, pod) ?? workloadOf(model, pod) ?? pod;
    this.workload = model.placed(workload) ? workload : pod;
    // Each run of a CronJob is a new Job, with the same fault.
    const cronJob = JOB.is(pod.owner) && ownersOf(model, pod).find(CRON_JOB.is);
    this.idStem = keyOf(cronJob || workload);
  }

  /** The same for all pods of the workload. */
  id(fault: string): string {
    return `${this.idStem}#${fault}`;
  }

  /** Oldest first; undefined while they load. With `container`, those about other containers are left out. */
  events(container?: string): KubeEvent[] | undefined {
    const isRelevant = ({ about }: KubeEvent) =>
      !container || !about.fieldPath || about.fieldPath.endsWith(`{${container}}`);
    return eventsOf(this.model, this.pod)?.filter(isRelevant);
  }

  container(name: string): Container | undefined {
    return containerIn(this.pod.spec, name);
  }

  /** `Container app`, or `Init container setup`. */
  label(name: string): string {
    const inits = this.pod.spec.initContainers ?? this.pod.status.initContainerStatuses;
    return `${inits?.some((init) => init.name === name) ? 'Init container' : 'Container'} ${name}`;
  }

  /** `node worker-1` */
  get node(): string {
    return nodeLabelOf(this.pod);
  }

  get scheduledAt(): string | undefined {
    const { pod } = this;
    const time = conditionOf(pod, 'PodScheduled')?.lastTransitionTime ?? pod.status.startTime;
    if (time) return time;
    // A kubelet dates what it writes. Where the dates were left out, a warning is not waited out.
    const isUndatedTrouble = pod.status.containerStatuses && this.events()?.some(({ type }) => type === 'Warning');
    return isUndatedTrouble ? undefined : pod.creationTimestamp;
  }

  isOlderThan(time: string | undefined, ageMs: number): boolean {
    return this.model.isOlderThan(this.pod.context, time, ageMs);
  }
}

export const containerIn = <C extends { name: string }>(
  spec: { containers?: C[]; initContainers?: C[] } | undefined,
  name: string,
): C | undefined => [...(spec?.containers ?? []), ...(spec?.initContainers ?? [])].find((one) => one.name === name);
