import type { Services } from '../services.ts';
import * as connections from './connect.ts';
import { registerCommands } from './register.ts';

export function registerCoreCommands(services: Services): void {
  registerCommands(services, ['connect', 'disconnect', 'refresh', 'linkContext'], () => Promise.resolve(connections));
  registerCommands(services, ['findings', 'mute', 'unmute', 'copyName'], () => import('./findings.ts'));
  registerCommands(services, ['explain', 'copyExplanation'], () => import('../explain/explain.ts'));
}
