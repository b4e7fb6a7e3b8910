import { shallowRef } from '../../model/reactive.ts';
import { registerCommands } from '../commands/register.ts';
import type { Services } from '../services.ts';
import type { Row } from '../views/row.ts';
import { Tree } from '../views/tree.ts';

const COMMANDS = [
  'forwardPort',
  'stopForward',
  'startForward',
  'removeForward',
  'openForward',
  'copyForwardAddress',
] as const;

export function registerForwards(services: Services): void {
  const rows = shallowRef<() => Row[]>();
  const start = async () => {
    const { commands, listRows } = (await import('./commands.ts')).startForwards(services);
    rows.value = listRows;
    return commands;
  };
  let started: ReturnType<typeof start> | undefined;
  const load = () => (started ??= start());
  const isReady = () => {
    void load();
    return !!rows.value;
  };
  services.keep(new Tree('syncsleuth.forwards', { rows: () => rows.value?.() ?? [], isReady }));
  registerCommands(services, COMMANDS, load);
}
