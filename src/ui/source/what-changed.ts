import { basename } from 'node:path';
import * as vscode from 'vscode';
import type { Finding } from '../../diagnosis/finding.ts';
import { shortRevision } from '../../model/format.ts';
import type { Checkout } from '../../repo/git/checkout.ts';
import { type History, historyOf } from '../../repo/git/history.ts';
import { ask, lineageOf, questionsAbout, reachesWorkspace } from '../../repo/live.ts';
import { isWithin } from '../../repo/paths.ts';
import { inputsOf } from '../../repo/render/rendering.ts';
import type { Services } from '../services.ts';
import type { Git } from './git.ts';
import type { Changes } from './index.ts';
import { workspaceOf } from './workspace.ts';

async function openDiff(git: Git, checkout: Checkout, { hash, parent, subject, files }: History['commits'][number]) {
  const versionOf = async (path: string, ref?: string) =>
    ref && (await checkout.show(ref, path)) !== undefined ? git.toGitUri(vscode.Uri.file(path), ref) : undefined;
  const changes = await Promise.all(
    files.map(async (path) => [vscode.Uri.file(path), await versionOf(path, parent), await versionOf(path, hash)]),
  );
  const [[uri, before, after] = [], second] = changes;
  const title = `${shortRevision(hash)} ${subject}`;
  if (second || !uri || !before || !after) return vscode.commands.executeCommand('vscode.changes', title, changes);
  return vscode.commands.executeCommand('vscode.diff', before, after, `${basename(uri.fsPath)} (${title})`);
}

export async function whatChanged(services: Services, finding: Finding): Promise<Changes> {
  const { catalog, git } = await workspaceOf(services);
  const [question] = questionsAbout(services.model, finding.cause, finding);
  const deployer = question?.self ?? question?.deployer;
  if (!git || !question || !reachesWorkspace(catalog, deployer)) return { commits: [] };

  const inputs = question.self ? inputsOf(await catalog.render(question.self)) : [];
  const files = [...(await ask(catalog, [question])).files, ...inputs];
  // The nearest deployer that follows a repository is the one whose revisions went from good to failing.
  const origins = lineageOf(deployer).flatMap((one) => one.origins);
  const histories = catalog.checkouts.map(async (checkout) => {
    const own = files.filter((file) => isWithin(file, checkout.root));
    for (const origin of own.length ? origins.filter(({ url }) => catalog.checkoutsOf(url).includes(checkout)) : []) {
      const history = await historyOf(checkout, origin, own, !!question.self?.origins.includes(origin));
      if (history) return [{ checkout, ...history }];
    }
    return [];
  });
  const found = (await Promise.all(histories)).flat();
  const commits = found.flatMap(({ checkout, commits }) =>
    commits.map((commit) => {
      const { hash, subject, author = '', date } = commit;
      return { hash, subject, author, date, openDiff: () => openDiff(git, checkout, commit) };
    }),
  );
  return { commits, note: found.find(({ note }) => note)?.note };
}
