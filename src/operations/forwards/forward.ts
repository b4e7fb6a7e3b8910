import type { Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import type { LiveCluster } from '../../cluster/live-cluster.ts';
import { isForbidden, isNotFound, isUnauthorized, messageOf, SignInError } from '../../kube/errors.ts';
import { openTunnel, RefusedError } from '../../kube/streams/port-forward.ts';
import { react, type Reaction, shallowRef, until, untracked } from '../../model/reactive.ts';
import type { Ref } from '../../model/resource.ts';
import { dial, type Dialled, type Dialling } from './dial.ts';
import { type Endpoint, type Route, routeOf } from './endpoints.ts';
import { listen, type Listener, type LocalPort } from './listener.ts';
import type { Port } from './ports.ts';
import { Relay } from './relay.ts';

export const FORWARD_TIMING = {
  stallMs: 3000,
  /** How long a new connection waits for a pod, or for the API server. */
  patienceMs: 15_000,
  /** A pod that refuses may be ending or starting without our knowing it yet. */
  refusalPatienceMs: 1500,
  retryMs: 250,
  /** After the client has finished sending. */
  silenceMs: 30_000,
};

const isRefusal = (error: unknown): boolean =>
  error instanceof RefusedError || error instanceof SignInError || isForbidden(error) || isUnauthorized(error);

/** A local port whose connections each go to a usable pod of the target. */
export class Forward {
  readonly route = shallowRef<Route>({ endpoints: [] });
  /** The pod that the next connection goes to. */
  readonly pod = shallowRef<string>();
  /** Why the latest connection failed or is waiting, until one succeeds. */
  readonly trouble = shallowRef<string>();
  private readonly stopped = new AbortController();
  private readonly sockets = new Set<Socket>();
  private readonly reaction: Reaction;
  private listener?: Listener;

  constructor(
    private readonly cluster: LiveCluster,
    target: Ref,
    port: Port,
    private readonly timing = FORWARD_TIMING,
  ) {
    this.reaction = react(() => {
      const route = routeOf(cluster.model, target, port);
      this.route.value = route;
      const inUse = untracked(() => this.pod.value);
      if (route.endpoints.some(({ pod }) => pod === inUse)) return;
      this.pod.value = route.endpoints[0]?.pod;
      this.trouble.value = undefined;
    }, 'findings');
  }

  /** Aborted when it stops. */
  get signal(): AbortSignal {
    return this.stopped.signal;
  }

  async listen(local: LocalPort): Promise<Listener> {
    const listener = await listen(local, (socket) => void this.serve(socket));
    this.listener = listener;
    if (this.signal.aborted) listener.close();
    this.signal.throwIfAborted();
    return listener;
  }

  stop(): void {
    this.stopped.abort();
    this.reaction.dispose();
    this.listener?.close();
    for (const socket of this.sockets) reset(socket);
  }

  private async serve(socket: Socket): Promise<void> {
    const closed = new AbortController();
    this.sockets.add(socket);
    socket.on('error', () => {});
    socket.once('close', () => {
      this.sockets.delete(socket);
      closed.abort();
    });
    try {
      await this.connect(new Relay(socket, this.timing.silenceMs), closed.signal);
      // Closing on unread input would reset the connection, and lose the end of the reply.
      socket.resume().end();
    } catch (error) {
      if (!closed.signal.aborted && this.route.value.endpoints[0]) this.trouble.value = messageOf(error);
      reset(socket);
    }
  }

  private async connect(relay: Relay, closed: AbortSignal): Promise<void> {
    const { patienceMs, refusalPatienceMs, retryMs } = this.timing;
    const signal = AbortSignal.any([closed, AbortSignal.timeout(patienceMs)]);
    const failed = new Set<string>();
    const dialling = this.dialling(failed);
    let firstRefusalAt: number | undefined;
    let lastError: unknown;
    while (!signal.aborted) {
      let dialled: Dialled | undefined;
      try {
        while (!this.route.value.endpoints[0]) await until(() => this.route.value.endpoints[0], signal);
        dialled = await dial(dialling, ({ pod }) => failed.add(pod), signal);
        const { pod } = dialled.endpoint;
        return await relay.carry(dialled.tunnel, () => this.onServed(pod));
      } catch (error) {
        if (dialled && !relay.mayRetryAfter(error)) throw error;
        if (signal.aborted) break;
        if (dialled) failed.add(dialled.endpoint.pod);
        lastError = error;
      }
      // The server is back and the pod is gone, while the watches still sit out their backoff.
      if (isNotFound(lastError) && this.cluster.status().state === 'stale') this.cluster.refresh();
      const { endpoints } = this.route.value;
      if (!isRefusal(lastError) || !endpoints[0]) firstRefusalAt = undefined;
      else if (performance.now() - (firstRefusalAt ??= performance.now()) > refusalPatienceMs) break;
      const hasUntried = endpoints.some(({ pod }) => !failed.has(pod));
      if (!hasUntried && endpoints[0]) this.trouble.value = messageOf(lastError);
      if (!hasUntried || failed.size > 2) await sleep(retryMs);
      if (!hasUntried) failed.clear();
    }
    throw lastError instanceof Error ? lastError : new Error(`no pod answered in ${patienceMs / 1000} s`);
  }

  private dialling(failed: Set<string>): Dialling {
    const rank = ({ pod }: Endpoint) => (failed.has(pod) ? 2 : pod === this.pod.value ? 0 : 1);
    return {
      stallMs: this.timing.stallMs,
      endpoints: () => this.route.value.endpoints.toSorted((a, b) => rank(a) - rank(b)),
      open: (endpoint, signal) => openTunnel(this.cluster.client, endpoint, signal),
      onStall: ({ pod }) => (this.trouble.value = `pod ${pod} does not answer`),
    };
  }

  /** A pod that answers in place of the one in use takes over, so that later connections don't wait as well. */
  private onServed(pod: string): void {
    this.trouble.value = undefined;
    if (this.route.value.endpoints.some((endpoint) => endpoint.pod === pod)) this.pod.value = pod;
  }
}

/** So that the client can't take a cut reply for a whole one. */
function reset(socket: Socket): void {
  if (socket.destroyed || socket.writableEnded) socket.destroy();
  else socket.resetAndDestroy();
}
