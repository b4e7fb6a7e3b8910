import * as vscode from 'vscode';
import type { LiveCluster } from '../../cluster/live-cluster.ts';
import { NAMESPACE, NODE } from '../../model/kinds.ts';
import { describe, isKind, type Ref } from '../../model/resource.ts';
import { ImageError, NoRoomError } from '../../operations/shells/container-start.ts';
import { placeOf } from '../../operations/shells/containers.ts';
import { likelyNamespaces, NotAdmittedError } from '../../operations/shells/node-admission.ts';
import { imageFor, LIFETIME_HOURS } from '../../operations/shells/node-pod.ts';
import * as nodeShell from '../../operations/shells/node-shell.ts';
import { podToEnter } from '../../operations/shells/pod-shell.ts';
import type { Call } from '../commands/call.ts';
import { runCommand } from '../commands/subject.ts';
import { withProgress } from '../notify.ts';
import { settings } from '../settings.ts';
import { changeSetting, type Remedy, withRemedies } from './remedies.ts';
import { ownerId } from './sweep.ts';
import { showTerminal } from './terminal.ts';
import { noteUsedNamespace } from './used-namespace.ts';

export async function openNodeShell(call: Call): Promise<void> {
  const target = await call.target({ prompt: 'Open a shell on…', among: ['node'] });
  await call.assertWritable(target.context);
  const cluster = call.services.fleet.live(target.context);
  const node = await nodeBehind(cluster, target);
  const named = call.option('podNamespace', 'string') ?? settings().get<string>('nodeShell.namespace')?.trim();
  const options = {
    owner: ownerId(),
    image: settings().get<string>('nodeShell.image')?.trim(),
    critical: call.option('critical', 'boolean'),
    namespaces: named ? [named] : likelyNamespaces(cluster, target.namespace),
  };
  const title = `Opening a shell on ${node.name}`;

  await withRemedies(call, remediesFor(call, cluster, node), async () => {
    const plan = await withProgress(title, (signal) => nodeShell.planNodeShell(cluster, node, options, signal));
    const detail = [
      `This gives full control of the node, through a privileged pod of ${imageFor(plan.host, options.image)} in namespace ${plan.namespace}. The pod is deleted when the shell ends, and stops after ${LIFETIME_HOURS} hours.`,
      ...(options.critical ? ['It is a critical pod: the kubelet may evict other pods to make room for it.'] : []),
    ];
    await call.confirm('Open Shell on', node, detail.join('\n\n'));
    void noteUsedNamespace(call.services, cluster.name, plan.namespace);
    const shell = await withProgress(title, (signal, report) =>
      nodeShell.openNodeShell(cluster, plan, { signal, report }),
    );
    const pod = `${plan.namespace}/${plan.manifest.metadata?.name}`;
    const notes = [`${describe(node)} in ${node.context}, through Pod ${pod}, for up to ${LIFETIME_HOURS} hours.`];
    showTerminal(shell, { cluster, nodeName: node.name, title: `node ${node.name}`, icon: 'server', notes });
  });
}

async function nodeBehind(cluster: LiveCluster, target: Ref): Promise<Ref> {
  if (isKind(target, NODE)) return target;
  const pod = await podToEnter(cluster, target, true);
  if (!pod.spec.nodeName) throw new Error(`${placeOf(pod)} is not on a node yet.`);
  return { context: target.context, group: NODE.group, kind: NODE.kind, name: pod.spec.nodeName };
}

function remediesFor(call: Call, cluster: LiveCluster, node: Ref): Remedy[] {
  const retry = (more: object) => runCommand('openNodeShell', { ref: node, options: { ...call.options, ...more } });
  const chooseNamespace = async () => {
    const prompt = 'The namespace for the privileged pod';
    const names = cluster.model.ofKind(cluster.name, NAMESPACE).map(({ name }) => name);
    const podNamespace = await (names.length > 0
      ? vscode.window.showQuickPick(names.sort(), { placeHolder: prompt })
      : vscode.window.showInputBox({ prompt }));
    if (podNamespace) await retry({ podNamespace });
  };
  return [
    changeSetting(ImageError, 'an image that the node can pull', 'nodeShell.image'),
    {
      ...changeSetting(NotAdmittedError, 'a namespace that admits it', 'nodeShell.namespace'),
      buttons: { 'Choose Namespace…': chooseNamespace },
    },
    {
      when: NoRoomError,
      advice: 'A critical pod ("critical": true) gets in, but may evict others.',
      buttons: { 'Retry as Critical Pod…': () => retry({ critical: true }) },
    },
  ];
}
