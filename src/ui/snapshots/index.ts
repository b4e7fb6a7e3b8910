import { registerCommands } from '../commands/register.ts';
import { runCommand } from '../commands/subject.ts';
import type { Services } from '../services.ts';

export function registerSnapshots(services: Services): void {
  registerCommands(services, ['saveSnapshot'], () => import('./save.ts'));
  registerCommands(services, ['openSnapshot', 'openDemo'], () => import('./open.ts'));
  // `npm start` sets it when there is no kubeconfig.
  if (process.env.SYNCSLEUTH_OPEN_DEMO === '1') void runCommand('openDemo');
}
