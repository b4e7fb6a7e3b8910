import { isDeepStrictEqual } from 'node:util';
import * as vscode from 'vscode';
import { shownStateOf } from '../../fleet/shown-state.ts';
import { adapterFor, isDeployer } from '../../model/gitops.ts';
import { isWorkloadKind, POD } from '../../model/kinds.ts';
import { membersOf, podsOf } from '../../model/ownership.ts';
import { react, type Reaction } from '../../model/reactive.ts';
import { describe, isTrue, type Ref, refOf, uniqueRefs } from '../../model/resource.ts';
import type { LiveDeployer } from '../../repo/live.ts';
import { type Use, usesOf } from '../../repo/locate/reverse.ts';
import { Subject } from '../commands/subject.ts';
import type { Services } from '../services.ts';
import { withoutIcons } from '../text.ts';
import { ICONS } from '../views/icons.ts';
import { workspaceOf } from './workspace.ts';

/** A base or a patch can stand for hundreds of objects. */
const MAX_OBJECTS_PER_LINE = 3;
const REFRESH_DELAY_MS = 100;

function objectsOf({ model }: Services, { deployer, isDeployerItself, becomes }: Use<LiveDeployer>): Ref[] {
  const resource = model.get(deployer.id);
  if (!resource) return [];
  // Flux's bootstrap Kustomization applies itself, and is not among its own members.
  const candidates = isDeployerItself ? [] : membersOf(model, resource);
  return [...(isDeployerItself || becomes(deployer.id) ? [deployer.id] : []), ...candidates.filter(becomes)].map(refOf);
}

function commandsFor(services: Services, ref: Ref, namesObject: boolean): vscode.Command[] {
  const { model } = services;
  const { state, summary } = shownStateOf(services, ref);
  const resource = model.get(ref);
  // Counting the pods beneath a deployer of deployers would mean following the whole cluster.
  const isRoot = resource && isDeployer(ref) && membersOf(model, resource).some(isDeployer);
  const pods = isRoot ? [] : podsOf(model, ref).filter((pod) => pod.status.phase !== 'Succeeded');
  const showsCount = pods.length > 0 && !isWorkloadKind(ref) && !POD.is(ref) && state !== 'stale';
  const count = showsCount && `${pods.filter((pod) => isTrue(pod, 'Ready')).length}/${pods.length} pods ready`;
  const words = [namesObject && describe(ref), summary || (state === 'static' ? 'applied' : state), count, ref.context];
  const action = (title: string, id: string) => ({
    title,
    command: `syncsleuth.${id}`,
    arguments: [new Subject({ ref })],
  });
  return [
    { title: `$(${ICONS[state].id})\u00a0${withoutIcons(words.filter(Boolean).join(' · '))}`, command: '' },
    ...(state === 'static' ? [] : [action('Explain', 'explain')]),
    ...(pods.length ? [action('Logs', 'openLogs')] : []),
    action('Reveal', 'reveal'),
  ];
}

function lensesOf(services: Services, uses: Use<LiveDeployer>[]): vscode.CodeLens[] {
  return [...Map.groupBy(uses, ({ line }) => line)].flatMap(([line, sharing]) => {
    const rank = (ref: Ref) => (services.diagnosis.severityOf(ref) ? 0 : 1);
    const objects = uniqueRefs(sharing.flatMap((use) => objectsOf(services, use))).sort((a, b) => rank(a) - rank(b));
    const namesObject = new Set(objects.map(describe)).size > 1;
    const commands = objects.slice(0, MAX_OBJECTS_PER_LINE).flatMap((ref) => commandsFor(services, ref, namesObject));
    const more = objects.length - MAX_OBJECTS_PER_LINE;
    if (more > 0) commands.push({ title: `and ${more} more`, command: '' });
    return commands.map((command) => new vscode.CodeLens(new vscode.Range(line, 0, line, 0), command));
  });
}

/** Shows above each manifest and patch how its objects are doing in the connected clusters. */
export function showLenses(services: Services): void {
  const changed = new vscode.EventEmitter<void>();
  const reactions = new Map<vscode.TextDocument, Reaction>();
  let timer: NodeJS.Timeout | undefined;

  function refresh() {
    timer ??= setTimeout(() => {
      timer = undefined;
      // The editor asks again for the documents that are still on screen.
      reactions.forEach((reaction) => reaction.dispose());
      reactions.clear();
      changed.fire();
    }, REFRESH_DELAY_MS);
  }

  async function provideCodeLenses(document: vscode.TextDocument) {
    const workspace = await workspaceOf(services);
    const { catalog } = workspace;
    const deployers = catalog.checkouts.length ? await workspace.deployers() : [];
    const uses = deployers.length ? await usesOf(catalog, document.uri.fsPath, deployers) : [];
    let shown: vscode.CodeLens[] | undefined;
    reactions.get(document)?.dispose();
    const reaction = react(() => {
      const lenses = lensesOf(services, uses);
      if (shown && !isDeepStrictEqual(lenses, shown)) refresh();
      shown ??= lenses;
    });
    reactions.set(document, reaction);
    return shown;
  }

  const stopListening = services.model.onChange((before, after) => {
    const resource = before ?? after;
    if (resource && adapterFor(resource) && !isDeepStrictEqual(before?.spec, after?.spec)) refresh();
  }, refresh);
  services.keep(
    vscode.languages.registerCodeLensProvider(
      { scheme: 'file', pattern: '**/{*.yaml,*.yml,Kustomization}' },
      { provideCodeLenses, onDidChangeCodeLenses: changed.event },
    ),
    { dispose: stopListening },
    { dispose: () => reactions.forEach((reaction) => reaction.dispose()) },
  );
  workspaceOf(services).then(
    (workspace) => {
      const followCauses = () => {
        void workspace.answers.value;
        for (const cluster of services.fleet.all()) cluster.status();
        refresh();
      };
      services.keep(react(followCauses));
    },
    (error: Error) => services.log.error(error),
  );
}
