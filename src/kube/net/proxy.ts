// Which proxy serves a server. NO_PROXY follows Go's rules, as kubectl does: CIDR ranges, and names with their subdomains.
import { BlockList, isIP } from 'node:net';
import type { ProxySettings } from '../host.ts';

const DEFAULT_PORTS: Record<string, number> = { 'http:': 80, 'https:': 443, 'socks5:': 1080, 'socks5h:': 1080 };

export const hostOf = (url: URL): string => url.hostname.replace(/^\[|\]$/g, '');
export const portOf = (url: URL): number => Number(url.port || DEFAULT_PORTS[url.protocol]);

export function parseProxyUrl(text: string): URL | undefined {
  const url = URL.parse(text.includes('://') ? text : `http://${text}`);
  return url && url.protocol in DEFAULT_PORTS ? url : undefined;
}

/** The kubeconfig's `proxy-url`, else the environment's proxy, else the editor's. */
export function chooseProxy(
  server: URL,
  proxyUrl: string | undefined,
  editor: ProxySettings,
  env: NodeJS.ProcessEnv,
): URL | undefined {
  if (proxyUrl) return parseProxyUrl(proxyUrl);
  const variable = (name: string) => env[name] || env[name.toLowerCase()];
  const chosen = variable(server.protocol === 'https:' ? 'HTTPS_PROXY' : 'HTTP_PROXY') || editor.url;
  if (!chosen) return undefined;
  const exempt = [
    'localhost',
    '127.0.0.0/8',
    '::1',
    ...(variable('NO_PROXY') ?? '').split(','),
    ...(editor.noProxy ?? []),
  ];
  if (exempt.some((rule) => matches(rule.trim().toLowerCase(), server))) return undefined;
  const proxy = parseProxyUrl(chosen.trim());
  if (!proxy) throw new Error('the proxy in the environment or in http.proxy is not an http, https or socks5 URL');
  return proxy;
}

function matches(rule: string, server: URL): boolean {
  if (rule === '*') return true;
  const [, bracketed, plain, port] = /^(?:\[(.+)\]|([^:]+)):(\d+)$/.exec(rule) ?? [];
  if (port && Number(port) !== portOf(server)) return false;
  const pattern = bracketed ?? plain ?? rule;
  const host = hostOf(server);
  if (isIP(host)) return isInRange(host, pattern);
  const domain = pattern.replace(/^\*\./, '.');
  return domain.startsWith('.') ? host.endsWith(domain) : domain !== '' && `.${host}`.endsWith(`.${domain}`);
}

function isInRange(address: string, range: string): boolean {
  const [network = '', prefix] = range.split('/');
  if (isIP(network) !== isIP(address)) return false;
  const [family, width] = isIP(address) === 4 ? (['ipv4', 32] as const) : (['ipv6', 128] as const);
  const bits = prefix === undefined ? width : /^\d+$/.test(prefix) ? Number(prefix) : Infinity;
  if (bits > width) return false;
  const list = new BlockList();
  list.addSubnet(network, bits, family);
  return list.check(address, family);
}
