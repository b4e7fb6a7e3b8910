import { basename } from 'node:path';
import { shortRevision } from '../../model/format.ts';
import type { Origin } from '../../model/gitops.ts';
import { branchIn, hashIn, type Checkout } from './checkout.ts';
import { among } from './history.ts';
import { remoteFor, repositoryName } from './remotes.ts';

export type Stage =
  | 'unsaved'
  | 'uncommitted'
  | 'unpushed'
  | 'unfollowed'
  | 'unreferenced'
  | 'unfetched'
  | 'suspended'
  | 'unapplied'
  | 'rollingOut'
  | 'live';

/** How one deployer is getting on with a repository. */
export interface Delivery {
  /** Such as `Kustomization flux-system/apps`. */
  name: string;
  origin: Origin;
  /** Whether its build reads the files. */
  usesFiles: boolean;
  sourceFailure?: string;
  isSourceSuspended?: boolean;
  isSuspended?: boolean;
  /** Why it can't apply the newest revision. */
  failure?: string;
  /** What it waits for before it applies. */
  waitsFor?: string;
  /** It has applied the revision that it attempted, but won't record that until its health checks pass. */
  isCheckingHealth?: boolean;
  rollout?: { state: 'progressing' | 'failing'; text: string };
}

export interface Trace {
  stage: Stage;
  /** It won't get past this stage without help. */
  hasFailed?: boolean;
  text: string;
}

export interface Change {
  checkout: Checkout;
  /** Files, or folders that stand for all below them. */
  files: string[];
  /** The one file that was asked about, if it was a file. */
  file?: string;
  /** The workspace's files with unsaved edits. */
  unsaved: string[];
}

const names = (files: string[]) => basename(files[0] ?? '') + (files.length > 1 ? ` and ${files.length - 1} more` : '');

/** Whether a ref holds all that HEAD has done to the files; undefined if this clone doesn't have the ref. */
async function holds({ checkout, files }: Change, ref: string | undefined): Promise<boolean | undefined> {
  const commit = ref && (await checkout.commitOf(ref));
  if (!commit) return undefined;
  const changed = await checkout.changedFiles(commit, 'HEAD').catch(() => undefined);
  // A squash, a rebase or a cherry-pick brings the content without the commit.
  for (const file of changed ? among(changed, files) : files) {
    const [theirs, ours] = await Promise.all([checkout.show(commit, file), checkout.show('HEAD', file)]);
    if (theirs !== ours || (!changed && ours === undefined)) return false;
  }
  return true;
}

/** The branch that an origin follows and whether that holds the change; nothing for a tag, a range or a commit. */
async function followedBranch(change: Change, remote: string, origin: Origin) {
  const follows = branchIn(origin.follows);
  for (const name of follows === 'HEAD' ? ['HEAD', 'main', 'master'] : [follows]) {
    const hasChange = await holds(change, `refs/remotes/${remote}/${name}`);
    if (hasChange !== undefined) return { name: name === 'HEAD' ? 'the default branch' : name, hasChange };
  }
  return undefined;
}

async function whyNotUpstream(
  change: Change,
  remote: string,
  { name, origin }: Delivery,
  branch?: string,
): Promise<Trace> {
  const head = change.checkout.head();
  const pushedTo = [head.upstream, head.branch ? { remote, name: head.branch } : undefined];
  for (const target of pushedTo) {
    if (!target || !(await holds(change, `refs/remotes/${target.remote}/${target.name}`))) continue;
    const where = `Pushed to ${target.remote}/${target.name}, but ${name} follows`;
    const advice = branch
      ? `${branch} of ${remote}. Merge it there, or fetch if that has been done.`
      : `${shortRevision(origin.follows ?? '')}, which doesn't hold the change. Release it, or point the source at it.`;
    return { stage: 'unfollowed', text: `${where} ${advice}` };
  }
  return { stage: 'unpushed', text: `Committed on ${head.branch ?? 'a detached HEAD'}, but not pushed.` };
}

async function traceInCluster(change: Change, delivery: Delivery): Promise<Trace> {
  const { name, origin, rollout } = delivery;
  const remote = remoteFor(change.checkout, origin.url) ?? 'origin';
  const branch = await followedBranch(change, remote, origin);
  const isUpstream =
    branch?.hasChange ?? (await holds(change, `refs/tags/${origin.follows?.replace('refs/tags/', '')}`));
  // A commit that this clone lacks is taken for newer than all that it knows, unless it has the cluster's newest.
  const isBehind = !hashIn(origin.fetched) || (await holds(change, hashIn(origin.fetched))) === undefined;
  const has = async (revision?: string) =>
    !!hashIn(revision) && ((await holds(change, hashIn(revision))) ?? (isBehind && !!isUpstream));
  const at = (revision?: string) => (revision ? `is at ${shortRevision(revision)}` : 'has no revision yet');

  const isFetched = await has(origin.fetched);
  if (!isFetched && !isUpstream) return whyNotUpstream(change, remote, delivery, branch?.name);
  if (!delivery.usesFiles) {
    const text = `No kustomization or path that the cluster builds includes ${names(change.files)}. Add it to one.`;
    return { stage: 'unreferenced', text };
  }
  if (!isFetched) {
    const why = delivery.isSourceSuspended ? 'It is suspended.' : (delivery.sourceFailure ?? 'Reconcile to fetch now.');
    const text = `Not fetched: the source of ${name} ${at(origin.fetched)}. ${why}`;
    return { stage: 'unfetched', hasFailed: !!delivery.sourceFailure, text };
  }

  const [isApplied, isAttempted] = [await has(origin.applied), await has(origin.attempted)];
  if (!isApplied && !(isAttempted && delivery.isCheckingHealth)) {
    if (delivery.isSuspended) return { stage: 'suspended', text: `Fetched, but ${name} is suspended. Resume it.` };
    // An older revision's failure says nothing about this one.
    const failure = isAttempted ? delivery.failure : undefined;
    const why = failure ?? delivery.waitsFor ?? delivery.failure ?? '';
    return {
      stage: 'unapplied',
      hasFailed: !!failure,
      text: `Fetched, but not applied: ${name} ${at(origin.applied)}. ${why}`.trim(),
    };
  }
  if (rollout?.state === 'failing')
    return { stage: 'rollingOut', hasFailed: true, text: `Applied, but failing: ${rollout.text}` };
  if (rollout || !isApplied) {
    const text = `Rolling out: ${rollout?.text ?? delivery.failure ?? `${name} is running its health checks.`}`;
    return { stage: 'rollingOut', hasFailed: !rollout && !!delivery.failure, text };
  }
  return { stage: 'live', text: `Live: ${name} ${at(origin.applied)}.${await laterCommits(change, origin)}` };
}

async function laterCommits({ checkout, files }: Change, origin: Origin): Promise<string> {
  const commit = await checkout.commitOf(hashIn(origin.applied) ?? 'HEAD');
  if (!commit) return ' This clone lacks that commit, which may have changed the file again.';
  for (const file of among(await checkout.changedFiles('HEAD', commit).catch(() => []), files)) {
    if ((await checkout.show(commit, file)) === (await checkout.show('HEAD', file))) continue;
    return ` A later commit changed ${basename(file)} again; pull to see it.`;
  }
  return '';
}

/** Names the first stage that the working copy of some files has not passed on its way to a cluster. */
export async function traceChange(change: Change, delivery: Delivery | undefined): Promise<Trace> {
  const unsaved = among(change.unsaved, change.files);
  if (unsaved.length) return { stage: 'unsaved', text: `Not saved: ${names(unsaved)}.` };
  const uncommitted = among(await change.checkout.uncommitted(), change.files);
  if (uncommitted.length) return { stage: 'uncommitted', text: `Not committed: ${names(uncommitted)}.` };
  if (change.file && (await change.checkout.show('HEAD', change.file)) === undefined) {
    return { stage: 'uncommitted', text: `Not committed: Git ignores ${basename(change.file)} or doesn't track it.` };
  }
  if (delivery) return traceInCluster(change, delivery);
  const [remote] = change.checkout.remotes();
  if (!remote) return { stage: 'unpushed', text: 'Not pushed: this repository has no remote.' };
  return { stage: 'unfollowed', text: `Nothing in the connected clusters follows ${repositoryName(remote.url)}.` };
}
