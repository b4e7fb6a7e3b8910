/** Every deadline and delay of a client. Tests pass shorter ones. */
export const DEFAULT_TIMING = {
  /** The wall clock, which unlike timers runs on while the computer sleeps. */
  now: () => Date.now(),
  /** For the proxy, TCP and TLS together. */
  connectMs: 15_000,
  /** For a watch or a WebSocket to open. */
  openMs: 30_000,
  /** For an answer, and between its parts. The server itself gives up at 60 s. */
  answerMs: 65_000,
  /** For one API group to describe itself, on servers without aggregated discovery. */
  groupMs: 10_000,
  /** The unit of the server's `Retry-After`. */
  retryAfterUnitMs: 1_000,
  heartbeatMs: 5_000,
  pingAfterMs: 20_000,
  deadAfterMs: 35_000,
  /** A heartbeat this late means that the computer slept. */
  sleepGapMs: 30_000,
  /** Two bookmarks missed. */
  watchSilenceMs: 135_000,
  /** A watch that ends sooner has failed, however politely. */
  shortWatchMs: 1_000,
  /** A watch that lasts this long resets the backoff. */
  steadyWatchMs: 30_000,
  /** A broken watch has this long to recover before its data counts as stale. */
  graceMs: 2_000,
  /** The same for a watch that ended routinely. */
  reopenMs: 10_000,
  firstBackoffMs: 500,
  maxBackoffMs: 30_000,
  rereadFilesMs: 60_000,
  /** A sign-in that takes longer was abandoned. */
  signInMs: 300_000,
};

export type Timing = typeof DEFAULT_TIMING;

export function backoffMs(failures: number, { firstBackoffMs, maxBackoffMs }: Timing): number {
  return Math.min(firstBackoffMs * 2 ** failures, maxBackoffMs) * (0.5 + Math.random() / 2);
}

/** Stops waiting for shared work, which goes on for the others. */
export function unlessAborted<T>(work: Promise<T>, signal: AbortSignal | undefined): Promise<T> {
  if (!signal) return work;
  return new Promise((resolve, reject) => {
    const abort = () => reject(signal.reason as Error);
    if (signal.aborted) abort();
    signal.addEventListener('abort', abort);
    void work.then(resolve, reject).finally(() => signal.removeEventListener('abort', abort));
  });
}
