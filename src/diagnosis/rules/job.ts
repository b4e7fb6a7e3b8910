import { eventsOf } from '../../model/events.ts';
import { isDeployer } from '../../model/gitops.ts';
import { failureOf } from '../../model/health/workloads.ts';
import { CRON_JOB, type CronJob, JOB, type Job } from '../../model/kinds.ts';
import type { Model } from '../../model/model.ts';
import { ancestorsOf, ownedBy } from '../../model/ownership.ts';
import { isTrue, type Ref } from '../../model/resource.ts';
import { type Fault, RECENT_MS } from '../fault.ts';
import type { Memory } from '../memory.ts';
import { named, quote, titled } from '../text.ts';
import { isGone, keptFault } from './kept.ts';
import { creationFaults, refusalFault } from './workload.ts';

/** A one-off run that no deployer wants and that failed long ago is history more than it is a fault. */
export const isForgotten = (model: Model, run: Ref, endedAt: string | undefined): boolean =>
  !!endedAt &&
  !ancestorsOf(model, run).some((ref) => isDeployer(ref) || CRON_JOB.is(ref)) &&
  model.isOlderThan(run.context, endedAt, RECENT_MS.oneOffRun);

/** A Job is over when it has completed, or when a later run of its CronJob has. */
export function jobStanding(model: Model, job: Job): 'running' | 'failed' | 'over' {
  if (isTrue(job, 'Complete') || isTrue(job, 'SuccessCriteriaMet')) return 'over';
  if (!failureOf(job)) return 'running';
  const cronJob = CRON_JOB.is(job.owner) ? model.get(job.owner) : undefined;
  if (!CRON_JOB.is(cronJob)) return 'failed';
  const isLater = (time: string | undefined) => (time ?? '') > (job.creationTimestamp ?? '');
  const runs = ownedBy(model, cronJob).map((ref) => model.get(ref));
  const isOutdone = runs.some(
    (run) => run && isLater(run.creationTimestamp) && (isTrue(run, 'Complete') || failureOf(run)),
  );
  return isOutdone || isLater(cronJob.status.lastSuccessfulTime) ? 'over' : 'failed';
}

export function jobFaults(model: Model, job: Job, memory: Memory): Fault[] {
  const standing = jobStanding(model, job);
  if (standing !== 'failed') return standing === 'running' ? creationFaults(model, job) : [];
  const { reason, message, lastTransitionTime } = failureOf(job) ?? {};
  const evidence = quote(job, message ?? reason);
  const isLate = reason === 'DeadlineExceeded';
  const symptom: Fault = {
    id: `${job.owner?.key ?? job.key}#failed`,
    level: isForgotten(model, job, lastTransitionTime) ? 'warning' : 'error',
    isSymptom: true,
    aside: { evidence },
    describe: () => ({
      title: isLate ? `${named(job)} ran past its deadline` : `${named(job)} failed${reason ? ` (${reason})` : ''}`,
      cause: job,
      evidence,
      nextSteps: [
        isLate
          ? 'Find out what it was waiting for, or raise activeDeadlineSeconds.'
          : 'Its pods are gone, and their logs with them. Run it again with restartPolicy: Never, which keeps failed pods.',
      ],
      field: isLate ? { type: 'object', path: ['spec', 'activeDeadlineSeconds'] } : undefined,
    }),
  };
  const remains = memory.of(job);
  return [remains && isGone(model, remains.pod) ? keptFault(model, job, remains, symptom) : symptom];
}

export const hasLastRunFailed = ({ status }: CronJob): boolean =>
  !status.active?.length && (status.lastScheduleTime ?? '') > (status.lastSuccessfulTime ?? '');

export const hasNeverRun = ({ spec, status }: CronJob): boolean => !spec.suspend && !status.lastScheduleTime;

/** A Job that the API server refuses leaves only an event, and does not count as scheduled. */
export function firstRunFaults(model: Model, cronJob: CronJob): Fault[] {
  const refusal = eventsOf(model, cronJob)?.findLast(({ reason }) => reason === 'FailedCreate');
  return refusal ? [refusalFault(model, cronJob, 'Jobs', refusal.message, refusal.firstTime)] : [];
}

/** Speaks only when the Job itself is gone, as with failedJobsHistoryLimit: 0. */
export function cronJobFaults(model: Model, cronJob: CronJob): Fault[] {
  const { lastScheduleTime = '', lastSuccessfulTime } = cronJob.status;
  const runs = ownedBy(model, cronJob).map((ref) => model.placed(ref));
  if (cronJob.spec.suspend || runs.some((run) => (run?.creationTimestamp ?? '') >= lastScheduleTime)) return [];
  if (model.coverage({ ...cronJob, group: JOB.group, kind: JOB.kind }) === 'loading') return [];
  // A successful Job that is deleted at once is not always recorded, so only a failure that was seen counts.
  const event = eventsOf(model, cronJob)?.findLast(
    ({ reason, type }) => reason === 'SawCompletedJob' || type === 'Warning',
  );
  if (event && event.type !== 'Warning' && !/Failed/.test(event.message)) return [];
  return [
    {
      id: `${cronJob.key}#failed`,
      level: event ? 'warning' : 'early',
      isSymptom: true,
      describe: () => ({
        title: titled(
          `The last run of ${named(cronJob)} did not succeed`,
          event?.type === 'Warning' ? event.message : undefined,
        ),
        cause: cronJob,
        evidence: [
          ...quote(cronJob, event?.message),
          ...quote(
            cronJob,
            `lastScheduleTime: ${lastScheduleTime}, lastSuccessfulTime: ${lastSuccessfulTime ?? 'none'}`,
          ),
        ],
        nextSteps: ['Its Job is gone. Keep the next one with failedJobsHistoryLimit, or start a run by hand.'],
      }),
    },
  ];
}
