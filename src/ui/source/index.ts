import * as vscode from 'vscode';
import type { Finding } from '../../diagnosis/finding.ts';
import { hasLoadedOrFailed } from '../../fleet/report.ts';
import { until } from '../../model/reactive.ts';
import type { Ref } from '../../model/resource.ts';
import { registerCommands } from '../commands/register.ts';
import type { Services } from '../services.ts';

export function registerSource(services: Services): void {
  registerCommands(services, ['goToSource'], () => import('./go-to-source.ts'));
  registerCommands(services, ['traceChange'], () => import('./trace-change.ts'));
  annotateFiles(services).catch((error: Error) => services.log.error(error));
}

/** Nothing loads until there are both a folder and a loaded cluster. Opening the first folder restarts the extension. */
async function annotateFiles(services: Services): Promise<void> {
  if (!vscode.workspace.workspaceFolders) return;
  await until(() => services.fleet.all().some(hasLoadedOrFailed));
  const [{ showProblems }, { showLenses }] = await Promise.all([import('./problems.ts'), import('./lenses.ts')]);
  showProblems(services);
  showLenses(services);
}

export interface Commit {
  hash: string;
  subject: string;
  author: string;
  date?: Date;
  openDiff(): Promise<unknown>;
}

export interface Changes {
  /** Newest first. */
  commits: Commit[];
  /** Why commits may be missing: a clone that is behind, say. */
  note?: string;
}

/** The commits between the last good and the failing revision that touch the finding's files. */
export const whatChanged = async (services: Services, finding: Finding): Promise<Changes> =>
  (await import('./what-changed.ts')).whatChanged(services, finding);

/** Where an object, or a finding's field at fault, is declared: a few lines of plain text, for a language model. */
export const describeSource = async (services: Services, ref: Ref, finding?: Finding): Promise<string> =>
  (await import('./go-to-source.ts')).describeSource(services, ref, finding);
