import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import * as vscode from 'vscode';
import { settled } from '../../fleet/report.ts';
import { statusWords } from '../../fleet/shown-state.ts';
import { isAbort, messageOf } from '../../kube/errors.ts';
import { until } from '../../model/reactive.ts';
import { describe } from '../../model/resource.ts';
import { deliveryOf } from '../../repo/delivery.ts';
import { type Trace, traceChange as traceStages } from '../../repo/git/trace.ts';
import { ask, questionsAbout } from '../../repo/live.ts';
import { checkoutHolding, type Route, routesOfFile, routesOfObject } from '../../repo/routes.ts';
import { type Call, orCancel } from '../commands/call.ts';
import { runCommand } from '../commands/subject.ts';
import { notify, withProgress } from '../notify.ts';
import type { Services } from '../services.ts';
import { oneLine, withoutIcons } from '../text.ts';
import { whyNotFound } from './go-to-source.ts';
import { openFiles, type Workspace, workspaceOf } from './workspace.ts';

/** A deployer's status and its workloads arrive on separate watches, so an outcome has to last before it is believed. */
const OUTCOME_HOLDS_MS = 1500;

type Result = Trace & { isStale?: boolean };

const isOver = ({ stage, hasFailed, isStale }: Result) => !isStale && (stage === 'live' || !!hasFailed);

/** What a trace depends on in the cluster. Reactive. */
function stateOf(services: Services, { via, objects }: Route) {
  if (!via) return {};
  const status = services.fleet.get(via.deployer.context).status();
  const delivery = { ...deliveryOf(services, via.deployer, via.originIndex, objects()), usesFiles: via.usesFiles };
  return { delivery, staleness: status.state === 'live' ? undefined : statusWords(status) };
}

async function trace(route: Route, { delivery, staleness }: ReturnType<typeof stateOf>): Promise<Result> {
  const unsaved = openFiles().flatMap(({ uri, isDirty }) => (isDirty ? uri.fsPath : []));
  const result = await traceStages({ ...route, unsaved }, delivery);
  const text = oneLine(result.text);
  return staleness ? { ...result, isStale: true, text: `Not current (${staleness}). ${text}` } : { ...result, text };
}

async function routesOf(call: Call, workspace: Workspace): Promise<() => Promise<Route[]>> {
  const { model, fleet } = call.services;
  const uri = vscode.window.activeTextEditor?.document.uri;
  if (
    call.isInteractive &&
    !call.about.ref &&
    uri?.scheme === 'file' &&
    checkoutHolding(workspace.catalog, uri.fsPath)
  ) {
    if (fleet.all().length === 0) await fleet.connect();
    await withProgress('Waiting for the clusters to load', (signal) => settled(fleet, signal));
    return async () => routesOfFile(workspace.catalog, model, uri.fsPath, await workspace.deployers());
  }
  const ref = await call.target({ prompt: 'Trace a change to…', among: ['workload', 'deployer'] });
  return async () => {
    const questions = questionsAbout(model, ref);
    const routes = (await Promise.all(questions.map((one) => routesOfObject(workspace.catalog, model, one)))).flat();
    if (routes.length) return routes;
    const answer = await ask(workspace.catalog, questions);
    if (!answer.places.length) throw new Error(whyNotFound(workspace, ref, answer));
    throw new Error(`Nothing in ${ref.context} deploys ${describe(ref)} from a repository that is open.`);
  };
}

async function follow(
  services: Services,
  workspace: Workspace,
  current: () => Promise<Route>,
): Promise<[Route, Result]> {
  return withProgress('Following the change', async (signal, report) => {
    for (let isConfirming = false; ;) {
      const version = workspace.version.value;
      const route = await current();
      const state = stateOf(services, route);
      const result = await trace(route, state);
      if (isOver(result) && isConfirming) return [route, result];
      isConfirming = isOver(result);
      if (isConfirming) {
        await sleep(OUTCOME_HOLDS_MS, undefined, { signal });
        continue;
      }
      report(result.text);
      await until(
        () => workspace.version.value !== version || !isDeepStrictEqual(stateOf(services, route), state),
        signal,
      );
    }
  });
}

function show({ via, objects }: Route, result: Result, keepFollowing?: () => unknown): void {
  const actions: Record<string, () => unknown> = {};
  if (keepFollowing && !isOver(result)) actions.Follow = keepFollowing;
  const [only, second] = objects();
  const ref = result.stage === 'rollingOut' && !second ? (only ?? via?.deployer) : via?.deployer;
  if (ref && result.hasFailed) actions.Explain = () => runCommand('explain', { ref });
  if (ref && result.stage === 'suspended') actions.Resume = () => runCommand('resume', { ref });
  notify(result.hasFailed ? 'error' : 'info', result.text, actions);
}

/** Returns how far the change has got with each deployer. With `follow`, returns once it is live or has failed. */
export async function traceChange(call: Call): Promise<Trace[]> {
  const { services } = call;
  const workspace = await workspaceOf(services);
  const routes = await routesOf(call, workspace);
  // The editor looks at Git only now and then, and not at all while its window has no focus.
  await Promise.allSettled(workspace.git?.repositories.map((repository) => repository.status()) ?? []);
  const traced = await Promise.all(
    (await routes()).map(async (route) => ({ route, result: await trace(route, stateOf(services, route)) })),
  );

  const again = (route: Route) => async () => {
    const all = await routes();
    return all.find(({ via }) => isDeepStrictEqual(via?.deployer, route.via?.deployer)) ?? all[0] ?? route;
  };
  if (!call.isInteractive) {
    if (!call.option('follow', 'boolean')) return traced.map(({ result }) => result);
    return Promise.all(traced.map(async ({ route }) => (await follow(services, workspace, again(route)))[1]));
  }

  const items = traced.map(({ route, result }) => {
    const label = route.via ? `${describe(route.via.deployer)} in ${route.via.deployer.context}` : '';
    return { label: withoutIcons(label), detail: withoutIcons(result.text), route, result };
  });
  const placeHolder = 'The change has several ways to go. Choose one to follow.';
  const { route, result } = orCancel(
    items.length > 1 ? await vscode.window.showQuickPick(items, { placeHolder }) : items[0],
  );
  show(route, result, () =>
    follow(services, workspace, again(route)).then(
      (outcome) => show(...outcome),
      (error: unknown) => isAbort(error) || notify('error', messageOf(error)),
    ),
  );
  return [result];
}
