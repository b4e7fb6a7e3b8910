import type { Log } from './api.ts';

/** The editor's `http.proxy`, `http.noProxy` and `http.proxyStrictSSL`. */
export interface ProxySettings {
  url?: string;
  noProxy?: string[];
  strictSsl?: boolean;
}

export interface SignInRun {
  context: string;
  command: string;
  /** What the plugin tells the user, from its start. */
  onOutput(listener: (text: string) => void): void;
  cancel(): void;
  /** Resolves when the run ends, however it ends. */
  done: Promise<void>;
}

/** What a client needs from the editor. */
export interface Host {
  log: Log;
  proxy(): ProxySettings;
  onSignIn(run: SignInRun): void;
}
