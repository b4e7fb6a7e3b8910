import { hash } from 'node:crypto';
import { parseProxyUrl } from '../net/proxy.ts';
import type { Fields } from './fields.ts';
import type { Entries } from './file.ts';
import { commandLine, readImpersonation, readUser, type UserConfig } from './user.ts';

export interface ClusterConfig {
  /** With its path prefix, and no slash at the end. */
  server: string;
  ca?: string;
  tlsServerName?: string;
  insecure: boolean;
  proxyUrl?: string;
  disableCompression: boolean;
  /** What the cluster's entry has to say to sign-in plugins. */
  pluginConfig?: unknown;
}

export interface ContextConfig {
  name: string;
  server: string;
  namespace?: string;
  /** Digest of the server and its CA: if it changes, this may be another cluster. */
  identity: string;
  /** Digest of all that the connection depends on. Token and certificate files count by path: the client rereads them. */
  fingerprint: string;
  /** Set when connecting runs a program. */
  signInCommand?: string;
  cluster: ClusterConfig;
  user: UserConfig;
  impersonation: Record<string, string[]>;
}

const digest = (value: unknown) => hash('sha256', JSON.stringify(value));

export async function resolveContext(name: string, context: Fields, entries: Entries): Promise<ContextConfig> {
  const referenced = (section: 'cluster' | 'user') => {
    const reference = context.text(section);
    const entry = reference === undefined ? undefined : entries[section].get(reference);
    if (reference && !entry) throw context.fault(`names the ${section} "${reference}", which no kubeconfig defines`);
    return entry;
  };

  const clusterEntry = referenced('cluster');
  if (!clusterEntry) throw context.fault('names no cluster');
  const cluster = await readCluster(clusterEntry);
  // Credentials never travel in the clear.
  const isSecure = cluster.server.startsWith('https:');
  const userEntry = isSecure ? referenced('user') : entries.user.get(context.text('user') ?? '');
  const user = userEntry && isSecure ? await readUser(userEntry) : {};
  const impersonation = userEntry ? readImpersonation(userEntry) : {};
  const namespace = context.text('namespace');
  return {
    name,
    server: cluster.server,
    namespace,
    identity: digest([cluster.server, cluster.ca?.replace(/\s/g, '')]),
    fingerprint: digest([cluster, user, impersonation, namespace]),
    signInCommand: user.plugin && commandLine(user.plugin),
    cluster,
    user,
    impersonation,
  };
}

async function readCluster(cluster: Fields): Promise<ClusterConfig> {
  const server = cluster.text('server')?.trim();
  if (!server) throw cluster.fault('has no server');
  const url = URL.parse(server.includes('://') ? server : `http://${server}`);
  if (!url || !/^https?:$/.test(url.protocol)) throw cluster.fault('has a server that is not an http or https URL');

  const ca = (await cluster.pem('certificate-authority'))?.text;
  const insecure = cluster.flag('insecure-skip-tls-verify');
  if (ca && insecure) throw cluster.fault('has both a certificate authority and insecure-skip-tls-verify; keep one');

  const proxyUrl = cluster.text('proxy-url');
  if (proxyUrl && !parseProxyUrl(proxyUrl)) throw cluster.fault('has a proxy-url that is not http, https or socks5');

  return {
    server: url.origin + url.pathname.replace(/\/+$/, ''),
    ca,
    tlsServerName: cluster.text('tls-server-name'),
    insecure,
    proxyUrl,
    disableCompression: cluster.flag('disable-compression'),
    pluginConfig: cluster
      .children('extensions')
      .find((extension) => extension.raw('name') === 'client.authentication.k8s.io/exec')
      ?.raw('extension'),
  };
}
