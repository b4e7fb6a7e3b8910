import type * as vscode from 'vscode';
import { registerActions } from './ui/actions/index.ts';
import { showAlerts } from './ui/alerts.ts';
import { registerCoreCommands } from './ui/commands/index.ts';
import { keepConnected } from './ui/connections.ts';
import { registerDocuments } from './ui/documents/index.ts';
import { registerForwards } from './ui/forwards/index.ts';
import { registerGraph } from './ui/graph/index.ts';
import { registerLogs } from './ui/logs/index.ts';
import { createServices, type Services } from './ui/services.ts';
import { registerShells } from './ui/shells/index.ts';
import { registerSnapshots } from './ui/snapshots/index.ts';
import { registerSource } from './ui/source/index.ts';
import { showStatusBar } from './ui/status-bar.ts';
import { registerTools } from './ui/tools/index.ts';
import { registerViews } from './ui/views/index.ts';

/** Once the editor has started, and mostly before the first click. */
const WARM_UP_DELAY_MS = 1000;

let services: Services | undefined;

export function activate(extension: vscode.ExtensionContext): void {
  services = createServices(extension);
  keepConnected(services, registerViews(services));
  showStatusBar(services);
  showAlerts(services);
  registerCoreCommands(services);
  registerDocuments(services);
  registerForwards(services);
  registerShells(services);
  registerLogs(services);
  registerActions(services);
  registerSource(services);
  registerGraph(services);
  registerSnapshots(services);
  registerTools(services);
  setTimeout(() => void services?.warmUp(), WARM_UP_DELAY_MS).unref();
}

export const deactivate = (): Promise<void> | undefined => services?.fleet.closeAll();
