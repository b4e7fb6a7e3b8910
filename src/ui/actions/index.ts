import { registerCommands } from '../commands/register.ts';
import type { Services } from '../services.ts';

const FLUX = ['reconcile', 'reconcileWithSource', 'forceRelease', 'resetRetries'] as const;
const ARGO = ['sync', 'syncAndPrune', 'refreshApplication', 'hardRefreshApplication', 'terminateSync'] as const;
const OTHERS = ['suspend', 'resume', 'restart', 'deletePod'] as const;

export function registerActions(services: Services): void {
  registerCommands(services, [...FLUX, ...ARGO, ...OTHERS], () => import('./commands.ts'));
  registerCommands(services, ['waitUntilReady'], () => import('./wait.ts'));
}
