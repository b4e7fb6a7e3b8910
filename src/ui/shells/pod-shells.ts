import * as vscode from 'vscode';
import type { Pod } from '../../model/kinds.ts';
import { rankPods } from '../../model/pod-choice.ts';
import { refOf } from '../../model/resource.ts';
import { ImageError } from '../../operations/shells/container-start.ts';
import { isRunning, placeOf, runningContainersOf, usualContainerOf } from '../../operations/shells/containers.ts';
import * as debug from '../../operations/shells/debug-shell.ts';
import { BUSYBOX_IMAGE } from '../../operations/shells/keeper.ts';
import { openPodShell, podToEnter } from '../../operations/shells/pod-shell.ts';
import { NoShellError } from '../../operations/shells/shell.ts';
import { type Call, orCancel } from '../commands/call.ts';
import { runCommand } from '../commands/subject.ts';
import { withProgress } from '../notify.ts';
import { settings } from '../settings.ts';
import { changeSetting, withRemedies } from './remedies.ts';
import { showTerminal } from './terminal.ts';

export async function openShell(call: Call): Promise<void> {
  const { cluster, pod, container } = await chooseContainer(call, 'Open a shell in…', false);
  const openDebug = () => runCommand('openDebugShell', { ref: refOf(pod), options: { container } });
  const advice = 'Open Debug Shell adds a container with a shell.';
  await withRemedies(call, [{ when: NoShellError, advice, buttons: { 'Open Debug Shell': openDebug } }], async () => {
    const shell = await withProgress(`Opening a shell in ${pod.name}`, (signal) =>
      openPodShell(cluster, pod, container, signal),
    );
    const notes = [`Container ${container} of ${placeOf(pod)}${stateNote(call, pod)}`];
    showTerminal(shell, { cluster, nodeName: pod.spec.nodeName, title: pod.name, icon: 'terminal', notes });
  });
}

export async function openDebugShell(call: Call): Promise<void> {
  const { cluster, pod, container: target } = await chooseContainer(call, 'Open a debug shell in…', true);
  await debug.checkDebuggable(cluster.model, pod, target);
  const image = settings().get<string>('debugShell.image')?.trim() || BUSYBOX_IMAGE;
  const detail = `This adds a container of ${image}. It ends with the shell, but stays listed in the pod for good.`;
  await call.confirm('Debug', pod, detail);
  await withRemedies(
    call,
    [changeSetting(ImageError, 'an image that the node can pull', 'debugShell.image')],
    async () => {
      const shell = await withProgress(`Adding a debug container to ${pod.name}`, (signal, report) =>
        debug.openDebugShell(cluster, pod, { target, image, signal, report }),
      );
      const notes = [
        `Debug container in ${placeOf(pod)}${stateNote(call, pod)}`,
        isRunning(pod, target)
          ? `It shares the processes of container ${target}, whose files are in /proc/PID/root.`
          : `Container ${target} is not running, so only the pod's network is shared.`,
      ];
      showTerminal(shell, { cluster, nodeName: pod.spec.nodeName, title: `debug ${pod.name}`, icon: 'debug', notes });
    },
  );
}

async function chooseContainer(call: Call, prompt: string, mayBeDown: boolean) {
  const named = call.option('container', 'string');
  const target = await call.target({ prompt, among: ['workload', 'pod'] });
  await call.assertWritable(target.context);
  const cluster = call.services.fleet.live(target.context);
  const pod = await podToEnter(cluster, target, mayBeDown);
  const container = named ?? (await askContainer(call, pod)) ?? usualContainerOf(pod);
  cluster.signal.throwIfAborted();
  return { cluster, pod, container };
}

/** Asks only where there is a choice that the pod does not make itself. */
export async function askContainer(call: Call, pod: Pod): Promise<string | undefined> {
  const usual = usualContainerOf(pod);
  const names = [...new Set([usual, ...runningContainersOf(pod)])];
  const isDeclared = pod.annotations['kubectl.kubernetes.io/default-container'] === usual;
  if (!call.isInteractive || names.length < 2 || (isDeclared && isRunning(pod, usual))) return undefined;
  const items = names.map((label) => ({ label, description: isRunning(pod, label) ? undefined : 'not running' }));
  return orCancel(await vscode.window.showQuickPick(items, { placeHolder: `Which container of ${pod.name}?` })).label;
}

function stateNote({ services }: Call, pod: Pod): string {
  const [ranked] = rankPods(services.model, [pod], 'serve');
  return ranked?.eligible ? '.' : `. The pod is ${ranked?.reason}.`;
}
