import * as vscode from 'vscode';
import type { Cluster } from '../../cluster/cluster.ts';
import { applyLinks, likenessOf } from '../../fleet/links.ts';
import { adapterFor, placeOf } from '../../model/gitops.ts';
import { until } from '../../model/reactive.ts';
import { describe, type Ref } from '../../model/resource.ts';
import { notify } from '../notify.ts';
import type { Services } from '../services.ts';
import { withoutIcons } from '../text.ts';
import { type Call, orCancel } from './call.ts';

export async function connect(call: Call): Promise<void> {
  const { fleet } = call.services;
  const named = call.option('context', 'string');
  const asks = call.isInteractive && named === undefined && !call.options.current;
  const cluster = await fleet.connect(asks ? await pickContext(call.services) : named);
  const answered = until(() => cluster.status().state !== 'connecting' || fleet.find(cluster.name) !== cluster);
  void answered.then(() => offerSignInAtStartUp(call.services, cluster));
  // The views show how it goes. A program has only the result.
  if (call.isInteractive) return;
  await answered;
  if (fleet.find(cluster.name) !== cluster) throw new Error(`${cluster.name} was disconnected before it answered.`);
  const { state, error } = cluster.status();
  if (state === 'failed') throw new Error(error);
}

export async function disconnect(call: Call): Promise<void> {
  await call.services.fleet.disconnect((await call.cluster('Disconnect from…')).name);
}

export async function refresh({ services: { fleet }, about, options }: Call): Promise<void> {
  if (fleet.all().length === 0) await fleet.reload();
  // Another context's sign-in must not start because of a click on this one's row.
  const clusters = options.clicked && about.context ? [fleet.get(about.context)] : fleet.all();
  await Promise.all(clusters.map(({ name }) => fleet.refresh(name)));
}

/** Chooses the context that holds the members of a GitOps object that deploys to another cluster. */
export async function linkContext(call: Call): Promise<void> {
  const { fleet, model, memory } = call.services;
  const destinationOf = (ref: Ref) => {
    const deployer = model.get(ref);
    return deployer && adapterFor(deployer)?.destination(deployer);
  };
  const ref = await call.target({
    prompt: 'Choose the cluster of…',
    among: ['deployer'],
    accepts: (ref) => !!destinationOf(ref),
  });
  const [deployer, destination] = [model.get(ref), destinationOf(ref)];
  if (!deployer || !destination) throw new Error(`${describe(ref)} deploys to its own cluster, ${ref.context}.`);

  const kubeconfig = await fleet.reload();
  let chosen = call.option('to', 'string');
  if (call.isInteractive) {
    const items = [...kubeconfig.contexts.values()]
      .flatMap((config) => ('error' in config ? [] : [{ config, likeness: likenessOf(destination, config) }]))
      .sort((a, b) => Number(!!b.likeness) - Number(!!a.likeness))
      .map(({ config, likeness }) => ({
        label: withoutIcons(config.name),
        description: likeness,
        detail: config.server,
        name: config.name,
      }));
    const none = { label: 'None of these', description: "don't look for its workloads", name: undefined };
    chosen = orCancel(
      await vscode.window.showQuickPick([...items, none], { placeHolder: `Which context is ${destination.label}?` }),
    ).name;
  }
  if (chosen !== undefined) await fleet.connect(chosen);
  memory.link(placeOf(deployer), chosen === undefined ? undefined : fleet.configOf(chosen));
  applyLinks(model, memory, kubeconfig);
}

/** Undefined where there is nothing to choose from, which connecting then explains. */
async function pickContext({ fleet }: Services): Promise<string | undefined> {
  const { contexts, currentContext, problems } = await fleet.reload();
  if (contexts.size === 0) return undefined;
  for (const problem of problems) notify('warning', problem);
  const items = [...contexts.values()]
    .sort((a, b) => Number(b.name === currentContext) - Number(a.name === currentContext))
    .map((config) => ({
      label: withoutIcons(config.name),
      description: [config.name === currentContext && 'current', fleet.configOf(config.name) && 'connected']
        .filter(Boolean)
        .join(', '),
      detail: 'error' in config ? `$(error) ${withoutIcons(config.error)}` : config.server,
      name: config.name,
    }));
  return orCancel(await vscode.window.showQuickPick(items, { placeHolder: 'Connect to…' })).name;
}

function offerSignInAtStartUp({ fleet, memory }: Services, cluster: Cluster): void {
  const config = fleet.configOf(cluster.name);
  if (cluster.status().state !== 'live' || !config?.signInCommand || memory.signInChoice(config) !== undefined) return;
  notify(
    'info',
    `May SyncSleuth run ${config.signInCommand} at start-up to sign in to ${config.name}? Alerts then work before you open its views.`,
    {
      Allow: () => memory.chooseSignIn(config, true),
      "Don't Allow": () => memory.chooseSignIn(config, false),
    },
  );
}
