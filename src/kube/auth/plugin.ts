// Decides when a sign-in plugin runs: one run at a time per credential, and none after a failure until the user asks.
import type { ContextConfig } from '../config/context.ts';
import { commandLine, type PluginConfig } from '../config/user.ts';
import { messageOf, SignInError } from '../errors.ts';
import type { Host } from '../host.ts';
import type { Timing } from '../timing.ts';
import type { Credential, CredentialSource } from './credential.ts';
import { execInfo, type Issued, runPlugin } from './plugin-run.ts';

interface SignIn {
  /** One for each client that shares it. */
  listeners: Set<() => void>;
  /** Pending while the plugin runs, and kept when it fails. */
  outcome?: Promise<Issued>;
  issued?: Issued;
  failed?: boolean;
  cancel?: () => void;
}

const signIns = new Map<string, SignIn>();

export function pluginCredentials(
  config: ContextConfig,
  plugin: PluginConfig,
  host: Host,
  timing: Timing,
  onSignedIn: () => void,
): CredentialSource {
  const info = execInfo(plugin, config.cluster);
  const key = JSON.stringify([plugin.command, plugin.args, plugin.env, info]);
  const signIn: SignIn = signIns.get(key) ?? { listeners: new Set() };
  signIns.set(key, signIn);
  signIn.listeners.add(onSignedIn);

  const forget = () => Object.assign(signIn, { outcome: undefined, issued: undefined, failed: false });

  function start(): Promise<Issued> {
    const { result, onOutput, cancel } = runPlugin(plugin, info, timing);
    host.log.info(`${config.name}: signing in with ${plugin.command}`);
    signIn.cancel = cancel;
    const done = result.then(
      (issued) => {
        signIn.issued = issued;
        signIn.listeners.forEach((listener) => listener());
      },
      () => {
        signIn.failed = true;
        // The reason quotes the plugin, which may print anything.
        host.log.warn(`${config.name}: signing in with ${plugin.command} failed`);
      },
    );
    signIn.outcome = result;
    host.onSignIn({ context: config.name, command: commandLine(plugin), onOutput, cancel, done });
    return result;
  }

  const source = {
    async get() {
      if (signIn.issued && signIn.issued.expiresAt <= timing.now()) forget();
      try {
        return (await (signIn.outcome ?? start())).credential;
      } catch (error) {
        throw new SignInError(`Can't sign in to context "${config.name}": ${messageOf(error)}`);
      }
    },
    discard(credential: Credential) {
      if (signIn.issued?.credential === credential) forget();
    },
    allowRetry() {
      if (signIn.failed) forget();
    },
    close() {
      if (!signIn.listeners.delete(onSignedIn) || signIn.listeners.size > 0) return;
      signIn.cancel?.();
      signIns.delete(key);
    },
  };
  // To connect a context is to ask.
  source.allowRetry();
  return source;
}
