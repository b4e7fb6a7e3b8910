import * as vscode from 'vscode';
import { counted } from '../../model/format.ts';
import { describe } from '../../model/resource.ts';
import { assertHasReplicas, loadOwnerChains } from '../../operations/shells/owner-chain.ts';
import { choosePods, parseSelection } from '../../operations/shells/pod-selection.ts';
import * as runner from '../../operations/shells/run-on-pods.ts';
import { commandLine, runReport } from '../../operations/shells/run-report.ts';
import { type Call, orCancel } from '../commands/call.ts';
import { withProgress } from '../notify.ts';
import { askPods } from './ask-pods.ts';
import { askContainer } from './pod-shells.ts';
import { showRunReport } from './run-document.ts';

/** A user can cancel, but a caller would wait for ever. */
const CALLER_TIMEOUT_S = 60;
const MAX_NAMED_PODS = 10;

/** Never stored: a command can hold a password. */
let lastLine = '';

export async function runOnPods(call: Call): Promise<runner.RunResult> {
  const { model, fleet } = call.services;
  const { isInteractive, options } = call;
  const target = await call.target({ prompt: 'Run a command on the pods of…', among: ['workload', 'service', 'pod'] });
  await call.assertWritable(target.context);
  const cluster = fleet.live(target.context);
  const timeoutSeconds = runner.checkTimeout(call.option('timeoutSeconds', 'number'));
  assertHasReplicas(target);
  await loadOwnerChains(cluster, target);
  const run: runner.Run = {
    target,
    command: isInteractive
      ? await askLine(`${describe(target)} in ${target.context}`)
      : runner.parseCommand(options.command),
    pods: isInteractive ? await askPods(model, target) : parseSelection(options.pods, target),
    container: call.option('container', 'string'),
    timeoutSeconds: timeoutSeconds ?? (isInteractive ? undefined : CALLER_TIMEOUT_S),
  };
  const [first] = choosePods(model, run).chosen;
  if (first) run.container ??= await askContainer(call, first);
  const choice = choosePods(model, run);

  const names = choice.chosen.map(({ name }) => name);
  const pods = counted(names.length, 'pod');
  if (names.length > 1) {
    const listed = names.slice(0, MAX_NAMED_PODS).join(', ') + (names.length > MAX_NAMED_PODS ? ', …' : '');
    await call.confirm('Run on', choice.scope, `${commandLine(run.command)}\n\nruns on ${pods}: ${listed}`);
  }
  cluster.signal.throwIfAborted();
  const startMs = Date.now();
  const result = await withProgress(`Running on ${pods} in ${cluster.name}`, (signal, report) =>
    runner.runOnPods(cluster, run, choice, { signal, report }),
  );
  await showRunReport(call, choice.scope, runReport(choice.scope, run.command, result, startMs));
  return result;
}

async function askLine(place: string): Promise<string> {
  const line = await vscode.window.showInputBox({
    title: `Run on Pods: ${place}`,
    prompt: "The command, as you would type it in the pod's shell.",
    value: lastLine,
    ignoreFocusOut: true,
    validateInput: (text) => (text.trim() ? undefined : 'Type a command.'),
  });
  return (lastLine = orCancel(line).trim());
}
