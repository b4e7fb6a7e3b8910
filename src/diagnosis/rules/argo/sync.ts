import { type Application, failedResultsOf, isSyncing } from '../../../model/argo/application.ts';
import type { Model } from '../../../model/model.ts';
import { memberContextOf } from '../../../model/ownership.ts';
import { refOf } from '../../../model/resource.ts';
import type { Fault } from '../../fault.ts';
import type { Memory } from '../../memory.ts';
import { named, quote } from '../../text.ts';
import { isGone, keptFault } from '../kept.ts';
import { MAX_QUOTED_MEMBERS, remoteStep } from '../members.ts';
import { faultFrom } from '../reported.ts';
import { meaningFor } from './meaning.ts';
import { sync, terminateSync } from './remedies.ts';

export function syncFault(model: Model, application: Application, memory: Memory): Fault {
  const summary = application.status.operationState?.message;
  const results = failedResultsOf(application);
  const refused = results.find(({ status }) => status === 'SyncFailed');
  const message = refused?.message && !summary?.includes(refused.message) ? refused.message : summary;
  const remedies = [isSyncing(application) ? terminateSync(application) : sync(application)];
  const [failed] = results;
  const meaning = meaningFor(model, application, message);
  const evidence = [
    ...quote(application, summary),
    ...results
      .slice(0, MAX_QUOTED_MEMBERS)
      .flatMap((result) => quote(application, result.message && `${named(result)}: ${result.message}`)),
  ];
  const fault = faultFrom(model, {
    id: `${application.key}#SyncError`,
    from: application,
    message: !refused && failed?.message ? failed.message : message,
    meaning,
    headline: failed?.hookType
      ? `${failed.hookType} hook ${named(failed)} failed`
      : failed
        ? `Sync failed on ${named(failed)}`
        : 'Sync failed',
    nextStep: remoteStep(model, application) ?? 'Correct what the message names, then sync again.',
    amend: (description) => ({ remedies, evidence: meaning ? description.evidence : evidence }),
  });
  const isVague = !failed && /^$|completed unsuccessfully[^:]*$/.test(summary ?? '');
  if (meaning || refused || !(failed || isVague)) return fault;

  // Everything was applied, and a hook or an object of an earlier wave then failed.
  const context = memberContextOf(model, application);
  const waitsOn =
    context === undefined ? [] : results.map(({ group = '', ...rest }) => refOf({ ...rest, group, context }));
  for (const ref of waitsOn) model.needKind(ref);
  const symptom = { ...fault, isSymptom: true, waitsOn, waitsOnMembers: isVague, aside: { evidence, remedies } };
  const remains = memory.of(application);
  const isOfThisSync = remains && remains.endedAt >= (application.status.operationState?.startedAt ?? '');
  return isOfThisSync && isGone(model, remains.pod) ? keptFault(model, application, remains, symptom) : symptom;
}
