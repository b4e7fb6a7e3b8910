import { registerCommands } from '../commands/register.ts';
import type { Services } from '../services.ts';

export function registerGraph(services: Services): void {
  registerCommands(services, ['showGraph', 'showContextGraph'], () => import('./commands.ts'));
}
