// Decides when to connect without being told to, and follows the kubeconfig on disk.
import * as vscode from 'vscode';
import { followKubeconfig } from '../fleet/follow-kubeconfig.ts';
import { applyLinks } from '../fleet/links.ts';
import { messageOf } from '../kube/errors.ts';
import { react, untracked } from '../model/reactive.ts';
import { runCommand } from './commands/subject.ts';
import type { Services } from './services.ts';

export function keepConnected(services: Services, isSidebarOpen: () => boolean): void {
  const { fleet, memory, model, log, extension, keep } = services;
  const logError = (error: unknown) => log.error(messageOf(error));

  // A sidebar that the editor shows again at start-up was not opened by the user, so it starts no sign-in.
  let isRestoringSidebar = extension.workspaceState.get('sidebarOpen', false);
  let wasOpen = false;
  let hasOpened = false;
  const onVisibility = (isOpen: boolean) => {
    if (isOpen === wasOpen) return;
    wasOpen = isOpen;
    void extension.workspaceState.update('sidebarOpen', isOpen);
    if (isOpen && !hasOpened) {
      hasOpened = !isRestoringSidebar;
      void onOpened(services, isRestoringSidebar)
        .catch(logError)
        .finally(() => (services.isStarting.value = false));
    }
    isRestoringSidebar = false;
  };

  keep(
    react(() => {
      const isOpen = isSidebarOpen();
      untracked(() => onVisibility(isOpen));
    }),
    followKubeconfig(fleet, logError),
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

async function onOpened({ fleet, restored }: Services, isRestoringSidebar: boolean): Promise<void> {
  await restored;
  const kubeconfig = await fleet.reload();
  if (isRestoringSidebar) return;
  const clusters = fleet.all();
  for (const { name } of clusters)
    if (fleet.awaitsSignIn(name)) void runCommand('connect', { options: { context: name } });
  if (restored || clusters.length > 0) return;
  // A broken kubeconfig is tried as well, so that the user reads what is wrong with it.
  if (kubeconfig.currentContext || kubeconfig.problems.length > 0)
    await runCommand('connect', { options: { current: true } });
}
