import * as vscode from 'vscode';
import type { Checkout } from '../../repo/git/checkout.ts';

// The part of the built-in Git extension's API that we use. All of it only reads.
interface Change {
  uri: vscode.Uri;
  originalUri: vscode.Uri;
}

interface Commit {
  hash: string;
  message: string;
  parents: string[];
  authorName?: string;
  commitDate?: Date;
}

export interface Repository {
  rootUri: vscode.Uri;
  state: {
    HEAD?: { name?: string; upstream?: { remote: string; name: string } };
    remotes: { name: string; fetchUrl?: string; pushUrl?: string }[];
    onDidChange: vscode.Event<void>;
  } & Record<'mergeChanges' | 'indexChanges' | 'workingTreeChanges' | 'untrackedChanges', Change[]>;
  status(): Promise<void>;
  getCommit(ref: string): Promise<Commit>;
  diffBetween(from: string, to: string): Promise<Change[]>;
  log(options: { range: string; path: string }): Promise<Commit[]>;
  show(ref: string, path: string): Promise<string>;
}

export interface Git {
  state: 'uninitialized' | 'initialized';
  repositories: Repository[];
  onDidChangeState: vscode.Event<unknown>;
  onDidOpenRepository: vscode.Event<Repository>;
  onDidCloseRepository: vscode.Event<Repository>;
  toGitUri(uri: vscode.Uri, ref: string): vscode.Uri;
}

/** Resolves once the workspace's repositories have been found. Nothing if Git is off, missing or not trusted. */
export async function loadGit(): Promise<Git | undefined> {
  const extension = await vscode.extensions
    .getExtension<{ enabled: boolean; getAPI(version: 1): Git }>('vscode.git')
    ?.activate()
    .then(undefined, () => undefined);
  if (!extension?.enabled) return undefined;
  const git = extension.getAPI(1);
  if (git.state !== 'initialized') await new Promise((resolve) => git.onDidChangeState(resolve));
  // Remotes are empty until the first status.
  await Promise.allSettled(git.repositories.filter(({ state }) => !state.HEAD).map((one) => one.status()));
  return git;
}

const pathsOf = (changes: Change[]) => [
  ...new Set(changes.flatMap(({ uri, originalUri }) => [uri.fsPath, originalUri.fsPath])),
];

export function checkoutOf(repository: Repository): Checkout {
  const { state } = repository;
  return {
    root: repository.rootUri.fsPath,
    remotes: () =>
      state.remotes.flatMap(({ name, fetchUrl, pushUrl }) =>
        [fetchUrl, pushUrl].flatMap((url) => (url ? { name, url } : [])),
      ),
    head: () => ({ branch: state.HEAD?.name, upstream: state.HEAD?.upstream }),
    uncommitted: () =>
      Promise.resolve(
        pathsOf([...state.mergeChanges, ...state.indexChanges, ...state.workingTreeChanges, ...state.untrackedChanges]),
      ),
    commitOf: (ref) =>
      repository.getCommit(`${ref}^{commit}`).then(
        ({ hash }) => hash,
        () => undefined,
      ),
    changedFiles: async (from, to) => pathsOf(await repository.diffBetween(from, to)),
    async log(from, to, path) {
      return (await repository.log({ range: `${from}..${to}`, path })).map((commit) => ({
        hash: commit.hash,
        subject: commit.message.split('\n')[0] ?? '',
        author: commit.authorName,
        date: commit.commitDate,
        parent: commit.parents[0],
      }));
    },
    show: (ref, path) => repository.show(ref, path).catch(() => undefined),
  };
}
