import path from 'node:path';
import { readSnapshot } from '../../cluster/snapshot/read.ts';
import { SnapshotCluster } from '../../cluster/snapshot/snapshot-cluster.ts';
import type { Fleet } from '../../fleet/fleet.ts';
import type { Model } from '../../model/model.ts';

/** The files that are being read, by the name that each will have. */
const reserved = new Map<string, string>();

/** Shows a file as a context. One that is open already is read anew, and stays as it was if that fails. */
export async function openSnapshot(
  { fleet, model }: { fleet: Fleet; model: Model },
  file: string,
  signal?: AbortSignal,
): Promise<SnapshotCluster> {
  const { contexts } = await fleet.reload();
  const isTaken = (name: string) => {
    const open = fleet.find(name);
    const isOther = open && !(open instanceof SnapshotCluster && open.path === file);
    return isOther || contexts.has(name) || (reserved.get(name) ?? file) !== file;
  };
  const stem = `snapshot:${path.parse(file).name}`;
  let name = fleet.all().find((open) => open instanceof SnapshotCluster && open.path === file)?.name ?? stem;
  for (let count = 2; isTaken(name); count++) name = `${stem}-${count}`;

  reserved.set(name, file);
  const contents = await readSnapshot(file, name, signal).finally(() => reserved.delete(name));
  const cluster = new SnapshotCluster(name, file, contents);
  if (fleet.find(name)) void fleet.disconnect(name);
  fleet.add(cluster);
  try {
    await cluster.fill(model);
  } catch (error) {
    if (fleet.find(name) === cluster) await fleet.disconnect(name);
    throw error;
  }
  return cluster;
}
