import * as vscode from 'vscode';
import type { Cluster } from '../../cluster/cluster.ts';
import { type Category, candidatesOf } from '../../fleet/candidates.ts';
import { shownStateOf } from '../../fleet/shown-state.ts';
import { until } from '../../model/reactive.ts';
import type { Ref } from '../../model/resource.ts';
import type { Services } from '../services.ts';
import { withoutIcons } from '../text.ts';
import { ICONS } from '../views/icons.ts';

export interface Wanted {
  /** The quick pick's placeholder, such as "Open the logs of…". */
  prompt: string;
  among: readonly Category[];
  accepts?: (ref: Ref) => boolean;
  /** A plain target need not exist yet. */
  mayBeMissing?: boolean;
  /** An item for each context, ahead of the objects. */
  first?: (cluster: Cluster) => vscode.QuickPickItem & { ref: Ref };
  /** A last item, for a target that can't be listed. */
  orElse?: { label: string; ask(typed: string): Promise<Ref> };
}

/** The editor takes seconds over a large cluster's objects, so it gets only the best matches of what is typed. */
const MAX_ITEMS = 200;

interface Item extends vscode.QuickPickItem {
  target?(): Ref | Promise<Ref>;
}

export async function pickTarget(services: Services, wanted: Wanted, context?: string): Promise<Ref> {
  const { fleet } = services;
  if (fleet.all().length === 0) await fleet.connect();
  const clusters = context === undefined ? fleet.all() : [fleet.get(context)];

  const failures = clusters.flatMap((cluster) => {
    const { state, error } = cluster.status();
    return state === 'failed' ? (error ?? []) : [];
  });
  if (failures.length === clusters.length) throw new Error(failures.join(' '));

  const picker = vscode.window.createQuickPick<Item>();
  Object.assign(picker, { placeholder: wanted.prompt, matchOnDescription: true, busy: true });
  let candidates: Ref[] = [];
  const showMatches = () => {
    const words = picker.value
      .toLowerCase()
      .split(/[\s/]+/)
      .filter(Boolean);
    const isMatch = (ref: Ref) =>
      words.every((word) =>
        `${ref.name} ${ref.kind} ${ref.namespace ?? ''} ${ref.context}`.toLowerCase().includes(word),
      );
    const matches = candidates.values().filter(isMatch).take(MAX_ITEMS).toArray();
    const items = matches.map((ref) => itemOf(services, ref, clusters.length > 1));
    const { first, orElse } = wanted;
    const heads = first ? clusters.map(first).filter(({ ref }) => isMatch(ref)) : [];
    items.unshift(...heads.map((head) => ({ ...head, target: () => head.ref })));
    const typed = picker.value;
    if (orElse) items.push({ label: orElse.label, alwaysShow: true, target: () => orElse.ask(typed) });
    const isEmpty = candidates.length === 0 && items.length === 0 && !picker.busy;
    picker.items = isEmpty ? [{ label: 'There is nothing here that this command applies to.' }] : items;
  };
  const load = () => {
    picker.busy = clusters.some((cluster) => !cluster.isLoaded());
    candidates = candidatesOf(services, clusters, wanted.among).filter(wanted.accepts ?? Boolean);
    showMatches();
  };

  const closed = new AbortController();
  const { promise, resolve } = Promise.withResolvers<Item | undefined>();
  picker.onDidChangeValue(showMatches);
  picker.onDidAccept(() => resolve(picker.selectedItems[0]));
  picker.onDidHide(() => resolve(undefined));
  load();
  picker.show();
  for (const cluster of clusters)
    if (!cluster.isLoaded()) until(() => cluster.isLoaded(), closed.signal).then(load, () => {});

  const picked = await promise;
  closed.abort();
  picker.dispose();
  if (!picked?.target) throw new vscode.CancellationError();
  return await picked.target();
}

function itemOf(services: Services, ref: Ref, namesContext: boolean): Item {
  const { state, summary } = shownStateOf(services, ref);
  const description = [ref.kind, ref.namespace, namesContext && ref.context, summary].filter(Boolean).join(' · ');
  const iconPath = new vscode.ThemeIcon(ICONS[state].id);
  return {
    label: withoutIcons(ref.name),
    description: withoutIcons(description),
    iconPath,
    alwaysShow: true,
    target: () => ref,
  };
}
