// By which deployers a file, or an object's files, would reach a cluster.
import { join } from 'node:path';
import { membersOf } from '../model/ownership.ts';
import type { Model } from '../model/model.ts';
import type { Ref } from '../model/resource.ts';
import { buildsFromFiles, type Catalog } from './catalog.ts';
import type { Checkout } from './git/checkout.ts';
import { remoteFor } from './git/remotes.ts';
import { lineageOf, type LiveDeployer, type LiveQuestion } from './live.ts';
import { locate } from './locate/locate.ts';
import { readersOf } from './locate/reverse.ts';
import { isWithin } from './paths.ts';
import { becomes, inputsOf } from './render/rendering.ts';

export interface Route {
  checkout: Checkout;
  files: string[];
  file?: string;
  via?: { deployer: Ref; originIndex: number; usesFiles: boolean };
  /** The live objects whose rollout counts. Reactive, as a new object joins its deployer only once it is applied. */
  objects: () => Ref[];
}

/** The innermost, as repositories can be nested. */
export const checkoutHolding = (catalog: Catalog, path: string): Checkout | undefined =>
  catalog.checkouts.filter(({ root }) => isWithin(path, root)).sort((a, b) => b.root.length - a.root.length)[0];

const originIndexOf = (deployer: LiveDeployer, checkout: Checkout) =>
  deployer.origins.findIndex(({ url }) => remoteFor(checkout, url));

function members(model: Model, ref: Ref): Ref[] {
  const deployer = model.get(ref);
  return deployer ? membersOf(model, deployer) : [];
}

/** Stands in for a file that no deployer reads: the deployer whose path is nearest. */
function nearestTo(path: string, checkout: Checkout, deployers: LiveDeployer[]): Route['via'] {
  const candidates = deployers.filter(buildsFromFiles).flatMap((deployer) => {
    const originIndex = originIndexOf(deployer, checkout);
    const directory = join(checkout.root, deployer.origins[originIndex]?.path ?? '');
    const nearness = isWithin(path, directory) ? directory.length : 0;
    return originIndex < 0 ? [] : { nearness, via: { deployer: deployer.id, originIndex, usesFiles: false } };
  });
  return candidates.sort((a, b) => b.nearness - a.nearness)[0]?.via;
}

export async function routesOfFile(
  catalog: Catalog,
  model: Model,
  path: string,
  deployers: LiveDeployer[],
): Promise<Route[]> {
  const checkout = checkoutHolding(catalog, path);
  if (!checkout) return [];
  const routes = (await readersOf(catalog, path, deployers)).flatMap(({ deployer, rendering }): Route | [] => {
    const originIndex = rendering.checkout === checkout ? rendering.index : originIndexOf(deployer, checkout);
    if (originIndex < 0) return [];
    const touched = rendering.resources.filter(({ at, patchedBy, builtBy }) =>
      [...builtBy, ...[at, ...patchedBy].map((place) => place.path)].includes(path),
    );
    const isTouched = (ref: Ref) => touched.some((resource) => becomes(resource, ref, rendering.defaultNamespace));
    const objects = () => members(model, deployer.id).filter((ref) => !touched.length || isTouched(ref));
    // A new file gets nowhere unless the kustomizations that list it travel with it.
    const listedBy = objects().length ? [] : touched.flatMap(({ builtBy }) => builtBy);
    return {
      checkout,
      file: path,
      files: [path, ...listedBy],
      via: { deployer: deployer.id, originIndex, usesFiles: true },
      objects,
    };
  });
  return routes.length
    ? routes
    : [{ checkout, file: path, files: [path], via: nearestTo(path, checkout, deployers), objects: () => [] }];
}

/** For a deployer, the route of all that it builds; for a workload of a HelmRelease, that of the release. */
export async function routesOfObject(catalog: Catalog, model: Model, question: LiveQuestion): Promise<Route[]> {
  const builder = question.self && buildsFromFiles(question.self) ? question.self : undefined;
  const lineage = lineageOf(builder ?? question.deployer);
  const files = builder ? inputsOf(await catalog.render(builder)) : (await locate(catalog, question)).files;
  const objects = () => (builder ? members(model, question.id) : [question.id]);

  const routes = [...Map.groupBy(files, (file) => checkoutHolding(catalog, file))];
  return routes.flatMap(([checkout, files]) => {
    const deployer = checkout && lineage.find((one) => buildsFromFiles(one) && originIndexOf(one, checkout) >= 0);
    if (!deployer) return [];
    const via = { deployer: deployer.id, originIndex: originIndexOf(deployer, checkout), usesFiles: true };
    return { checkout, files, via, objects };
  });
}
