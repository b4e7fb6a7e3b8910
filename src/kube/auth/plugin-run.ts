// One run of an exec credential plugin.
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { finished } from 'node:stream/promises';
import { stripVTControlCharacters } from 'node:util';
import type { ClusterConfig } from '../config/context.ts';
import type { PluginConfig } from '../config/user.ts';
import { messageOf } from '../errors.ts';
import { type Timing, unlessAborted } from '../timing.ts';
import { bearer, type Credential } from './credential.ts';
import { checkPluginPolicy } from './policy.ts';

export interface Issued {
  credential: Credential;
  expiresAt: number;
}

interface ExecCredential {
  apiVersion?: string;
  status?: { token?: string; clientCertificateData?: string; clientKeyData?: string; expirationTimestamp?: string };
}

const KEPT_OUTPUT_CHARS = 4_000;
const LAST_WORDS_MS = 500;

/** The value of KUBERNETES_EXEC_INFO. */
export function execInfo({ apiVersion, provideClusterInfo }: PluginConfig, cluster: ClusterConfig): string {
  const details = {
    server: cluster.server,
    'tls-server-name': cluster.tlsServerName,
    'insecure-skip-tls-verify': cluster.insecure || undefined,
    'certificate-authority-data': cluster.ca && Buffer.from(cluster.ca).toString('base64'),
    'proxy-url': cluster.proxyUrl,
    'disable-compression': cluster.disableCompression || undefined,
    config: cluster.pluginConfig ?? null,
  };
  const spec = { cluster: provideClusterInfo ? details : undefined, interactive: false };
  return JSON.stringify({ kind: 'ExecCredential', apiVersion, spec });
}

export function runPlugin(plugin: PluginConfig, info: string, timing: Timing) {
  const stop = new AbortController();
  const stopBecause = (reason: string) => stop.abort(new Error(`${plugin.command} ${reason}. Refresh to try again.`));
  const deadline = setTimeout(stopBecause, timing.signInMs, `did not finish in ${timing.signInMs / 60_000} minutes`);
  const listeners: ((text: string) => void)[] = [];
  let output = '';

  async function run(): Promise<Issued> {
    const env: NodeJS.ProcessEnv = { ...process.env, ...plugin.env, KUBERNETES_EXEC_INFO: info };
    await checkPluginPolicy(plugin.command, env);
    // Unlike Node's spawn, it starts the .cmd wrappers that cloud tools install on Windows.
    const { spawn } = await import('cross-spawn');
    stop.signal.throwIfAborted();
    const child = spawn(plugin.command, plugin.args, { env, windowsHide: true });
    const { stdin, stdout, stderr } = child;
    stdin.on('error', () => {}).end();
    stderr.setEncoding('utf8').on('data', (chunk: string) => {
      const said = stripVTControlCharacters(chunk);
      output = (output + said).slice(-KEPT_OUTPUT_CHARS);
      listeners.forEach((listener) => listener(said));
    });
    // Not 'close': a browser that the plugin started may hold on to stderr.
    const exit = once(child, 'exit').catch((error: NodeJS.ErrnoException) => {
      if (error.code !== 'ENOENT') throw new Error(`${plugin.command} can't be started (${messageOf(error)}).`);
      const hint = plugin.installHint ?? 'Install it, or give its full path in the kubeconfig.';
      throw new Error(`the program ${plugin.command} was not found. ${hint}\nThe editor's PATH is ${env.PATH}`);
    });
    try {
      const [, printed] = await unlessAborted(Promise.all([exit, text(stdout)]), stop.signal);
      if (child.exitCode === 0) return parseCredential(printed, plugin, timing.now());
      await finished(stderr, { signal: AbortSignal.timeout(LAST_WORDS_MS) }).catch(() => {});
      const advice = plugin.needsTerminal ? 'It needs a terminal: sign in there with kubectl' : 'Mend that';
      const said = output.trim() ? `: ${output.trim()}` : '.';
      throw new Error(
        `${plugin.command} ended with ${child.signalCode ?? `code ${child.exitCode}`}${said}\n${advice}, then refresh.`,
      );
    } finally {
      child.kill('SIGKILL');
      stdout.destroy();
      stderr.destroy();
    }
  }

  return {
    result: run().finally(() => clearTimeout(deadline)),
    cancel: () => stopBecause('was cancelled'),
    onOutput: (listener: (text: string) => void) => {
      listeners.push(listener);
      if (output) listener(output);
    },
  };
}

function parseCredential(printed: string, { command, apiVersion }: PluginConfig, now: number): Issued {
  let answer: ExecCredential | null;
  try {
    answer = JSON.parse(printed.trim()) as ExecCredential | null;
  } catch {
    // The parser's message would quote the credential.
    throw new Error(`${command} printed something other than an ExecCredential in JSON.`);
  }
  if (answer?.apiVersion !== apiVersion) {
    throw new Error(
      `${command} answered with apiVersion ${answer?.apiVersion}, but the kubeconfig says ${apiVersion}.`,
    );
  }
  const { token, clientCertificateData: cert, clientKeyData: key, expirationTimestamp } = answer.status ?? {};
  if (!cert !== !key) throw new Error(`${command} gave only one of a client certificate and its key.`);
  if (!token && !cert) throw new Error(`${command} gave neither a token nor a client certificate.`);
  const expiresAt = Date.parse(expirationTimestamp ?? '');
  return {
    credential: { authorization: token ? bearer(token) : undefined, cert, key },
    // Expired on arrival means that a clock is wrong. Wait for a 401 rather than run for every request.
    expiresAt: expiresAt > now ? expiresAt : Infinity,
  };
}
