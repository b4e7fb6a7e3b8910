import { react } from '../../model/reactive.ts';
import { NODE_SHELL_LABEL } from '../../model/kinds.ts';
import { registerCommands } from '../commands/register.ts';
import type { Services } from '../services.ts';
import { usedNamespace } from './used-namespace.ts';

export function registerShells(services: Services): void {
  registerCommands(services, ['openShell', 'openDebugShell'], () => import('./pod-shells.ts'));
  registerCommands(services, ['openNodeShell'], () => import('./node-shell.ts'));
  registerCommands(services, ['runOnPods'], () => import('./run-on-pods.ts'));

  const stopListening = services.model.onChange((before, after) => {
    if (!before && after?.labels[NODE_SHELL_LABEL])
      void import('./sweep.ts').then((it) => it.sweepPod(services, after));
  });
  const visited = new WeakSet<object>();
  const sweepUnwatched = react(() => {
    for (const cluster of services.fleet.all()) {
      const namespace = usedNamespace(services, cluster.name);
      if (!namespace || visited.has(cluster) || !cluster.isLoaded() || cluster.status().state !== 'live') continue;
      visited.add(cluster);
      if (cluster.coverage({ group: '', kind: 'Pod' }, namespace) !== 'loaded')
        void import('./sweep.ts').then((it) => it.sweepUnwatched(services, cluster.name, namespace));
    }
  });
  services.keep({ dispose: stopListening }, sweepUnwatched);
}
