// A deployer's members are looked for in another context only once the user has said which.
import type { ContextConfig, Kubeconfig } from '../kube/kubeconfig.ts';
import type { Destination } from '../model/gitops.ts';
import type { Model } from '../model/model.ts';
import type { Memory } from './memory.ts';

const bare = (url: string) => url.toLowerCase().replace(/(:443)?\/*$/, '');

/** Why a context looks like the destination, if it does. */
export function likenessOf(destination: Destination, config: ContextConfig): string | undefined {
  if (destination.server && bare(destination.server) === bare(config.server)) return 'same server';
  return destination.name && config.name.split(/[/@_:]/).includes(destination.name) ? 'same name' : undefined;
}

/** Puts the remembered links into the model, but for those whose context now leads to another server. */
export function applyLinks(model: Model, memory: Memory, kubeconfig: Kubeconfig): void {
  const valid = new Map<string, string>();
  for (const [place, { name, identity }] of memory.links()) {
    const config = kubeconfig.contexts.get(name);
    if (!config || 'error' in config || config.identity === identity) valid.set(place, name);
  }
  for (const place of [...model.links.keys()]) if (!valid.has(place)) model.links.delete(place);
  for (const [place, context] of valid) model.links.set(place, context);
}
