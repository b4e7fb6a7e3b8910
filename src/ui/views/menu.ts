import { APPLICATION } from '../../model/argo/application.ts';
import { isStatic } from '../../model/flux/status.ts';
import { adapterFor } from '../../model/gitops.ts';
import { DAEMON_SET, DEPLOYMENT, NODE, POD, SERVICE, STATEFUL_SET } from '../../model/kinds.ts';
import { isWorkload } from '../../model/ownership.ts';
import { isKind, type Ref } from '../../model/resource.ts';
import type { Services } from '../services.ts';

/** The words that the `when` clauses in package.json match, to offer only what applies to an object. */
export function menuOf({ model, diagnosis, fleet }: Services, ref: Ref): string[] {
  const resource = model.get(ref);
  const adapter = resource && adapterFor(resource);
  const application = APPLICATION.is(resource) ? resource : undefined;
  const isFlux = !!adapter && ref.group.includes('fluxcd') && ref.kind !== 'ExternalArtifact' && !isStatic(resource);
  const isSuspended = resource && adapter?.isSuspended(resource);
  const words = {
    object: true,
    live: fleet.find(ref.context)?.status().state !== 'snapshot',
    failing: diagnosis.severityOf(ref),
    pod: isKind(ref, POD),
    node: isKind(ref, NODE),
    service: isKind(ref, SERVICE),
    workload: !isKind(ref, POD) && isWorkload(model, ref),
    restartable: [DEPLOYMENT, STATEFUL_SET, DAEMON_SET].some((kind) => isKind(ref, kind)),
    deployer: adapter?.role === 'deployer',
    remote: resource && adapter?.destination(resource),
    flux: isFlux,
    release: isFlux && ref.kind === 'HelmRelease',
    application,
    syncing: application?.status.operationState?.phase === 'Running',
    suspended: isSuspended,
    suspendable: (isFlux || application?.spec.syncPolicy?.automated) && !isSuspended,
  };
  return Object.entries(words).flatMap(([word, applies]) => (applies ? word : []));
}
