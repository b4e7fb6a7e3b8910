import { shownStateOf } from '../../fleet/shown-state.ts';
import { ellipsis } from '../../model/format.ts';
import { adapterFor } from '../../model/gitops.ts';
import { taintsOf } from '../../model/health/node.ts';
import { NODE, POD } from '../../model/kinds.ts';
import { podColumns } from '../../model/pod-status.ts';
import { compareText, describe, keyOf, type Ref, refOf } from '../../model/resource.ts';
import type { Services } from '../services.ts';
import { ICONS } from './icons.ts';
import { menuOf } from './menu.ts';
import type { Look, Row } from './row.ts';

const MAX_TOOLTIP_FINDINGS = 3;
const MAX_TOOLTIP_MESSAGE = 600;

export interface RowOptions {
  /** Ends the description, such as `old revision`. */
  note?: string;
  /** Where the row stands under something that doesn't tell its namespace. */
  showsNamespace?: boolean;
  children?: () => Row[];
  look?: () => Partial<Look>;
}

export function objectRow(
  services: Services,
  object: Ref,
  { note, showsNamespace, children, look }: RowOptions = {},
): Row {
  const ref = refOf(object);
  return {
    id: keyOf(object),
    variant: `${note}/${!!children}`,
    about: { ref },
    look: () => ({ ...lookOf(services, ref, note, showsNamespace), expandable: !!children, ...look?.() }),
    children,
  };
}

function lookOf(services: Services, ref: Ref, note: string | undefined, showsNamespace = false): Look {
  const { state, summary, message } = shownStateOf(services, ref);
  const resource = services.model.get(ref);
  let facts = [ref.kind, ref.namespace, summary, resource && adapterFor(resource)?.revision(resource)];
  let whereabouts: string | undefined;
  if (POD.is(resource)) {
    const { ready, total, restarts } = podColumns(resource);
    const restarted = restarts > 0 ? `${restarts} restart${restarts > 1 ? 's' : ''}` : undefined;
    facts = [showsNamespace ? ref.namespace : undefined, summary, `${ready}/${total}`, restarted];
    whereabouts = resource.spec.nodeName && `On node ${resource.spec.nodeName}`;
  } else if (NODE.is(resource))
    facts = [summary, taintsOf(resource).join(', '), resource.status.nodeInfo?.kubeletVersion];
  const description = [...facts, note].filter(Boolean).join(' · ');

  const findings = services.diagnosis.concerning(ref);
  const causes = findings
    .slice(0, MAX_TOOLTIP_FINDINGS)
    .map(({ title, cause }) => `Cause: ${title} (${describe(cause)})`);
  if (findings.length > causes.length) causes.push(`and ${findings.length - causes.length} more`);
  const tooltip = [
    `${describe(ref)} in ${ref.context}`,
    description,
    whereabouts,
    ...causes,
    message && ellipsis(message, MAX_TOOLTIP_MESSAGE),
  ];

  const isFailingPod = POD.is(resource) && (findings.length > 0 || state === 'warning');
  return {
    label: ref.name,
    description,
    tooltip: tooltip.filter(Boolean).join('\n'),
    icon: ICONS[state],
    state,
    menu: menuOf(services, ref),
    click: isFailingPod ? 'openEvents' : 'openYaml',
  };
}

const SEVERITY_RANKS = { error: 0, warning: 1, none: 2 };

/** Reads only the diagnosis, so that a long list isn't sorted again for each change of status. */
export function failingFirst<T extends Ref>({ diagnosis }: Services, refs: T[]): T[] {
  return refs
    .map((ref) => ({ ref, rank: SEVERITY_RANKS[diagnosis.severityOf(ref) ?? 'none'] }))
    .sort((a, b) => a.rank - b.rank || compareText(a.ref.name, b.ref.name) || compareText(keyOf(a.ref), keyOf(b.ref)))
    .map(({ ref }) => ref);
}
