import type { Tunnel } from '../../kube/streams/port-forward.ts';
import type { Endpoint } from './endpoints.ts';

export interface Dialling {
  /** Best first. */
  endpoints(): Endpoint[];
  open(endpoint: Endpoint, signal: AbortSignal): Promise<Tunnel>;
  onStall(endpoint: Endpoint): void;
  stallMs: number;
}

export interface Dialled {
  endpoint: Endpoint;
  tunnel: Tunnel;
}

/**
 * Dials the best pod and, each time that the dials so far have stalled, one more. The first to answer wins: a stalled
 * dial goes on, since the network may merely be slow. Rejects once all have failed. There must be an endpoint.
 */
export function dial(
  dialling: Dialling,
  onFailure: (endpoint: Endpoint) => void,
  signal: AbortSignal,
): Promise<Dialled> {
  const { promise, resolve, reject } = Promise.withResolvers<Dialled>();
  const settled = new AbortController();
  const dialled: Endpoint[] = [];
  let pending = 0;

  const dialAnother = async () => {
    const untried = dialling.endpoints().filter(({ pod }) => !dialled.some((one) => one.pod === pod));
    // It is nodes that stall, not pods.
    const endpoint = untried.find(({ node }) => !dialled.some((one) => one.node === node)) ?? untried[0];
    if (!endpoint) return;
    dialled.push(endpoint);
    pending++;
    try {
      const tunnel = await dialling.open(endpoint, AbortSignal.any([signal, settled.signal]));
      if (settled.signal.aborted) tunnel.destroy();
      settled.abort();
      resolve({ endpoint, tunnel });
    } catch (error) {
      if (!settled.signal.aborted && !signal.aborted) onFailure(endpoint);
      if (--pending === 0) reject(error);
    }
  };

  const stalls = setInterval(() => {
    dialling.onStall(dialled.at(-1) as Endpoint);
    void dialAnother();
  }, dialling.stallMs);
  void dialAnother();
  return promise.finally(() => clearInterval(stalls));
}
