import { ConnectionError, messageOf } from '../errors.ts';

export interface Peer {
  name: string;
  server: string;
}

/** Nothing was heard for so long that the data is stale already. */
export class SilenceError extends ConnectionError {}

const ADVICE: [code: RegExp, advice: string][] = [
  [/ECONNREFUSED/, 'Check that it is running, and any tunnel to it.'],
  [/ENOTFOUND|EAI_AGAIN|UNREACH|ETIMEDOUT|no answer/, 'Check the network, the VPN and the proxy settings.'],
  [/ALTNAME/, 'Check the server and tls-server-name in the kubeconfig.'],
  [/ALERT.*(CERTIFICATE|UNKNOWN_CA)|OSSL/, 'Check the client certificate and key in the kubeconfig.'],
  [/CERT_HAS_EXPIRED|CERT_NOT_YET_VALID/, "Check this computer's clock and the server's certificate."],
  [/CERT|SIGNATURE/, 'Check the certificate authority in the kubeconfig; a cluster that was rebuilt has a new one.'],
];

export function networkError(what: string, peer: Peer, cause: unknown, proxy?: URL): ConnectionError {
  if (cause instanceof ConnectionError) return cause;
  // A name with several addresses fails once for each.
  const first: unknown = cause instanceof AggregateError ? cause.errors[0] : cause;
  const { code = '', library, reason } = first as { code?: string; library?: string; reason?: string };
  const why = (library && reason) || messageOf(first);
  const advice = ADVICE.find(([pattern]) => pattern.test(`${code} ${why}`))?.[1] ?? '';
  const route = proxy ? ` through the proxy ${proxy.host}` : '';
  const message = `${what} context "${peer.name}" at ${peer.server}${route}: ${why.replace(/\.$/, '')}. ${advice}`;
  return new (cause instanceof Silence ? SilenceError : ConnectionError)(message.trim());
}

/** The cause of a `SilenceError`. */
export class Silence extends Error {}

export const lostConnection = (peer: Peer, cause: unknown): ConnectionError =>
  networkError('Lost the connection to', peer, cause);
