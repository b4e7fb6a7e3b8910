import type { ClusterStatus } from './cluster.ts';
import type { Watch } from './feed.ts';

/** One stale watch makes the whole context stale. A kind that the server has never managed to list is only unreadable. */
export function statusOf(watches: Watch[]): ClusterStatus {
  const troubled = watches
    .filter((watch) => watch.trouble)
    .sort((a, b) => (a.trouble?.sinceMs ?? 0) - (b.trouble?.sinceMs ?? 0));
  if (watches.some((watch) => watch.coverage === 'loaded')) {
    const stale = troubled.find((watch) => watch.coverage !== 'unknown')?.trouble;
    return stale ? { state: 'stale', error: stale.error.message, staleSinceMs: stale.sinceMs } : { state: 'live' };
  }
  const failure = troubled[0]?.trouble;
  if (failure) return { state: 'failed', error: failure.error.message };
  return { state: watches.some((watch) => watch.coverage === 'loading') ? 'connecting' : 'live' };
}
