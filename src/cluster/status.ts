import type { ClusterStatus } from './cluster.ts';
import type { Watch } from './feed.ts';

/** One stale watch makes the whole context stale. A kind that never loaded is only unreadable, if others did. */
export function statusOf(watches: Watch[]): ClusterStatus {
  const troubled = watches
    .filter((watch) => watch.trouble)
    .sort((a, b) => (a.trouble?.sinceMs ?? 0) - (b.trouble?.sinceMs ?? 0));
  const stale = troubled.find((watch) => watch.coverage === 'loaded')?.trouble;
  if (stale) return { state: 'stale', error: stale.error.message, staleSinceMs: stale.sinceMs };
  if (watches.some((watch) => watch.coverage === 'loaded')) return { state: 'live' };
  const failure = troubled[0]?.trouble;
  if (failure) return { state: 'failed', error: failure.error.message };
  return { state: watches.some((watch) => watch.coverage === 'loading') ? 'connecting' : 'live' };
}
