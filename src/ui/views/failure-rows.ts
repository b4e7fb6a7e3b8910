import type { Cluster } from '../../cluster/cluster.ts';
import type { Finding } from '../../diagnosis/finding.ts';
import { statusWords } from '../../fleet/shown-state.ts';
import { counted, ellipsis } from '../../model/format.ts';
import { isDeployer } from '../../model/gitops.ts';
import { POD } from '../../model/kinds.ts';
import { describe, isKind } from '../../model/resource.ts';
import type { Services } from '../services.ts';
import { oneLine } from '../text.ts';
import { icon, ICONS } from './icons.ts';
import { menuOf } from './menu.ts';
import { connectionNotes, inPages } from './notes.ts';
import { objectRow } from './object-row.ts';
import { groupRow, type Look, noteRow, type Row } from './row.ts';

const MAX_FINDING_ROWS = 100;
const MAX_LABEL_LENGTH = 200;

export function failureRows(services: Services): Row[] {
  const { diagnosis, mutes, fleet } = services;
  const { active, muted } = mutes.divide(diagnosis.headlines());
  const rows = [...active, ...muted].map(({ id }) => findingRow(services, id));
  const rest = rows.splice(MAX_FINDING_ROWS);
  if (rest.length > 0)
    rows.push(groupRow(':rest', { label: counted(rest.length, 'more failure'), icon: icon('list-flat') }, rest));
  const notes = fleet
    .all()
    .flatMap((cluster) =>
      notesOn(cluster, rows.length > 0).map((row) => ({ ...row, id: `${cluster.name}:${row.id}` })),
    );
  return [...rows, ...notes];
}

/** "No failures" is said only of what has been seen, and seen just now. */
function notesOn(cluster: Cluster, hasFindings: boolean): Row[] {
  const { name } = cluster;
  const status = cluster.status();
  const connection = connectionNotes(cluster);
  if (connection) return connection;
  if (status.state === 'stale')
    return [
      noteRow(
        'stale',
        {
          label: `${name} is ${statusWords(status)}`,
          description: status.error,
          icon: ICONS.stale,
          click: 'refresh',
        },
        { context: name },
      ),
    ];
  if (!cluster.isLoaded()) return [noteRow('loading', { label: `Loading ${name}…`, icon: icon('ellipsis') })];

  const unreadable = cluster.unreadable();
  const confinedTo = cluster.confinedTo();
  const notes: Row[] = [];
  const isPartial = unreadable.length > 0;
  if (!hasFindings)
    notes.push(
      noteRow('none', {
        label: `No failures ${isPartial ? 'visible ' : ''}in ${name}`,
        icon: isPartial ? ICONS.unknown : ICONS.healthy,
      }),
    );
  if (confinedTo)
    notes.push(
      noteRow('confined', {
        label: `Watching ${counted(confinedTo.length, 'namespace')} of ${name}`,
        description: confinedTo.join(', '),
        icon: icon('eye'),
      }),
    );
  if (isPartial)
    notes.push(
      noteRow('unreadable', {
        label: `Can't read all of ${name}`,
        description: unreadable.join(', '),
        icon: icon('lock'),
      }),
    );
  return notes;
}

function findingRow(services: Services, id: string): Row {
  const about = {
    findingId: id,
    get ref() {
      return services.diagnosis.get(id)?.cause;
    },
  };
  return {
    id,
    about,
    look() {
      const finding = services.diagnosis.get(id);
      return finding ? lookOf(services, finding) : { label: 'Recovered', icon: ICONS.healthy };
    },
    children() {
      const finding = services.diagnosis.get(id);
      return finding ? detailRows(services, finding) : [];
    },
  };
}

function lookOf(services: Services, finding: Finding): Look {
  const { id, title, cause, severity, evidence } = finding;
  const isMuted = services.mutes.has(id);
  const isStale = services.fleet.find(cause.context)?.status().state === 'stale';
  const context = services.fleet.all().length > 1 && cause.context;
  const description = [isMuted && 'muted', isStale && 'stale', context, describe(cause), reachOf(finding)]
    .filter(Boolean)
    .join(' · ');
  return {
    label: oneLine(title),
    description,
    tooltip: [title, description, ...evidence.slice(0, 2).map(({ text }) => ellipsis(text, 600))].join('\n'),
    icon: isMuted ? icon('bell-slash') : ICONS[isStale ? 'stale' : severity === 'error' ? 'failing' : 'warning'],
    state: severity,
    menu: [...menuOf(services, cause), 'finding', isMuted ? 'muted' : 'unmuted'],
    click: 'explain',
    expandable: true,
  };
}

function reachOf({ affects }: Finding): string | undefined {
  const [first, ...others] = affects.filter(isDeployer);
  if (first) return `holds up ${first.kind} ${first.name}${others.length > 0 ? ` and ${others.length} more` : ''}`;
  const pods = affects.filter((ref) => isKind(ref, POD));
  return pods.length > 1 ? `${pods.length} pods` : undefined;
}

function detailRows(services: Services, { id, cause, evidence, affects, nextSteps }: Finding): Row[] {
  const rows = evidence.map(({ from, text, whole, isLog, isKept }, index) => {
    const label = ellipsis(oneLine(isLog ? (text.trimEnd().split('\n').at(-1) ?? '') : text), MAX_LABEL_LENGTH);
    const look = {
      label,
      description: describe(from) + (isKept ? ', as it last was' : ''),
      tooltip: whole ?? text,
      icon: icon(isLog ? 'output' : 'quote'),
      click: 'explain',
    };
    return noteRow(`evidence:${index}`, look, { ref: cause, findingId: id });
  });
  rows.push(
    ...nextSteps.map((step, index) =>
      noteRow(`step:${index}`, { label: oneLine(step), icon: icon('lightbulb'), state: 'next step' }),
    ),
  );
  if (affects.length > 0) {
    const affected = inPages(services, affects, (ref) => objectRow(services, ref));
    rows.push(
      groupRow(
        ':affects',
        { label: `Affects ${counted(affects.length, 'object')}`, icon: icon('references') },
        affected,
      ),
    );
  }
  return rows;
}
