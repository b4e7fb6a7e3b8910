import { basename } from 'node:path';
import type { Fields } from './fields.ts';

export interface PluginConfig {
  apiVersion: string;
  command: string;
  args: string[];
  env: Record<string, string>;
  installHint?: string;
  provideClusterInfo: boolean;
  needsTerminal: boolean;
}

/** Text from the kubeconfig itself, or a file that may be rotated. */
export type PemSource = { text: string } | { file: string };

export interface UserConfig {
  token?: string;
  tokenFile?: string;
  basic?: { username: string; password: string };
  certificate?: { cert: PemSource; key: PemSource };
  /** From the legacy `oidc` provider. */
  idToken?: string;
  plugin?: PluginConfig;
}

const PLUGIN_VERSIONS = ['client.authentication.k8s.io/v1', 'client.authentication.k8s.io/v1beta1'];

const PROVIDER_ADVICE = new Map([
  ['gcp', 'Install gke-gcloud-auth-plugin and run "gcloud container clusters get-credentials" again'],
  ['azure', 'Install kubelogin and run "kubelogin convert-kubeconfig"'],
  ['oidc', 'Run any kubectl command to get an id-token, or change to the kubelogin plugin'],
]);

export async function readUser(user: Fields): Promise<UserConfig> {
  const token = user.text('token')?.trim();
  const tokenFile = user.path('tokenFile');
  const [username, password = ''] = [user.text('username'), user.text('password')];
  if (username && (token || tokenFile)) throw user.fault('has both a token and a username; keep one');
  const basic = username ? { username, password } : undefined;
  const certificate = await readCertificate(user);

  const [exec, provider] = [user.child('exec'), user.child('auth-provider')];
  if (exec && provider) throw user.fault('has both exec and auth-provider; keep one');
  const hasOwnCredential = Boolean(token || tokenFile || basic || certificate);
  const plugin = exec && !hasOwnCredential ? readPlugin(exec) : undefined;
  return { token, tokenFile, basic, certificate, idToken: provider && readIdToken(provider), plugin };
}

async function readCertificate(user: Fields): Promise<UserConfig['certificate']> {
  const source = async (key: string) => {
    const pem = await user.pem(key);
    return pem && (pem.file ? { file: pem.file } : { text: pem.text });
  };
  const cert = await source('client-certificate');
  if (!cert) return undefined;
  const key = await source('client-key');
  if (!key) throw user.fault('has a client-certificate but no client-key');
  return { cert, key };
}

function readIdToken(provider: Fields): string {
  const name = provider.text('name') ?? '';
  const idToken = name === 'oidc' ? provider.child('config')?.text('id-token') : undefined;
  if (idToken) return idToken;
  const advice = PROVIDER_ADVICE.get(name) ?? 'Replace it with an exec plugin';
  throw provider.fault(`is the legacy provider "${name}", which can't sign in from here. ${advice}`);
}

function readPlugin(exec: Fields): PluginConfig {
  const command = exec.text('command');
  if (!command) throw exec.fault('has no command');
  const apiVersion = exec.text('apiVersion') ?? '';
  if (!PLUGIN_VERSIONS.includes(apiVersion)) {
    throw exec.fault(`needs the apiVersion ${PLUGIN_VERSIONS.join(' or ')}. Have your cloud's tool write it again`);
  }
  const env = exec.children('env').map((variable): [string, string] => {
    const name = variable.text('name');
    if (!name) throw variable.fault('has an entry without a name');
    return [name, variable.text('value') ?? ''];
  });
  return {
    apiVersion,
    command: basename(command) === command ? command : (exec.path('command') ?? command),
    args: exec.texts('args'),
    env: Object.fromEntries(env),
    installHint: exec.text('installHint')?.trim(),
    provideClusterInfo: exec.flag('provideClusterInfo'),
    needsTerminal: exec.text('interactiveMode') === 'Always',
  };
}

/** For showing: the values of flags such as `--oidc-client-secret` are masked. */
export function commandLine({ command, args }: PluginConfig): string {
  const secretFlag = /^(-[\w-]*(?:secret|password|token|api-?key))(=|$)/i;
  const shown = args.map((arg, index) => {
    const [, flag, equals] = secretFlag.exec(arg) ?? [];
    if (equals) return `${flag}=***`;
    return !arg.startsWith('-') && secretFlag.exec(args[index - 1] ?? '')?.[2] === '' ? '***' : arg;
  });
  return [command, ...shown].map((word) => (/\s|^$/.test(word) ? JSON.stringify(word) : word)).join(' ');
}

/** As request headers. */
export function readImpersonation(user: Fields): Record<string, string[]> {
  const extra = user.child('as-user-extra');
  const headers = Object.entries({
    'impersonate-user': [user.text('as') ?? []].flat(),
    'impersonate-uid': [user.text('as-uid') ?? []].flat(),
    'impersonate-group': user.texts('as-groups'),
    ...Object.fromEntries(extra?.keys().map((key) => [`impersonate-extra-${escapeKey(key)}`, extra.texts(key)]) ?? []),
  }).filter(([, values]) => values.length > 0);
  if (headers.length > 0 && !user.text('as')) throw user.fault('has as-uid, as-groups or as-user-extra without as');
  // Node writes headers as Latin-1, and the server reads UTF-8.
  const asBytes = (value: string) => Buffer.from(value).toString('latin1');
  return Object.fromEntries(headers.map(([name, values]) => [name, values.map(asBytes)]));
}

const escapeKey = (key: string) => encodeURIComponent(key).replaceAll('(', '%28').replaceAll(')', '%29');
