import * as vscode from 'vscode';
import type { State } from '../../fleet/shown-state.ts';

export const icon = (id: string, color?: string): vscode.ThemeIcon =>
  new vscode.ThemeIcon(id, color ? new vscode.ThemeColor(color) : undefined);

/** Each state has a shape of its own, so that colour is never the only sign. */
export const ICONS: Record<State, vscode.ThemeIcon> = {
  failing: icon('error', 'problemsErrorIcon.foreground'),
  warning: icon('warning', 'problemsWarningIcon.foreground'),
  progressing: icon('sync', 'problemsInfoIcon.foreground'),
  healthy: icon('pass', 'testing.iconPassed'),
  suspended: icon('debug-pause', 'descriptionForeground'),
  static: icon('circle-small', 'descriptionForeground'),
  unknown: icon('question', 'descriptionForeground'),
  loading: icon('ellipsis', 'descriptionForeground'),
  stale: icon('history', 'disabledForeground'),
};
