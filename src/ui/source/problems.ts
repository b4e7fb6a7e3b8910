import { isDeepStrictEqual } from 'node:util';
import pLimit from 'p-limit';
import * as vscode from 'vscode';
import type { Finding } from '../../diagnosis/finding.ts';
import { statusWords } from '../../fleet/shown-state.ts';
import { react, Reaction, schedule } from '../../model/reactive.ts';
import { describe } from '../../model/resource.ts';
import { ask, type LiveQuestion, questionsAbout, reachesWorkspace } from '../../repo/live.ts';
import type { Answer } from '../../repo/locate/answer.ts';
import { textOf } from '../../repo/yaml/traced.ts';
import type { Services } from '../services.ts';
import { offerFixes } from './quick-fixes.ts';
import { isLive, locationOf, type Workspace, workspaceOf } from './workspace.ts';

export interface Problem {
  finding: Finding;
  uri: vscode.Uri;
  diagnostic: vscode.Diagnostic;
}

function editedNote({ field }: Finding, { value }: Answer): string[] {
  const written = textOf(value);
  const isEdited = field?.type === 'image' && written && !written.includes('$') && !field.image.includes(written);
  return isEdited ? [`The file now says ${written}, which is not live yet.`] : [];
}

/** All that a finding's problem depends on; nothing if it is to have none. Reactive. */
function inquiryInto(services: Services, workspace: Workspace, id: string) {
  const { model, diagnosis, fleet, mutes } = services;
  const version = workspace.answers.value;
  const finding = diagnosis.get(id);
  if (!finding || mutes.has(id) || !isLive(services, finding.cause.context)) return undefined;
  const isInReach = ({ self, deployer }: LiveQuestion) =>
    [self, deployer].some((one) => reachesWorkspace(workspace.catalog, one));
  const cause = questionsAbout(model, finding.cause, finding).filter(isInReach);
  if (!cause.length) return undefined;
  const chain = finding.chain.map((ref) => questionsAbout(model, ref).filter(isInReach));
  const status = fleet.get(finding.cause.context).status();
  const where = finding.cause.context + (status.state === 'live' ? '' : `, ${statusWords(status)}`);
  return { version, finding, where, cause, chain };
}

type Inquiry = NonNullable<ReturnType<typeof inquiryInto>>;

async function problemOf({ catalog }: Workspace, { finding, where, cause, chain }: Inquiry) {
  const answer = await ask(catalog, cause);
  if (!answer.sure) return undefined;
  const location = locationOf(answer.sure);
  const message = [
    `${finding.title} (${describe(finding.cause)} in ${where})`,
    ...editedNote(finding, answer),
    ...answer.notes,
  ];
  const severity = vscode.DiagnosticSeverity[finding.severity === 'error' ? 'Error' : 'Warning'];
  const diagnostic = new vscode.Diagnostic(location.range, message.join('\n'), severity);
  diagnostic.source = 'SyncSleuth';

  const links = finding.chain.map(async (ref, index) => {
    const { sure } = await ask(catalog, chain[index] ?? []);
    const text = index === finding.chain.length - 1 ? `${describe(ref)} is the cause` : `${describe(ref)} is affected`;
    return new vscode.DiagnosticRelatedInformation(sure ? locationOf(sure) : location, text);
  });
  const others = answer.places.filter((place) => place !== answer.sure).map(locationOf);
  diagnostic.relatedInformation = [
    ...(await Promise.all(links)),
    ...others.map((other) => new vscode.DiagnosticRelatedInformation(other, 'This line may have a part in it')),
  ];
  return { finding, uri: location.uri, diagnostic };
}

/** Puts each finding that maps to a line on that line, for as long as it lasts. */
export function showProblems(services: Services): void {
  const collection = vscode.languages.createDiagnosticCollection('SyncSleuth');
  const problems = new Map<string, Problem>();
  const reactions = new Map<string, Reaction>();
  const oneAtATime = pLimit(1);

  function publish() {
    const gone: [vscode.Uri, undefined][] = [];
    collection.forEach((uri) => gone.push([uri, undefined]));
    collection.set([
      ...gone,
      ...problems.values().map(({ uri, diagnostic }): [vscode.Uri, vscode.Diagnostic[]] => [uri, [diagnostic]]),
    ]);
  }

  function set(id: string, problem: Problem | undefined) {
    if (problem) problems.set(id, problem);
    else if (!problems.delete(id)) return;
    schedule(publish, 'paint');
  }

  function follow(workspace: Workspace, id: string): Reaction {
    let latest: Inquiry | undefined;
    const reaction: Reaction = new Reaction(() => {
      const inquiry = inquiryInto(services, workspace, id);
      // Statuses flicker far more often than they change an answer.
      if (isDeepStrictEqual(inquiry, latest)) return;
      latest = inquiry;
      if (!inquiry) return set(id, undefined);
      const isCurrent = () => inquiry === latest && reactions.get(id) === reaction;
      oneAtATime(async () => {
        const problem = isCurrent() ? await problemOf(workspace, inquiry) : undefined;
        if (isCurrent()) set(id, problem);
      }).catch((error: Error) => services.log.error(error));
    }, 'views');
    reaction.runSoon();
    return reaction;
  }

  function followAll(workspace: Workspace) {
    const ids = new Set(services.diagnosis.ids());
    for (const [id, reaction] of reactions) {
      if (ids.has(id)) continue;
      reaction.dispose();
      reactions.delete(id);
      set(id, undefined);
    }
    for (const id of ids) if (!reactions.has(id)) reactions.set(id, follow(workspace, id));
  }

  services.keep(collection, offerFixes(services, problems), {
    dispose: () => reactions.forEach((one) => one.dispose()),
  });
  workspaceOf(services).then(
    (workspace) => services.keep(react(() => followAll(workspace))),
    (error: Error) => services.log.error(error),
  );
}
