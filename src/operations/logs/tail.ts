import type { LiveCluster } from '../../cluster/live-cluster.ts';
import { lastEndedRunOf, readRun, runsOf } from '../../cluster/log-runs.ts';
import { messageOf } from '../../kube/errors.ts';
import { readLog } from '../../kube/streams/log.ts';
import type { Pod } from '../../model/kinds.ts';
import { defaultContainerOf } from '../../model/pod-status.ts';
import { describe } from '../../model/resource.ts';
import { assertHasContainer, isCrashing, suspectContainerOf, whyNotStarted } from './containers.ts';
import { plainText } from './escapes.ts';

const MAX_BYTES = 2 ** 20;
/** The kubelet of a dead node never answers. */
const DEADLINE_MS = 15_000;

/** The end of one container's log as plain text: by default the failing container, and of that the crashed run. */
export async function readLogTail(
  cluster: LiveCluster,
  pod: Pod,
  named: string | undefined,
  { lines, signal }: { lines: number; signal?: AbortSignal },
): Promise<{ container: string; text: string }> {
  const subject = `${describe(pod)} in ${pod.context}`;
  const container = named ?? suspectContainerOf(pod, Date.now()) ?? defaultContainerOf(pod) ?? '';
  assertHasContainer(subject, [pod], container);
  const run = isCrashing(pod, container, Date.now()) ? lastEndedRunOf(pod, container) : runsOf(pod, container).at(-1);
  if (!run)
    throw new Error(`Container ${container} of ${subject} has no log. It has ${whyNotStarted(pod, container)}.`);

  const deadline = AbortSignal.timeout(DEADLINE_MS);
  const stop = AbortSignal.any([cluster.signal, deadline, ...(signal ? [signal] : [])]);
  const source = { namespace: pod.namespace, pod: pod.name, container };
  const read = (previous: boolean) =>
    readLog(cluster.client, source, { previous, tailLines: lines, limitBytes: MAX_BYTES }, stop);
  const text = await readRun(run, read).catch((error: unknown) => {
    signal?.throwIfAborted();
    const why = deadline.aborted ? `node ${pod.spec.nodeName} does not answer` : messageOf(error);
    throw new Error(`Can't read the log of container ${container} of ${subject}: ${why}`, { cause: error });
  });
  const cut = Buffer.byteLength(text) >= MAX_BYTES ? '\n[Cut at 1 MiB: ask for fewer lines to see the end.]' : '';
  return { container, text: text.trimEnd().split('\n').map(plainText).join('\n') + cut };
}
