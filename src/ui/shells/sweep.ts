import { hash } from 'node:crypto';
import * as vscode from 'vscode';
import { LiveCluster } from '../../cluster/live-cluster.ts';
import { assertWritable } from '../../fleet/read-only.ts';
import { messageOf } from '../../kube/errors.ts';
import type { Ref } from '../../model/resource.ts';
import { type Sweep, sweepNamespace, sweepWhenOver } from '../../operations/shells/leftovers.ts';
import type { Services } from '../services.ts';
import { readOnlyGlobs } from '../settings.ts';

/** The same in all windows of one installation, and of no use outside SyncSleuth. */
export const ownerId = (): string => hash('sha256', `syncsleuth ${vscode.env.machineId}`).slice(0, 16);

export const sweepPod = (services: Services, pod: Ref): Promise<void> =>
  inBackground(services, pod.context, (sweep) => sweepWhenOver(sweep, pod));

export const sweepUnwatched = (services: Services, context: string, namespace: string): Promise<void> =>
  inBackground(services, context, (sweep) => sweepNamespace(sweep, namespace));

async function inBackground({ fleet, log }: Services, context: string, work: (sweep: Sweep) => Promise<void>) {
  const cluster = fleet.find(context);
  if (!(cluster instanceof LiveCluster)) return;
  const checkWritable = () => assertWritable(context, readOnlyGlobs());
  await work({ cluster, owner: ownerId(), checkWritable }).catch((error) => {
    if (!cluster.signal.aborted) log.warn(`A node shell's pod stays in ${context}: ${messageOf(error)}`);
  });
}
