import type { Readable } from 'node:stream';
import { text as readText } from 'node:stream/consumers';
import type { KubeClient } from '../api.ts';
import { ApiError } from '../errors.ts';

export interface LogSource {
  namespace?: string;
  pod: string;
  container: string;
}

export type LogQuery = {
  previous?: boolean;
  follow?: boolean;
  timestamps?: boolean;
  tailLines?: number;
  limitBytes?: number;
  sinceTime?: string;
};

/** The kubelet says this, with status 200, of a run whose container it has just removed. */
const REMOVED_RUN = /^unable to retrieve container logs for \S+\s*$/;

export function openLog(
  client: KubeClient,
  source: LogSource,
  query: LogQuery,
  signal: AbortSignal,
): Promise<Readable> {
  const path = `/api/v1/namespaces/${source.namespace}/pods/${source.pod}/log`;
  return client.stream({ path, query: { container: source.container, ...query }, signal });
}

/** Throws what the server should have answered, if `text` is only its excuse. */
export function assertIsLog(text: string): void {
  if (REMOVED_RUN.test(text)) throw new ApiError(400, { message: 'the kubelet no longer has the log of this run' });
}

/** The container has not started, or the kubelet has let go of the run. */
export const isNoSuchRun = (error: unknown): boolean => error instanceof ApiError && error.code === 400;

export async function readLog(
  client: KubeClient,
  source: LogSource,
  query: LogQuery & { limitBytes: number },
  signal: AbortSignal,
): Promise<string> {
  const text = await readText(await openLog(client, source, query, signal));
  assertIsLog(text);
  return text;
}
