import fs from 'node:fs';
import path from 'node:path';
import { parse } from 'yaml';
import { uniqueName } from '../rig/fixtures/index.js';

/** A context's cluster and user entries from a rig's kubeconfig, to build others from. */
export function entriesOf({ kubeconfig }, user = 'admin') {
  const { clusters, users } = parse(fs.readFileSync(kubeconfig, 'utf8'));
  return { cluster: clusters[0].cluster, user: users.find(({ name }) => name === user).user };
}

/** Writes a kubeconfig with one context for each of `{ name: { cluster, user } }`. The first is the current one. */
export function writeKubeconfig(file, contexts) {
  const names = Object.keys(contexts);
  const config = {
    'current-context': names[0],
    clusters: names.map((name) => ({ name, cluster: contexts[name].cluster })),
    users: names.map((name) => ({ name, user: contexts[name].user })),
    contexts: names.map((name) => ({ name, context: { cluster: name, user: name } })),
  };
  fs.writeFileSync(file, JSON.stringify(config));
  return file;
}

export const scratchFile = (cluster, prefix) => path.join(cluster.dir, uniqueName(prefix));
