import * as vscode from 'vscode';
import { shallowRef } from '../../model/reactive.ts';
import type { Ref } from '../../model/resource.ts';
import { Catalog } from '../../repo/catalog.ts';
import { deployerAt, deployersIn, type LiveDeployer, reachesWorkspace } from '../../repo/live.ts';
import { pacedFlatMap } from '../../pace.ts';
import type { Place } from '../../repo/yaml/traced.ts';
import type { Services } from '../services.ts';
import { checkoutOf, type Git, loadGit, type Repository } from './git.ts';

/** Typing and checkouts change files in bursts. */
const SETTLE_MS = 150;

/** Keeps a catalog in step with the editor's folders, documents and repositories. */
export class Workspace {
  /** Goes up when answers from the catalog may have changed. */
  readonly answers = shallowRef(0);
  /** Goes up when something is edited, saved, committed or pushed. */
  readonly version = shallowRef(0);
  catalog: Catalog;
  private identity = '';
  private timer?: NodeJS.Timeout;

  constructor(
    private readonly services: Services,
    readonly git: Git | undefined,
  ) {
    this.catalog = this.currentCatalog();
    const watcher = vscode.workspace.createFileSystemWatcher('**/*');
    const watch = ({ state }: Repository) => services.keep(state.onDidChange(() => this.refresh()));
    services.keep(
      watcher,
      watcher.onDidChange((uri) => this.changed(uri, 'edited')),
      watcher.onDidCreate((uri) => this.changed(uri, 'addedOrRemoved')),
      watcher.onDidDelete((uri) => this.changed(uri, 'addedOrRemoved')),
      vscode.workspace.onDidChangeTextDocument(({ document }) => this.changed(document.uri, 'edited')),
      vscode.workspace.onDidCloseTextDocument(({ uri }) => this.changed(uri, 'edited')),
      vscode.workspace.onDidChangeWorkspaceFolders(() => this.refresh()),
      { dispose: () => clearTimeout(this.timer) },
    );
    if (!git) return;
    git.repositories.forEach(watch);
    services.keep(
      git.onDidOpenRepository(watch),
      git.onDidCloseRepository(() => this.refresh()),
    );
  }

  /** The deployers of the live clusters that read from an open repository. A snapshot's are not live. */
  async deployers(): Promise<LiveDeployer[]> {
    const { model } = this.services;
    const refs = this.services.fleet
      .all()
      .flatMap(({ name }) => (isLive(this.services, name) ? deployersIn(model, name) : []));
    return pacedFlatMap(refs, (ref: Ref) => {
      const deployer = deployerAt(model, ref);
      return deployer && reachesWorkspace(this.catalog, deployer) ? deployer : [];
    });
  }

  private changed(uri: vscode.Uri, how: 'edited' | 'addedOrRemoved'): void {
    if (uri.scheme !== 'file' || uri.path.includes('/.git/') || !this.catalog.changed(uri.fsPath, how)) return;
    clearTimeout(this.timer);
    this.timer = setTimeout(() => {
      this.answers.value++;
      this.version.value++;
    }, SETTLE_MS);
  }

  private refresh(): void {
    const before = this.catalog;
    this.catalog = this.currentCatalog();
    if (this.catalog !== before) this.answers.value++;
    this.version.value++;
  }

  /** A new one whenever the folders, the remotes or the branches have changed. */
  private currentCatalog(): Catalog {
    const folders = (vscode.workspace.workspaceFolders ?? []).flatMap(({ uri }) =>
      uri.scheme === 'file' ? uri.fsPath : [],
    );
    const checkouts = this.git?.repositories.map(checkoutOf) ?? [];
    const identity = JSON.stringify([folders, checkouts.map((one) => [one.root, one.remotes(), one.head().branch])]);
    if (identity === this.identity) return this.catalog;
    this.identity = identity;
    const openText = (path: string) =>
      openFiles()
        .find(({ uri }) => uri.fsPath === path)
        ?.getText();
    return new Catalog({ folders, checkouts, openText });
  }
}

export const openFiles = () => vscode.workspace.textDocuments.filter(({ uri }) => uri.scheme === 'file');

export const isLive = ({ fleet }: Services, context: string): boolean =>
  ['live', 'stale'].includes(fleet.find(context)?.status().state ?? '');

export const locationOf = ({ path, line, start, end }: Place) =>
  new vscode.Location(vscode.Uri.file(path), new vscode.Range(line, start, line, end));

const workspaces = new WeakMap<Services, Promise<Workspace>>();

export function workspaceOf(services: Services): Promise<Workspace> {
  const workspace = workspaces.get(services) ?? loadGit().then((git) => new Workspace(services, git));
  workspaces.set(services, workspace);
  return workspace;
}
