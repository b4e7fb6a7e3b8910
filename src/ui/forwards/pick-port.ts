import * as vscode from 'vscode';
import { isDeployer } from '../../model/gitops.ts';
import { SERVICE } from '../../model/kinds.ts';
import type { Model } from '../../model/model.ts';
import { describe, isKind, type Ref } from '../../model/resource.ts';
import { isPortNumber, isTcp, MAX_PORT, offersOf, type Port } from '../../operations/forwards/ports.ts';
import { orCancel } from '../commands/call.ts';
import { withoutIcons } from '../text.ts';

export interface PickedPort {
  target: Ref;
  port?: Port;
  localPort?: number;
}

/** Offers the declared ports by name, and takes a typed `PORT` or `LOCAL:PORT` as kubectl does. */
export async function pickPort(model: Model, ref: Ref): Promise<PickedPort> {
  const offers = offersOf(model, ref).filter(isTcp);
  // There is nothing to type either, and the forward will say why.
  if (offers.length === 0 && (isKind(ref, SERVICE) || isDeployer(ref))) return { target: ref };
  const itemsFor = (typed: string) => {
    const [, local, wanted = ''] = /^(?:(\d+):)?(.*)$/.exec(typed.trim()) ?? [];
    const localPort = local ? Number(local) : undefined;
    const item = (label: string, description: string, target: Ref, port: Port) => ({
      label: withoutIcons(local ? `localhost:${local} → ${label}` : label),
      description: withoutIcons(description),
      alwaysShow: true,
      answer: { target, port, localPort },
    });
    const items = offers
      .filter(({ name, number, target }) =>
        `${name ?? ''} ${number} ${isDeployer(ref) ? target.name : ''}`.includes(wanted),
      )
      .map(({ name, number, target }) =>
        item(name ?? String(number), `${name ? `${number} · ` : ''}${describe(target)}`, target, name ?? number),
      );
    const number = Number(wanted);
    const isUndeclared = isPortNumber(number) && !isKind(ref, SERVICE) && !offers.some((one) => one.number === number);
    return isUndeclared ? [...items, item(wanted, 'not declared', ref, number)] : items;
  };

  const picker = vscode.window.createQuickPick<ReturnType<typeof itemsFor>[number]>();
  picker.title = withoutIcons(`Forward to ${describe(ref)} in ${ref.context}`);
  picker.placeholder = offers[0]
    ? `Pick a port, or type LOCAL:PORT such as 3000:${offers[0].name ?? offers[0].number}`
    : `It declares no ports. Type a number up to ${MAX_PORT}, or LOCAL:PORT`;
  picker.items = itemsFor('');
  const { promise, resolve } = Promise.withResolvers<PickedPort | undefined>();
  picker.onDidChangeValue((typed) => (picker.items = itemsFor(typed)));
  picker.onDidAccept(() => picker.selectedItems[0] && resolve(picker.selectedItems[0].answer));
  picker.onDidHide(() => resolve(undefined));
  picker.show();
  return orCancel(await promise.finally(() => picker.dispose()));
}
