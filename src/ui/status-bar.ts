import * as vscode from 'vscode';
import type { Cluster } from '../cluster/cluster.ts';
import { statusWords } from '../fleet/shown-state.ts';
import { counted, ellipsis } from '../model/format.ts';
import { react } from '../model/reactive.ts';
import { activeFindings } from './alerts.ts';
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

function summarize(
  services: Services,
  clusters: Cluster[],
): { icon: string; text: string; background?: 'error' | 'warning' } {
  const nameOf = (some: Cluster[]) =>
    some.length === 1 ? ellipsis(some[0]?.name ?? '', MAX_NAME_LENGTH) : counted(some.length, 'context');
  const isDown = (cluster: Cluster) => ['stale', 'failed'].includes(cluster.status().state);
  const down = clusters.filter(isDown);
  const up = clusters.filter((cluster) => !isDown(cluster));
  const findings = activeFindings(services).filter(({ cause }) => up.some(({ name }) => name === cause.context));
  const isLoading = up.some((cluster) => !cluster.isLoaded());
  const isPartial = up.some((cluster) => cluster.unreadable().length > 0);

  const count =
    findings.length > 0
      ? counted(findings.length, 'failure')
      : isLoading
        ? 'loading'
        : isPartial
          ? 'no failures visible'
          : 'no failures';
  const muted = services.diagnosis.ids().filter((id) => services.mutes.has(id)).length;
  const parts = up.length > 0 ? [`${nameOf(up)}: ${count}${muted > 0 ? `, ${muted} muted` : ''}`] : [];
  if (down.length > 0)
    parts.push(
      `${nameOf(down)}: ${[...new Set(down.map((cluster) => statusWords(cluster.status())))].slice(0, 2).join(', ')}`,
    );
  const text = parts.join(' · ');

  if (findings.some(({ severity }) => severity === 'error')) return { icon: 'error', text, background: 'error' };
  if (down.length > 0) return { icon: 'debug-disconnect', text, background: 'warning' };
  if (findings.length > 0) return { icon: 'warning', text, background: 'warning' };
  return { icon: isLoading ? 'ellipsis' : isPartial ? 'question' : muted > 0 ? 'bell-slash' : 'pass', text };
}
