import type { Origin } from '../../model/gitops.ts';
import { branchIn, hashIn, type Checkout } from './checkout.ts';

/** The hosts that serve SSH under another name than their web pages. */
const SSH_HOST_PREFIX =
  /^(?:www|ssh|altssh|vs-ssh)\.(?=github\.com|gitlab\.com|bitbucket\.org|dev\.azure|visualstudio)/;

function parseRemote(remote: string) {
  const url = URL.parse(remote.includes('://') ? remote : `ssh://${remote.replace(':', '/')}`);
  if (!url?.hostname) return undefined;
  let host = url.hostname.toLowerCase().replace(SSH_HOST_PREFIX, '');
  let path = url.pathname.replace(/^\/+|(\.git)?\/*$/g, '');
  const organization = /^(.+)\.visualstudio\.com$/.exec(host)?.[1];
  if (organization) path = `${organization}/${path.replace(/^DefaultCollection\//, '')}`;
  if (organization || host === 'visualstudio.com') host = 'dev.azure.com';
  if (host === 'dev.azure.com') path = path.replace(/^v3\/(.+)\/([^/]+)$/, '$1/_git/$2');
  const site = /^https?:$/.test(url.protocol) && !organization ? url.origin : `https://${host}`;
  // Bitbucket Server puts /scm/ in its HTTP addresses only.
  return { host, path, site, key: path.toLowerCase().replace(/^scm\//, '') };
}

/** People with several accounts reach one host through SSH aliases such as `github-work` or `github.com-work`. */
function isAliasOf(alias: string, host: string): boolean {
  if (alias.startsWith(`${host}-`)) return true;
  return !alias.includes('.') && alias.split(/[-_]/).includes(host.split('.')[0] ?? '');
}

/** Whether two addresses name one repository, whatever the protocol, user, port, case or `.git`. */
export function isSameRepository(local: string, inCluster: string): boolean {
  const [ours, theirs] = [parseRemote(local), parseRemote(inCluster)];
  if (!ours || !theirs) return local === inCluster;
  return ours.key === theirs.key && (ours.host === theirs.host || isAliasOf(ours.host, theirs.host));
}

export const remoteFor = (checkout: Checkout, url: string): string | undefined =>
  checkout.remotes().find((remote) => isSameRepository(remote.url, url))?.name;

/** `github.com/acme/fleet`, and never the credentials that an address may hold. */
export function repositoryName(url: string): string {
  const remote = parseRemote(url);
  return remote ? `${remote.host}/${remote.path}` : 'a repository with an unreadable address';
}

/** The web page of an origin's path, at the revision that the cluster tried last. */
export function webPageOf(origin: Origin): string | undefined {
  const remote = origin.type === 'git' ? parseRemote(origin.url) : undefined;
  if (!remote) return undefined;
  const { host, site, path } = remote;
  const hash = hashIn(origin.attempted ?? origin.applied ?? origin.fetched);
  const encode = (text: string) =>
    text
      .split('/')
      .filter((part) => !/^\.*$/.test(part))
      .map(encodeURIComponent)
      .join('/');
  const [ref, folder] = [hash ?? encode(branchIn(origin.follows)), encode(origin.path ?? '')];
  const page = `${site}/${path}`;
  if (host === 'dev.azure.com') return `${page}?path=/${folder}&version=${hash ? 'GC' : 'GB'}${ref}`;
  if (host === 'bitbucket.org') return `${page}/src/${ref}/${folder}`;
  if (host.includes('bitbucket') || path.startsWith('scm/')) {
    return `${site}/${path.replace(/^(?:scm\/)?([^/]+)\//, 'projects/$1/repos/')}/browse/${folder}?at=${ref}`;
  }
  if (/gitea|forgejo|codeberg/.test(host)) return `${page}/src/${hash ? 'commit' : 'branch'}/${ref}/${folder}`;
  if (host.includes('gitlab')) return `${page}/-/tree/${ref}/${folder}`;
  // On a host that we can't place, only the front page is sure to exist.
  return host.includes('github') ? `${page}/tree/${ref}/${folder}` : page;
}
