// Rows that say why there are no rows, or fewer.
import type { Cluster } from '../../cluster/cluster.ts';
import { statusWords } from '../../fleet/shown-state.ts';
import type { Coverage } from '../../model/model.ts';
import { keyOf, type Ref } from '../../model/resource.ts';
import type { Services } from '../services.ts';
import { icon, ICONS } from './icons.ts';
import { type Look, noteRow, type Row } from './row.ts';

/** The editor redraws all of a list when its order changes, which takes too long for thousands of rows. */
const PAGE_SIZE = 250;
/** A list that has to be folded anyway shows fewer, since these are what each new failure redraws. */
const FIRST_PAGE_SIZE = 100;

export function coverageNote(coverage: Coverage, things: string): Row {
  const looks: Record<Coverage, Look> = {
    loading: { label: `Loading ${things}…`, icon: icon('ellipsis') },
    loaded: { label: `No ${things}`, icon: icon('info') },
    forbidden: { label: `Forbidden to list ${things}`, icon: icon('lock') },
    'not-installed': { label: `Not installed: ${things}`, icon: icon('circle-slash') },
    unknown: { label: `Nothing known of ${things}`, icon: ICONS.unknown },
  };
  return noteRow(`note:${things}`, looks[coverage]);
}

/** The first page of a list by itself, and each further page folded. */
export function inPages<T extends Ref & { note?: string }>(
  { diagnosis }: Services,
  refs: T[],
  rowOf: (ref: T) => Row,
): Row[] {
  const rows = (refs.length > PAGE_SIZE ? refs.slice(0, FIRST_PAGE_SIZE) : refs).map(rowOf);
  for (let start = rows.length; start < refs.length; start += PAGE_SIZE) {
    const page = refs.slice(start, start + PAGE_SIZE);
    const isFailing = !!diagnosis.severityOf(page[0] as T);
    const look = {
      label: `${page.length} more`,
      description: `${page[0]?.name} … ${page.at(-1)?.name}`,
      icon: isFailing ? ICONS.failing : icon('list-flat'),
    };
    rows.push({
      id: `:page${start}`,
      variant: [isFailing, ...page.map((ref) => keyOf(ref) + (ref.note ?? ''))].join(),
      look: () => ({ ...look, expandable: true }),
      children: () => page.map(rowOf),
    });
  }
  return rows;
}

/** What stands in for a context's rows while there can't be any. */
export function connectionNotes(cluster: Cluster): Row[] | undefined {
  const { state, error = '', isTooLarge } = cluster.status();
  const about = { context: cluster.name };
  if (state === 'connecting')
    return [noteRow('connecting', { label: `Connecting to ${cluster.name}…`, icon: icon('ellipsis') })];
  if (state !== 'failed') return undefined;
  const remedy = isTooLarge
    ? { label: 'Narrow the namespaces…', icon: icon('gear'), click: 'narrowNamespaces' }
    : { label: 'Try again', icon: icon('refresh'), click: 'refresh' };
  return [
    noteRow('failed', { label: `Not connected to ${cluster.name}`, description: error, icon: ICONS.failing }, about),
    noteRow('remedy', remedy, about),
  ];
}

/** With one context its rows are the top level. With several, each has a row. */
export function perContext({ fleet }: Services, rowsOf: (cluster: Cluster) => Row[]): Row[] {
  const clusters = fleet.all();
  const rowsIn = (cluster: Cluster | undefined) => (cluster ? (connectionNotes(cluster) ?? rowsOf(cluster)) : []);
  if (clusters.length < 2) return rowsIn(clusters[0]);
  return clusters.map(({ name }) => ({
    id: `:${name}`,
    about: { context: name },
    children: () => rowsIn(fleet.find(name)),
    look() {
      const status = fleet.find(name)?.status() ?? { state: 'failed' };
      const icons = {
        live: icon('server-environment'),
        snapshot: icon('device-camera'),
        connecting: icon('ellipsis'),
        stale: ICONS.stale,
        failed: ICONS.failing,
      };
      const description = [statusWords(status), status.error].filter(Boolean).join(' · ');
      return { label: name, description, icon: icons[status.state], menu: ['context'], expandable: true, opens: true };
    },
  }));
}
