// Decides when to connect without being told to, and follows the kubeconfig on disk.
import path from 'node:path';
import * as vscode from 'vscode';
import { applyLinks } from '../fleet/links.ts';
import { messageOf } from '../kube/errors.ts';
import { react, untracked } from '../model/reactive.ts';
import { runCommand } from './commands/subject.ts';
import type { Services } from './services.ts';

/** Tools rewrite a kubeconfig in several steps. */
const RELOAD_DELAY_MS = 200;

export function keepConnected(services: Services, views: vscode.TreeView<unknown>[]): void {
  const { fleet, memory, model, log, extension, keep } = services;
  const logError = (error: unknown) => log.error(messageOf(error));
  const restored = memory.contexts().length > 0 ? fleet.restore().catch(logError) : undefined;

  // A sidebar that the editor shows again at start-up was not opened by the user, so it starts no sign-in.
  let isRestoringSidebar = extension.workspaceState.get('sidebarOpen', false);
  let wasOpen = false;
  let hasOpened = false;
  const onVisibility = () => {
    const isOpen = views.some((view) => view.visible);
    if (isOpen === wasOpen) return;
    wasOpen = isOpen;
    void extension.workspaceState.update('sidebarOpen', isOpen);
    if (isOpen && !hasOpened) {
      hasOpened = !isRestoringSidebar;
      void onOpened(services, restored, isRestoringSidebar)
        .catch(logError)
        .finally(() => (services.isStarting.value = false));
    }
    isRestoringSidebar = false;
  };
  onVisibility();

  keep(
    ...views.map((view) => view.onDidChangeVisibility(onVisibility)),
    followKubeconfig(services),
    vscode.workspace.onDidChangeConfiguration((change) => {
      if (change.affectsConfiguration('syncsleuth.kubeconfig')) fleet.reload().catch(logError);
      if (change.affectsConfiguration('syncsleuth.namespaces')) fleet.reconnectAll();
    }),
    react(() => {
      const kubeconfig = fleet.kubeconfig.value;
      if (kubeconfig) untracked(() => applyLinks(model, memory, kubeconfig));
    }),
    react(() => {
      const count = fleet.all().length;
      const hasContexts = !!fleet.kubeconfig.value?.contexts.size;
      const state =
        count > 0
          ? 'connected'
          : services.isStarting.value
            ? 'starting'
            : hasContexts
              ? 'disconnected'
              : 'noKubeconfig';
      void vscode.commands.executeCommand('setContext', 'syncsleuth.state', state);
    }),
  );
}

async function onOpened(
  { fleet }: Services,
  restored: Promise<void> | undefined,
  isRestoringSidebar: boolean,
): Promise<void> {
  await restored;
  const kubeconfig = (restored && fleet.kubeconfig.value) ?? (await fleet.reload());
  if (isRestoringSidebar) return;
  const clusters = fleet.all();
  for (const { name } of clusters)
    if (fleet.awaitsSignIn(name)) void runCommand('connect', { options: { context: name } });
  if (restored || clusters.length > 0) return;
  // A broken kubeconfig is tried as well, so that the user reads what is wrong with it.
  if (kubeconfig.currentContext || kubeconfig.problems.length > 0)
    await runCommand('connect', { options: { current: true } });
}

function followKubeconfig({ fleet, log }: Services): vscode.Disposable {
  let watchedPaths = '';
  let watchers: vscode.Disposable[] = [];
  let timer: NodeJS.Timeout | undefined;
  const reloadSoon = () => {
    clearTimeout(timer);
    timer = setTimeout(() => void fleet.reload().catch((error) => log.error(messageOf(error))), RELOAD_DELAY_MS);
  };
  const stop = () => watchers.forEach((watcher) => void watcher.dispose());

  const reaction = react(() => {
    const paths = fleet.kubeconfig.value ? fleet.kubeconfigPaths() : [];
    if (paths.join() === watchedPaths) return;
    watchedPaths = paths.join();
    stop();
    watchers = paths.map((file) => {
      const watcher = vscode.workspace.createFileSystemWatcher(
        new vscode.RelativePattern(vscode.Uri.file(path.dirname(file)), path.basename(file)),
      );
      for (const on of [watcher.onDidChange, watcher.onDidCreate, watcher.onDidDelete]) on(reloadSoon);
      return watcher;
    });
  });
  return new vscode.Disposable(() => {
    reaction.dispose();
    clearTimeout(timer);
    stop();
  });
}
