export interface Commit {
  hash: string;
  subject: string;
  author?: string;
  date?: Date;
  parent?: string;
}

/** A Git repository in the workspace, as far as we need one. Nothing here writes or uses the network. */
export interface Checkout {
  root: string;
  remotes(): { name: string; url: string }[];
  head(): { branch?: string; upstream?: { remote: string; name: string } };
  /** Files that differ from HEAD, new ones included. */
  uncommitted(): Promise<string[]>;
  /** Nothing if this clone doesn't have the ref. */
  commitOf(ref: string): Promise<string | undefined>;
  /** The files that `to` has changed since it parted from `from`. */
  changedFiles(from: string, to: string): Promise<string[]>;
  /** The commits of `to` but not of `from` that touch a file, newest first. */
  log(from: string, to: string, path: string): Promise<Commit[]>;
  /** Nothing if the file isn't in that commit. */
  show(ref: string, path: string): Promise<string | undefined>;
}

/** The commit in `main@sha1:3f2a…`, `main/3f2a…` or a bare hash. Nothing else from a cluster reaches Git unprefixed. */
export const hashIn = (revision = ''): string | undefined =>
  /(?:^|sha1:|[@/])([0-9a-f]{40})$/.exec(revision)?.[1] ?? /(?:^|sha256:)([0-9a-f]{64})$/.exec(revision)?.[1];

export const branchIn = (follows = 'HEAD'): string => follows.replace(/^refs\/heads\//, '');
