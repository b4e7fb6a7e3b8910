import type { Cluster } from '../../cluster/cluster.ts';
import type { Call } from '../commands/call.ts';
import { withoutIcons } from '../text.ts';
import { showInPanel } from './panel.ts';

const WHOLE_CONTEXT = 'Whole context';

const wholeContextItem = ({ name }: Cluster) => ({
  label: withoutIcons(name),
  description: WHOLE_CONTEXT,
  alwaysShow: true,
  ref: { context: name, group: '', kind: WHOLE_CONTEXT, name },
});

export async function showGraph(call: Call): Promise<void> {
  const { about, options } = call;
  const meansContext = call.isInteractive
    ? !about.ref && about.context !== undefined
    : ['kind', 'name', 'namespace'].every((field) => options[field] === undefined);
  if (meansContext) return await showContextGraph(call);

  const wanted = { prompt: 'Show the graph of…', among: ['deployer', 'workload'], first: wholeContextItem } as const;
  const ref = await call.target(wanted);
  await showInPanel(call.services, { context: ref.context, ref: ref.kind === WHOLE_CONTEXT ? undefined : ref });
}

export async function showContextGraph(call: Call): Promise<void> {
  const { fleet } = call.services;
  if (call.isInteractive && fleet.all().length === 0) await fleet.connect();
  const { name } = await call.cluster('Show the graph of…');
  await showInPanel(call.services, { context: name });
}
