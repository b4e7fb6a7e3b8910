import * as vscode from 'vscode';
import type { Finding } from '../diagnosis/finding.ts';
import { watchForNews } from '../fleet/news.ts';
import { ellipsis } from '../model/format.ts';
import { describe } from '../model/resource.ts';
import { runCommand } from './commands/subject.ts';
import { notify } from './notify.ts';
import type { Services } from './services.ts';
import { settings } from './settings.ts';
import { withoutIcons } from './text.ts';

const RECOVERY_SHOWN_MS = 8000;

export function showAlerts(services: Services): void {
  const onFailures = (findings: Finding[]) => {
    const [first] = findings;
    if (!first || !settings().get('notifications')) return;
    const mute = () => findings.forEach((finding) => services.mutes.add(finding));
    const cause = `${first.title} (${describe(first.cause)} in ${first.cause.context})`;
    const message = findings.length === 1 ? cause : `${findings.length} new failures, the worst: ${cause}`;
    const explain = () => runCommand('explain', { ref: first.cause, findingId: first.id });
    const showAll = () => vscode.commands.executeCommand('syncsleuth.failures.focus');
    notify(first.severity, message, {
      Explain: explain,
      ...(findings.length > 1 && { 'Show All': showAll }),
      Mute: mute,
    });
  };
  const onRecoveries = ([first, ...others]: Finding[]) => {
    const what = others.length > 0 ? `${others.length + 1} failures` : ellipsis(first?.title ?? '', 60);
    vscode.window.setStatusBarMessage(`$(check) Recovered: ${withoutIcons(what)}`, RECOVERY_SHOWN_MS);
  };
  services.keep(watchForNews(services, { onFailures, onRecoveries }));
}
