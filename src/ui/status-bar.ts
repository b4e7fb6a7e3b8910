import * as vscode from 'vscode';
import type { Cluster } from '../cluster/cluster.ts';
import type { Headline } from '../diagnosis/finding.ts';
import { statusWords } from '../fleet/shown-state.ts';
import { counted, ellipsis } from '../model/format.ts';
import { react } from '../model/reactive.ts';
import type { Services } from './services.ts';
import { withoutIcons } from './text.ts';

const MAX_NAME_LENGTH = 32;

export function showStatusBar(services: Services): void {
  const item = vscode.window.createStatusBarItem('syncsleuth.status', vscode.StatusBarAlignment.Left);
  item.name = 'SyncSleuth';
  item.command = 'syncsleuth.failures.focus';
  const reaction = react(() => {
    const clusters = services.fleet.all();
    if (clusters.length === 0) return item.hide();
    const { icon, text, background } = summarize(services, clusters);
    item.text = `$(${icon}) ${withoutIcons(text)}`;
    item.backgroundColor = background && new vscode.ThemeColor(`statusBarItem.${background}Background`);
    item.accessibilityInformation = { label: `SyncSleuth: ${text}`, role: 'button' };
    item.tooltip = ['SyncSleuth', ...clusters.map(detailOf)].join('\n');
    item.show();
  });
  services.keep(item, reaction);
}

function detailOf(cluster: Cluster): string {
  const { error } = cluster.status();
  return `${cluster.name}: ${statusWords(cluster.status())}${error ? `. ${error}` : ''}`;
}

interface Summary {
  icon: string;
  text: string;
  background?: 'error' | 'warning';
}

const nameOf = (clusters: Cluster[]): string =>
  clusters.length === 1 ? ellipsis(clusters[0]?.name ?? '', MAX_NAME_LENGTH) : counted(clusters.length, 'context');

function summarize({ diagnosis, mutes }: Services, clusters: Cluster[]): Summary {
  const { down = [], up = [] } = Object.groupBy(clusters, (cluster) =>
    ['stale', 'failed'].includes(cluster.status().state) ? 'down' : 'up',
  );
  const { active, muted } = mutes.divide(diagnosis.headlines());
  const failures = active.filter(({ context }) => up.some(({ name }) => name === context));
  const verdict = verdictOn(up, failures, muted.length > 0);
  const troubles = [...new Set(down.map((cluster) => statusWords(cluster.status())))].slice(0, 2);
  const text = [
    up.length > 0 && `${nameOf(up)}: ${verdict.text}${muted.length > 0 ? `, ${muted.length} muted` : ''}`,
    down.length > 0 && `${nameOf(down)}: ${troubles.join(', ')}`,
  ]
    .filter(Boolean)
    .join(' · ');
  const isOutageWorst = down.length > 0 && verdict.background !== 'error';
  return isOutageWorst ? { icon: 'debug-disconnect', text, background: 'warning' } : { ...verdict, text };
}

function verdictOn(clusters: Cluster[], failures: Headline[], hasMuted: boolean): Summary {
  const worst = failures[0]?.severity;
  if (worst) return { icon: worst, text: counted(failures.length, 'failure'), background: worst };
  if (clusters.some((cluster) => !cluster.isLoaded())) return { icon: 'ellipsis', text: 'loading' };
  if (clusters.some((cluster) => cluster.unreadable().length > 0))
    return { icon: 'question', text: 'no failures visible' };
  return { icon: hasMuted ? 'bell-slash' : 'pass', text: 'no failures' };
}
