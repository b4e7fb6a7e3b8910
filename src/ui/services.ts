import * as vscode from 'vscode';
import { Diagnosis } from '../diagnosis/diagnosis.ts';
import { Fleet } from '../fleet/fleet.ts';
import { Memory } from '../fleet/memory.ts';
import { Mutes } from '../fleet/mutes.ts';
import { Model } from '../model/model.ts';
import { onScheduledError, shallowRef } from '../model/reactive.ts';
import { fleetSettings, proxySettings } from './settings.ts';
import { askAboutNewServer, showSignIn } from './sign-in.ts';

/** The long-lived parts, made once and handed to whatever needs them. */
export type Services = ReturnType<typeof createServices>;

export function createServices(extension: vscode.ExtensionContext) {
  const log = vscode.window.createOutputChannel('SyncSleuth', { log: true });
  onScheduledError((error) => log.error(error as Error));
  const model = new Model();
  const diagnosis = new Diagnosis();
  const start = async () => {
    const loaded = await import('../fleet/machinery.ts');
    extension.subscriptions.push(loaded.diagnose(model, diagnosis));
    return loaded;
  };
  let started: ReturnType<typeof start> | undefined;
  const machinery = () => (started ??= start());
  const memory = new Memory(extension.workspaceState, extension.globalState);
  const fleet = new Fleet(model, {
    log,
    memory,
    machinery,
    settings: fleetSettings,
    proxy: proxySettings,
    onSignIn: showSignIn,
    onRetargeted: askAboutNewServer,
  });
  extension.subscriptions.push(log);
  return {
    extension,
    log,
    model,
    diagnosis,
    memory,
    fleet,
    /** Loads what the first connection needs. */
    warmUp: () => machinery().then((loaded) => loaded.warmUp()),
    mutes: new Mutes(extension.workspaceState),
    /** Commands wait for the remembered contexts, so that a key pressed at start-up finds them. */
    restored: memory.contexts().length > 0 ? fleet.restore().catch((error: Error) => log.error(error)) : undefined,
    /** True until the views know whether there is a context to show. */
    isStarting: shallowRef(true),
    /** Disposed when the extension ends. */
    keep: (...disposables: { dispose(): unknown }[]): void => void extension.subscriptions.push(...disposables),
  };
}
