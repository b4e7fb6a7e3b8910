import * as vscode from 'vscode';
import { counted } from '../../model/format.ts';
import { POD, type Pod } from '../../model/kinds.ts';
import type { Model } from '../../model/model.ts';
import { podsOf } from '../../model/ownership.ts';
import { rankPods } from '../../model/pod-choice.ts';
import { describe, isKind, keyOf, type Ref } from '../../model/resource.ts';
import { isLabelSelector, ordinalOf, scopeOf, type Selection } from '../../operations/shells/pod-selection.ts';
import { orCancel } from '../commands/call.ts';

const MAX_SUGGESTIONS = 100;
/** Labels that only repeat a pod's name, ordinal or revision. */
const BOOKKEEPING = /(pod-name|pod-index|completion-index|-hash|-generation|controller-uid)=/;

type Item = vscode.QuickPickItem & { pods?: Selection };

export async function askPods(model: Model, target: Ref): Promise<Selection> {
  const scope = scopeOf(model, target, 'all');
  if (isKind(scope, POD)) return 'this';
  const ranked = rankPods(model, podsOf(model, scope), 'serve');
  const pods = ranked.map(({ pod }) => pod);
  const healthy = ranked.filter(({ eligible }) => eligible);
  const clicked = ranked.find(({ pod }) => pod.key === keyOf(target));
  const ordinals = ranked
    .flatMap(({ pod, reason }) => {
      const ordinal = ordinalOf(pod);
      return ordinal === undefined ? [] : { ordinal, description: `${pod.name} · ${reason}` };
    })
    .sort((a, b) => a.ordinal - b.ordinal)
    .slice(0, MAX_SUGGESTIONS);
  const items: Item[] = [
    ...(clicked
      ? [{ label: 'This pod', description: `${target.name} · ${clicked.reason}`, pods: 'this' as const }]
      : []),
    { label: 'Any healthy pod', pods: 'any' },
    { label: 'All healthy pods', description: `${healthy.length} of ${pods.length}`, pods: 'all' },
    ...tellingLabels(pods),
    { label: 'Pods with a label…' },
    ...ordinals.map(({ ordinal, description }) => ({ label: `Ordinal ${ordinal}`, description, pods: { ordinal } })),
  ];
  const placeHolder = `Which pods of ${describe(scope)} in ${scope.context}?`;
  const picked = await vscode.window.showQuickPick(items, { placeHolder, matchOnDescription: true });
  return orCancel(picked).pods ?? { label: await askLabel() };
}

/** The labels that some of the pods have and others lack, such as `role=leader`. */
function tellingLabels(pods: Pod[]): Item[] {
  const pairs = pods.flatMap((pod) => Object.entries(pod.labels).map((pair) => ({ label: pair.join('='), pod })));
  return [...Map.groupBy(pairs, ({ label }) => label)]
    .filter(([label, having]) => having.length < pods.length && !BOOKKEEPING.test(label))
    .sort(([, a], [, b]) => a.length - b.length)
    .slice(0, MAX_SUGGESTIONS)
    .map(([label, having]) => ({
      label,
      description: having.length === 1 ? having[0]?.pod.name : counted(having.length, 'pod'),
      pods: { label },
    }));
}

async function askLabel(): Promise<string> {
  const validateInput = (text: string) =>
    isLabelSelector(text) ? undefined : 'Give key=value, key!=value, key or !key; join several with commas.';
  return orCancel(await vscode.window.showInputBox({ placeHolder: 'role=leader', validateInput }));
}
