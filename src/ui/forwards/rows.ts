import { statusWords } from '../../fleet/shown-state.ts';
import { describe } from '../../model/resource.ts';
import type { Forward } from '../../operations/forwards/forward.ts';
import type { Entry } from '../../operations/forwards/forwards.ts';
import { idOf, type SavedForward } from '../../operations/forwards/saved.ts';
import type { Services } from '../services.ts';
import { oneLine } from '../text.ts';
import { icon, ICONS } from '../views/icons.ts';
import type { Look, Row } from '../views/row.ts';

export const addressOf = ({ localPort }: SavedForward): string => `localhost:${localPort}`;

export const destinationOf = ({ target, port }: SavedForward): string =>
  `port ${port} of ${describe(target)} in ${target.context}`;

export function rowOf(services: Services, entry: Entry): Row {
  const id = idOf(entry.saved);
  return {
    id,
    variant: String(!entry.running),
    about: { options: { forward: id } },
    look: () => lookOf(services, entry),
  };
}

function lookOf(services: Services, { saved, running }: Entry): Look {
  const { target, port } = saved;
  const { words, detail, ...look } = running
    ? runningLook(services, saved, running)
    : { words: 'stopped', detail: 'Stopped.', state: 'stopped', icon: icon('debug-stop', 'descriptionForeground') };
  return {
    ...look,
    label: addressOf(saved),
    description: oneLine([`${target.name}:${port}`, words, target.context].join(' · ')),
    tooltip: `${addressOf(saved)} to ${destinationOf(saved)}\n${detail}`,
    menu: [running ? 'forward-running' : 'forward-stopped'],
  };
}

function runningLook({ fleet }: Services, { target }: SavedForward, { route, pod, trouble }: Forward) {
  const status = fleet.find(target.context)?.status();
  const { whyNone, caveat } = route.value;
  const warning = (words: string, detail = words) => ({ words, detail, state: 'warning', icon: ICONS.warning });
  if (status?.error) return { words: statusWords(status), detail: status.error, state: 'stale', icon: ICONS.stale };
  if (whyNone) return warning(`waiting: ${whyNone.replace(`${describe(target)} in ${target.context} `, '')}`, whyNone);
  if (trouble.value) return warning(trouble.value);
  if (caveat) return warning(caveat, `The pod is ${caveat}.`);
  const words = target.name === pod.value ? 'ready' : (pod.value ?? '');
  return { words, detail: `Served by pod ${pod.value}.`, state: 'running', icon: ICONS.healthy };
}
