import path from 'node:path';
import type { FSWatcher } from 'chokidar';
import { react } from '../model/reactive.ts';
import type { Fleet } from './fleet.ts';

/** Tools rewrite a kubeconfig in several steps. It also keeps this work out of the way of the first lists. */
const RELOAD_DELAY_MS = 300;

/** From the first time that the kubeconfig is read, reads it again whenever one of its files changes, comes or goes. */
export function followKubeconfig(fleet: Fleet, onError: (error: unknown) => void): { dispose(): void } {
  let watchedPaths = '';
  let watcher: FSWatcher | undefined;
  let timer: NodeJS.Timeout | undefined;
  const soon = (job: () => Promise<unknown>) => {
    clearTimeout(timer);
    timer = setTimeout(() => void job().catch(onError), RELOAD_DELAY_MS).unref();
  };
  const reloadSoon = () => soon(() => fleet.reload());
  const stop = () => void watcher?.close();

  const reaction = react(() => {
    const paths = fleet.kubeconfig.value ? fleet.kubeconfigPaths() : [];
    if (paths.join() === watchedPaths) return;
    watchedPaths = paths.join();
    stop();
    soon(async () => {
      const { watch } = await import('chokidar');
      stop();
      // Folders, since a watch on a file is lost when the file is replaced.
      const folders = paths.map((file) => path.dirname(file));
      const ignored = (seen: string) => !paths.some((file) => file.startsWith(path.normalize(seen)));
      // `ready` covers a change between the first reading and now.
      watcher = watch(folders, { ignoreInitial: true, ignored })
        .on('ready', reloadSoon)
        .on('all', reloadSoon)
        .on('error', onError);
    });
  });
  return {
    dispose() {
      reaction.dispose();
      clearTimeout(timer);
      stop();
    },
  };
}
