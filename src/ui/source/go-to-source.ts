import * as vscode from 'vscode';
import type { Finding } from '../../diagnosis/finding.ts';
import { shortRevision } from '../../model/format.ts';
import { ownersOf } from '../../model/ownership.ts';
import { describe, keyOf, type Ref } from '../../model/resource.ts';
import { repositoryName, webPageOf } from '../../repo/git/remotes.ts';
import { ask, questionsAbout } from '../../repo/live.ts';
import type { Answer } from '../../repo/locate/answer.ts';
import type { Place } from '../../repo/yaml/traced.ts';
import { type Call, orCancel } from '../commands/call.ts';
import { notify } from '../notify.ts';
import type { Services } from '../services.ts';
import { withoutIcons } from '../text.ts';
import { locationOf, type Workspace, workspaceOf } from './workspace.ts';

const MAX_CHOICES = 50;

const labelOf = ({ path, line }: Place) => `${vscode.workspace.asRelativePath(path)}:${line + 1}`;

/** The fault in this very object or its pods. A fault further down is not in this object's manifest. */
function findingIn({ model, diagnosis }: Services, ref: Ref): Finding | undefined {
  const related = new Set([ref, ...ownersOf(model, ref)].map(keyOf));
  return diagnosis
    .concerning(ref)
    .find(({ cause, field }) => field && [cause, ...ownersOf(model, cause)].some((one) => related.has(keyOf(one))));
}

async function answerFor(services: Services, ref: Ref, finding = findingIn(services, ref)) {
  const workspace = await workspaceOf(services);
  return {
    workspace,
    answer: await ask(workspace.catalog, questionsAbout(services.model, finding?.cause ?? ref, finding)),
  };
}

export function whyNotFound({ git }: Workspace, ref: Ref, { closed: [origin], notes }: Answer): string {
  if (!origin) return notes.join(' ') || `No open repository declares ${describe(ref)} of ${ref.context}.`;
  const revision = origin.attempted ?? origin.applied ?? origin.fetched;
  const where = [origin.path, revision && shortRevision(revision)].filter(Boolean).join(' at ');
  const why = git
    ? 'is not open in this workspace'
    : "can't be matched with a folder while the editor's Git support is off";
  return `${describe(ref)} comes from ${repositoryName(origin.url)}${where && ` (${where})`}, which ${why}.`;
}

async function pickPlace({ catalog }: Workspace, { places, notes }: Answer, ref: Ref): Promise<Place> {
  const items = places.slice(0, MAX_CHOICES).map(async (place) => {
    const line = (await catalog.files.read(place.path)).text.split('\n')[place.line] ?? '';
    return { label: withoutIcons(labelOf(place)), detail: withoutIcons(line.trim()), place };
  });
  const options = { title: `Several lines fit ${describe(ref)}`, placeHolder: notes.join(' '), matchOnDetail: true };
  return orCancel(await vscode.window.showQuickPick(Promise.all(items), options)).place;
}

/** Returns the places that fit, best first, with lines counted from 1. */
export async function goToSource(call: Call): Promise<{ path: string; line: number }[]> {
  const ref = await call.target({
    prompt: 'Go to the source of…',
    among: ['cause', 'deployer', 'workload', 'source', 'service'],
  });
  const { workspace, answer } = await answerFor(call.services, ref, call.finding);
  const [first, second] = answer.places;
  if (!first) {
    const [message, page] = [whyNotFound(workspace, ref, answer), answer.closed.map(webPageOf).find(Boolean)];
    if (!call.isInteractive || !page) throw new Error(page ? `${message} See ${page}` : message);
    notify('info', message, { 'Open Web Page': () => vscode.env.openExternal(vscode.Uri.parse(page)) });
    return [];
  }

  const asks = second && call.isInteractive;
  const place = asks ? await pickPlace(workspace, answer, ref) : second ? answer.sure : first;
  if (!place)
    throw new Error(
      `Several lines fit ${describe(ref)}: ${answer.places.slice(0, MAX_CHOICES).map(labelOf).join(', ')}.`,
    );
  const { uri, range } = locationOf(place);
  await vscode.window.showTextDocument(uri, { selection: range });
  if (!asks && answer.notes.length) notify('info', answer.notes.join(' '));
  return answer.places.map(({ path, line }) => ({ path, line: line + 1 }));
}

/** Names lines without quoting them: they may hold what must not leave the editor. */
export async function describeSource(services: Services, ref: Ref, finding?: Finding): Promise<string> {
  const { workspace, answer } = await answerFor(services, ref, finding);
  if (!answer.places.length) return whyNotFound(workspace, ref, answer);
  const isSure = answer.places.length === 1 && answer.sure;
  const heading = `${describe(finding?.cause ?? ref)} ${isSure ? 'is set at' : 'may be set at any of'}:`;
  return [heading, ...answer.places.slice(0, MAX_CHOICES).map(labelOf), ...answer.notes].join('\n');
}
