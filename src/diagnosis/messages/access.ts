// Why a registry, Git server or bucket could not be read. The order matters: a TLS or network error says nothing of
// credentials, and refused credentials say nothing of what exists.

export type Obstacle =
  'hostKey' | 'expired' | 'trust' | 'plainHttp' | 'dns' | 'network' | 'rateLimit' | 'down' | 'auth';

export const OBSTACLES: [Obstacle, RegExp][] = [
  ['hostKey', /knownhosts: key (mismatch|is unknown)|host key verification failed/i],
  ['expired', /x509: certificate has expired or is not yet valid/],
  ['trust', /x509: [^\n]{1,120}|SSL certificate problem/],
  ['plainHttp', /server gave HTTP response to HTTPS client/],
  ['dns', /no such host|server misbehaving|Could not resolve host|failure in name resolution|lookup \S+( on \S+)?: /],
  [
    'network',
    /connection refused|i\/o timeout|no route to host|network is unreachable|connection reset by peer|connection timed out|TLS handshake timeout|Client\.Timeout exceeded|": context deadline exceeded/,
  ],
  ['rateLimit', /toomanyrequests|429 Too Many Requests|rate limit exceeded|pull rate limit/i],
  [
    'down',
    /\b50[0234] (Internal Server Error|Bad Gateway|Service Unavailable|Gateway Time-?out)|status code:? 50[0234]/i,
  ],
  [
    'auth',
    /authentication (required|failed)|authorization failed|unable to authenticate|\bunauthorized\b|403 Forbidden|status code:? 40[13]|\bDENIED\b|access denied|AccessDenied|denied: |no basic auth credentials|invalid credentials|Bad credentials|Permission denied \(publickey|could not read Username|InvalidAccessKeyId|SignatureDoesNotMatch/i,
  ],
];

/** The server's trouble or the network's, and so the same for all who use it. */
export const isOutage = (obstacle: Obstacle): boolean => obstacle !== 'auth';

/** `server` is such as `registry ghcr.io`. */
export function obstacleTitle(obstacle: Obstacle, server: string): string {
  const titles: Record<Obstacle, string> = {
    hostKey: `SSH host key of ${server} is not trusted`,
    expired: `certificate of ${server} has expired`,
    trust: `certificate of ${server} is not trusted`,
    plainHttp: `${server} speaks plain HTTP`,
    dns: `${server} does not resolve`,
    network: `${server} is unreachable`,
    rateLimit: `rate limited by ${server}`,
    down: `${server} answers with a server error`,
    auth: `${server} refuses the credentials`,
  };
  return titles[obstacle];
}

/** What differs between a node, Flux and Argo CD: who connects, and where its trust and credentials are set. */
export interface Client {
  name: string;
  trust: string;
  credentials: string;
}

export function obstacleStep(obstacle: Obstacle, server: string, client: Client): string {
  const steps: Record<Obstacle, string> = {
    hostKey: `Verify the host key of ${server} with its owner, then update known_hosts in ${client.credentials}. The deploy key is not at fault.`,
    expired: `Renew the certificate of ${server}, or check the clock of ${client.name}.`,
    trust: `Make ${client.name} trust the CA of ${server}: ${client.trust}. If the certificate is for another name, correct the address.`,
    plainHttp: `Serve ${server} over TLS, or mark it as insecure for ${client.name}.`,
    dns: `Check the spelling of ${server}, then DNS as ${client.name} sees it.`,
    network: `Check the address of ${server}, that it is up, and that no firewall, proxy or network policy keeps ${client.name} from it.`,
    rateLimit: `Sign in to ${server} for a higher limit, or use a mirror. It clears when the limit resets.`,
    down: `Check the status of ${server}. Nothing in the cluster needs changing.`,
    auth: `Renew or correct the credentials in ${client.credentials}, and check that they may read it. That they work elsewhere says nothing of the copy in the cluster.`,
  };
  return steps[obstacle];
}

/** Of a URL, or of `git@host:path`. Never includes credentials. */
export const hostOf = (url: string): string =>
  /^(?:[\w+]+:\/\/)?(?:[^/]*@)?([^/:]+(?::\d+(?=\/|$))?)/.exec(url)?.[1] ?? url;

export const withoutCredentials = (url: string): string => url.replace(/\/\/[^/]*@/, '//');
