import { shortRevision } from '../../model/format.ts';
import type { Origin } from '../../model/gitops.ts';
import { isWithin } from '../paths.ts';
import { hashIn, type Checkout, type Commit } from './checkout.ts';

/** Each file costs one run of Git. */
const MAX_FILES = 40;

export interface History {
  good: string;
  failing: string;
  /** Newest first, each with those of the object's files that it touches. */
  commits: (Commit & { files: string[] })[];
  note?: string;
}

export const among = (changed: string[], filesOrFolders: string[]) =>
  changed.filter((file) => filesOrFolders.some((path) => isWithin(file, path)));

/** A revision that applies can still break pods, and then the last good one is the one before. */
function revisionsOf(origin: Origin, isOwnFailure: boolean) {
  const [fetched, attempted, applied] = [origin.fetched, origin.attempted, origin.applied].map(hashIn);
  // A revision that is only waiting, as for a suspended deployer, has broken nothing yet.
  const isTried = isOwnFailure || attempted === fetched;
  return isTried && fetched && fetched !== applied ? [applied, fetched] : [hashIn(origin.previous), applied];
}

/**
 * The commits between the last good and the failing revision that touch these files. `isOwnFailure` says that the
 * deployer itself fails, as against something that it has applied.
 */
export async function historyOf(
  checkout: Checkout,
  origin: Origin,
  files: string[],
  isOwnFailure = false,
): Promise<History | undefined> {
  const [good, failing] = revisionsOf(origin, isOwnFailure);
  if (!good || !failing) return undefined;
  for (const hash of [good, failing]) {
    if (await checkout.commitOf(hash)) continue;
    return { good, failing, commits: [], note: `This clone lacks ${shortRevision(hash)}. Fetch to see what changed.` };
  }
  const changed = among(await checkout.changedFiles(good, failing), files);
  const logs = changed.slice(0, MAX_FILES).map(async (file) => {
    return (await checkout.log(good, failing, file)).map((commit) => ({ commit, file }));
  });
  const byHash = Map.groupBy((await Promise.all(logs)).flat(), ({ commit }) => commit.hash);
  const commits = [...byHash.values()]
    .flatMap((touches) =>
      touches.slice(0, 1).map(({ commit }) => ({ ...commit, files: touches.map(({ file }) => file) })),
    )
    .sort((a, b) => Number(b.date ?? 0) - Number(a.date ?? 0));
  const note =
    changed.length > MAX_FILES ? `Only ${MAX_FILES} of ${changed.length} changed files are covered.` : undefined;
  return { good, failing, commits, note };
}
