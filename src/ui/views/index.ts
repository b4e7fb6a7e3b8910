import * as vscode from 'vscode';
import { EVERYTHING } from '../../fleet/candidates.ts';
import { hasLoadedOrFailed } from '../../fleet/report.ts';
import { statusWords } from '../../fleet/shown-state.ts';
import { counted } from '../../model/format.ts';
import { isDeployer } from '../../model/gitops.ts';
import { REPLICA_SET } from '../../model/kinds.ts';
import { ancestorsOf } from '../../model/ownership.ts';
import { react, shallowRef, untracked } from '../../model/reactive.ts';
import { isKind, keyOf } from '../../model/resource.ts';
import { type Call, orCancel } from '../commands/call.ts';
import { registerCommands } from '../commands/register.ts';
import type { Services } from '../services.ts';
import { failureRows } from './failure-rows.ts';
import { type Filter, gitOpsRows, hasFirstRows } from './gitops-rows.ts';
import { nodeRows } from './node-rows.ts';
import { perContext } from './notes.ts';
import type { Row } from './row.ts';
import { Tree } from './tree.ts';

/** For this long the first rows are awaited; after it, the views say what they are waiting for. */
const FIRST_ROWS_PATIENCE_MS = 1500;

/** Returns a reactive test of whether any of them is on screen. */
export function registerViews(services: Services): () => boolean {
  const { fleet, model, diagnosis, mutes } = services;
  const filter = shallowRef<Filter>({ text: '', isFailingOnly: false });
  const isPatient = shallowRef(true);
  let patience: NodeJS.Timeout | undefined;
  const isReady = () => {
    patience ??= setTimeout(() => (isPatient.value = false), FIRST_ROWS_PATIENCE_MS);
    const hasRows = fleet.all().length === 0 || fleet.all().some(({ name }) => hasFirstRows(model, name));
    return !isPatient.value || (!services.isStarting.value && hasRows);
  };

  const isLoading = () => fleet.all().some((one) => !hasLoadedOrFailed(one) && one.status().state !== 'connecting');
  const treeOf = (name: string, rows: () => Row[]) => new Tree(`syncsleuth.${name}`, { rows, isReady, isLoading });
  const failures = treeOf('failures', () => failureRows(services));
  const gitOps = treeOf('gitops', () => perContext(services, (one) => gitOpsRows(services, one, () => filter.value)));
  const nodes = treeOf('nodes', () => perContext(services, (one) => nodeRows(services, one)));

  const showHeadings = () => {
    const [only, other] = fleet.all();
    const status = other ? undefined : only?.status();
    const { text, isFailingOnly } = filter.value;
    const name =
      status && `${only?.name}${['live', 'snapshot'].includes(status.state) ? '' : ` · ${statusWords(status)}`}`;
    const description = [name, isFailingOnly && 'failing only', text && `"${text}"`].filter(Boolean).join(' · ');
    // Rows cut long text short, and this is text that must be read whole.
    const words = status?.state === 'stale' ? `Data is ${statusWords(status)}. ` : '';
    failures.view.show({ description: name });
    gitOps.view.show({ description, message: status?.error && words + status.error });
    nodes.view.show({ description: name, message: words || undefined });
    void vscode.commands.executeCommand('setContext', 'syncsleuth.failingOnly', isFailingOnly);
    void vscode.commands.executeCommand('setContext', 'syncsleuth.filtered', !!text);
  };
  const showBadge = () => {
    const value = mutes.divide(diagnosis.headlines()).active.length;
    failures.view.show({ badge: value > 0 ? { value, tooltip: counted(value, 'failure') } : undefined });
  };
  const trees = [failures, gitOps, nodes];
  // A hidden view rests, but must not come back with the rows of another cluster, or with stale ones as live.
  const followContexts = () => {
    for (const cluster of fleet.all()) cluster.status();
    untracked(() => trees.filter(({ view }) => !view.isVisible.value).forEach(({ pacer }) => void pacer.hurry()));
  };
  services.keep(...trees, react(showHeadings), react(showBadge), react(followContexts));

  const change = (to: Partial<Filter>) => {
    filter.value = { ...filter.value, ...to };
    if (isLoading()) void gitOps.pacer.hurry();
  };
  const commands = {
    async filter(call: Call) {
      const ask = () =>
        vscode.window.showInputBox({
          prompt: 'Show only rows with these words in a name, namespace or kind',
          value: filter.value.text,
        });
      change({ text: (call.option('text', 'string') ?? orCancel(await ask())).trim() });
    },
    clearFilter: () => change({ text: '' }),
    showFailingOnly: () => change({ isFailingOnly: true }),
    showAll: () => change({ isFailingOnly: false }),
    narrowNamespaces: () => vscode.commands.executeCommand('workbench.action.openSettings', 'syncsleuth.namespaces'),
    async reveal(call: Call) {
      const ref = await call.target({ prompt: 'Reveal…', among: EVERYTHING });
      if (ref.kind === 'Node') return nodes.reveal([keyOf(ref)]);
      const upwards = [ref, ...ancestorsOf(model, ref)].filter((step) => !isKind(step, REPLICA_SET));
      const top = upwards.findIndex(isDeployer);
      change({ text: '', isFailingOnly: false });
      await gitOps.reveal(
        upwards
          .slice(0, top < 0 ? undefined : top + 1)
          .reverse()
          .map(keyOf),
      );
    },
  };
  registerCommands(services, Object.keys(commands) as (keyof typeof commands)[], () => Promise.resolve(commands));
  return () => trees.some(({ view }) => view.isVisible.value);
}
