import { hasPathsOf, type Catalog } from '../catalog.ts';
import { paced, pacedAll, pacedFlatMap } from '../../pace.ts';
import { becomes, type Deployer, type Rendering } from '../render/rendering.ts';
import type { ObjectId } from '../yaml/documents.ts';

/** A document of a file, and which live objects it stands for. */
export interface Use<D extends Deployer> {
  line: number;
  /** The deployer that builds it or, with `isDeployerItself`, that it declares. */
  deployer: D;
  isDeployerItself?: boolean;
  becomes: (live: ObjectId) => boolean;
}

/** The renderings that read a file, as a manifest, a patch, a kustomization or values. */
export async function readersOf<D extends Deployer>(catalog: Catalog, path: string, deployers: D[]) {
  const found = await pacedAll(deployers, async (deployer) => {
    const renderings: Rendering[] = await catalog.render(deployer);
    const isReader = ({ build }: Rendering) =>
      build.reader.filesRead.has(path) || build.entries.some(({ target }) => target === path);
    return renderings.filter(isReader).map((rendering) => ({ deployer, rendering }));
  });
  return found.flat();
}

/** The objects that a file declares or patches. */
export async function usesOf<D extends Deployer>(catalog: Catalog, path: string, deployers: D[]): Promise<Use<D>[]> {
  const built = await pacedFlatMap(await readersOf(catalog, path, deployers), ({ deployer, rendering }) =>
    rendering.resources.flatMap((resource) => {
      const places = [{ path: resource.at.path, line: resource.firstLine }, ...resource.patchedBy];
      const isLive = (live: ObjectId) => becomes(resource, live, rendering.defaultNamespace);
      return places.filter((place) => place.path === path).map(({ line }) => ({ line, deployer, becomes: isLive }));
    }),
  );

  // A root, applied by hand, is in nobody's build.
  const manifests = (await catalog.files.read(path)).documents.flatMap((document) => document.manifests);
  const byName = Map.groupBy(manifests, ({ id }) => id.name);
  const roots = await paced(() =>
    deployers.flatMap((deployer) =>
      (deployer.parent ? [] : (byName.get(deployer.id.name) ?? []))
        .filter((manifest) => becomes(manifest, deployer.id) && hasPathsOf(deployer, manifest.tree()))
        .map(({ firstLine }) => ({ line: firstLine, deployer, isDeployerItself: true, becomes: () => false })),
    ),
  );
  return [...built, ...roots];
}
