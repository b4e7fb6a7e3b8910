import { type Ref, refOf } from '../../../model/resource.ts';
import type { Remedy } from '../../finding.ts';

const remedy =
  (title: string, command: Remedy['command'], options?: Remedy['options']) =>
  (target: Ref): Remedy => ({ title: `${title} ${target.name}`, command, target: refOf(target), options });

export const sync = remedy('Sync', 'sync');
export const terminateSync = remedy('Terminate the sync of', 'terminateSync');
export const refresh = remedy('Refresh', 'refreshApplication');
export const hardRefresh = remedy('Hard refresh', 'refreshApplication', { hard: true });
