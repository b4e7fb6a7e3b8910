import type { EventEmitter } from 'node:events';
import type { KubeClient, WatchOptions } from './api.ts';
import { pluginCredentials } from './auth/plugin.ts';
import { storedCredentials } from './auth/stored.ts';
import type { ContextConfig } from './config/context.ts';
import { discover } from './discovery.ts';
import { ConnectionError, SignInError } from './errors.ts';
import type { Host } from './host.ts';
import { Requester } from './requester.ts';
import { DEFAULT_TIMING, type Timing } from './timing.ts';
import type { RawObject } from './watch/feed.ts';
import { Watcher } from './watch/watcher.ts';

export type { Host, ProxySettings, SignInRun } from './host.ts';

/** Nothing is sent, and no program runs, before the first request. */
export function createClient(config: ContextConfig, host: Host, overrides: Partial<Timing> = {}): KubeClient {
  const timing = { ...DEFAULT_TIMING, ...overrides };
  const watchers = new Set<Watcher>();
  const wake = (after: new (message: string) => Error) => watchers.forEach((watcher) => watcher.wake(after));
  const { plugin } = config.user;
  const credentials = plugin
    ? pluginCredentials(config, plugin, host, timing, () => wake(SignInError))
    : storedCredentials(config, timing);
  const requester = new Requester(config, credentials, host, timing, () => wake(ConnectionError));
  let isClosed = false;
  let isRetired = false;
  let uses = 0;

  const close = () => {
    isClosed = true;
    watchers.forEach((watcher) => watcher.stop());
    requester.close();
  };
  const closeIfUnused = () => void (isRetired && !isClosed && uses === 0 && close());
  const release = () => {
    uses--;
    closeIfUnused();
  };
  const untilAnswered = <T>(work: Promise<T>) => (uses++, work.finally(release));
  const untilClosed = <T extends EventEmitter>(opening: Promise<T>) =>
    untilAnswered(opening.then((opened) => (uses++, opened.once('close', release))));

  return {
    context: config.name,
    server: config.server,
    namespace: config.namespace,
    request: (request) => untilAnswered(requester.json(request)),
    stream: (request) => untilClosed(requester.open(request).then(({ body }) => body)),
    openSocket: (request, protocols) => untilClosed(requester.openSocket(request, protocols)),
    discover: (signal) => discover((request) => requester.json(request), signal, timing.groupMs),
    watch(options) {
      const { signal } = options;
      if (isClosed || signal.aborted) return;
      const watcher = new Watcher(options as WatchOptions<RawObject>, requester, host.log, timing);
      const stop = () => watcher.stop();
      signal.addEventListener('abort', stop);
      watchers.add(watcher);
      void watcher.run().finally(() => {
        signal.removeEventListener('abort', stop);
        watchers.delete(watcher);
      });
    },
    retryNow() {
      requester.allowSignIn();
      watchers.forEach((watcher) => watcher.retryNow());
    },
    retire() {
      isRetired = true;
      closeIfUnused();
    },
    close,
  };
}
