import * as vscode from 'vscode';
import type { Cluster } from '../../cluster/cluster.ts';
import type { Finding } from '../../diagnosis/finding.ts';
import { statusWords } from '../../fleet/shown-state.ts';
import { locate, resolveTarget, whenLoaded } from '../../fleet/targets.ts';
import { describe, type Ref, refOf } from '../../model/resource.ts';
import type { Services } from '../services.ts';
import { readOnlyGlobs } from '../settings.ts';
import { withoutIcons } from '../text.ts';
import { pickTarget, type Wanted } from './pick-target.ts';
import { type About, Subject } from './subject.ts';

interface OptionTypes {
  string: string;
  number: number;
  boolean: boolean;
}

/** One run of a command: from a row, from the palette, or with a plain target. */
export class Call {
  /** False for a plain target, with which a command asks nothing but a safety confirmation. */
  readonly isInteractive: boolean;
  /** Unchecked. `option` checks the simple ones. */
  readonly options: Record<string, unknown>;
  readonly about: About;

  constructor(
    readonly services: Services,
    argument: unknown,
  ) {
    // A view's title buttons pass `{ $treeViewId }`, and an editor's pass its Uri.
    const isFromEditor = argument == null || argument instanceof vscode.Uri || Object.hasOwn(argument, '$treeViewId');
    this.isInteractive = isFromEditor || argument instanceof Subject;
    this.about = argument instanceof Subject ? argument.about : {};
    this.options = this.isInteractive ? (this.about.options ?? {}) : { ...(argument as object) };
  }

  option<T extends keyof OptionTypes>(name: string, type: T): OptionTypes[T] | undefined {
    const value = this.options[name] ?? undefined;
    if (value === undefined || typeof value === type) return value as OptionTypes[T] | undefined;
    throw new Error(`"${name}" must be a ${type}, not ${JSON.stringify(value)}.`);
  }

  /** The finding whose row or link was used. */
  get finding(): Finding | undefined {
    return this.about.findingId === undefined ? undefined : this.services.diagnosis.get(this.about.findingId);
  }

  /** The object to act on, once its context has loaded: the row's, the plain target's, or the user's pick among `wanted`. */
  async target(wanted: Wanted): Promise<Ref> {
    if (this.isInteractive) {
      const ref = refOf(this.about.ref ?? (await pickTarget(this.services, wanted, this.about.context)));
      // Rows show before all pods have loaded, and a choice among some of them would be wrong.
      if (!this.options.clicked) await whenLoaded(this.services.fleet, ref.context);
      return ref;
    }
    const ref = await resolveTarget(this.services.fleet, this.options);
    if (!wanted.mayBeMissing) await locate(this.services, ref);
    return ref;
  }

  /** The context to act on: the row's, the named one, the only one, or the user's pick. */
  async cluster(prompt: string): Promise<Cluster> {
    const { fleet } = this.services;
    const named = this.about.context ?? this.about.ref?.context ?? this.option('context', 'string');
    if (named !== undefined || !this.isInteractive || fleet.all().length < 2) return fleet.get(named);
    const items = fleet
      .all()
      .map((cluster) => ({ label: withoutIcons(cluster.name), description: statusWords(cluster.status()), cluster }));
    return orCancel(await vscode.window.showQuickPick(items, { placeHolder: prompt })).cluster;
  }

  /** Call it before any write, shell or exec. It refuses snapshots and read-only contexts, `confirmed` or not. */
  async assertWritable(context: string): Promise<void> {
    this.services.fleet.live(context);
    const globs = readOnlyGlobs();
    if (globs.length > 0) (await import('../../fleet/read-only.ts')).assertWritable(context, globs);
  }

  /** `assertWritable`, then a dialog such as "Restart Deployment shop/web in prod?", unless `confirmed` was given. */
  async confirm(action: string, ref: Ref, detail?: string): Promise<void> {
    await this.assertWritable(ref.context);
    if (this.option('confirmed', 'boolean')) return;
    const cluster = this.services.fleet.live(ref.context);
    const question = `${action} ${describe(ref)} in ${ref.context}?`;
    const button = action.replace(/ (on|in|of|for|to)$/, '');
    orCancel(await vscode.window.showWarningMessage(question, { modal: true, detail }, button));
    // The name may have come to mean another server while the dialog was open.
    cluster.signal.throwIfAborted();
  }
}

/** Ends the command quietly when the user has dismissed a question. */
export function orCancel<T>(answer: T | undefined): T {
  if (answer === undefined) throw new vscode.CancellationError();
  return answer;
}
