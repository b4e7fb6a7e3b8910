import { join, resolve } from 'node:path';
import type { Catalog, Match } from '../catalog.ts';
import type { Checkout } from '../git/checkout.ts';
import { Build } from '../kustomize/context.ts';
import { paced } from '../../pace.ts';
import type { Reader } from '../reader.ts';
import { fromPlain, get, put, textOf, type Traced } from '../yaml/traced.ts';
import { addHelmValues, renderArgo, sourcesIn, withFileOverrides } from './argo.ts';
import { FLUX_SETTINGS, renderFlux } from './flux.ts';
import type { Deployer, Rendering } from './rendering.ts';

/** Rooted as the controllers root it, so that `..` can't climb out of the repository. */
const inCheckout = (checkout: Checkout, path = '') => resolve(join(checkout.root, join('/', path)));

const onlyTree = async ([match, rival]: Match[]) => (match && !rival ? paced(match.resource.tree) : undefined);

/** A ConfigMap that a deployer reads: from the builds above it, else the only one of its name in the workspace. */
export async function findConfigMap(catalog: Catalog, deployer: Deployer, name: string, reader?: Reader) {
  const id = { group: '', kind: 'ConfigMap', namespace: deployer.id.namespace, name };
  for (let above = deployer.parent; above; above = above.parent) {
    const matches = await catalog.findIn(above, id, reader);
    if (matches.length) return onlyTree(matches);
  }
  return onlyTree(await catalog.search(id, reader));
}

export async function renderDeployer(catalog: Catalog, deployer: Deployer, reader: Reader): Promise<Rendering[]> {
  const spec = fromPlain(deployer.spec);
  const sources = sourcesIn(spec);

  /** Takes settings from the deployer's own manifest where the workspace has it, as only there do they have lines. */
  async function withLines(live: Traced, fields: string[], pick: (spec?: Traced) => Traced | undefined) {
    if (!fields.some((field) => get(live, field))) return live;
    const declared = pick(get(await onlyTree(await catalog.declarationsOf(deployer, reader)), 'spec'));
    return fields.reduce((result, field) => put(result, [field], get(declared, field) ?? get(live, field)), live);
  }

  function valuesFile(file: string, { checkout, directory }: Rendering) {
    const [, ref, path] = /^\$([^/]+)\/(.*)/.exec(file) ?? [];
    if (!ref)
      return checkout && directory && (file.startsWith('/') ? inCheckout(checkout, file) : join(directory, file));
    const origin = deployer.origins[sources.findIndex((source) => textOf(source, 'ref') === ref)];
    const [holder] = origin ? catalog.checkoutsOf(origin.url) : [];
    return holder && inCheckout(holder, path);
  }

  async function resourcesOf(rendering: Rendering) {
    const { build, directory, index } = rendering;
    if (directory && (await reader.kindOf(directory)) !== 'directory') return [];
    const live = sources[index];
    if (!live) {
      const settings = await withLines(spec, FLUX_SETTINGS, (own) => own);
      const configMap = (name: string) => findConfigMap(catalog, deployer, name, reader);
      return directory ? renderFlux(build, directory, settings, configMap) : [];
    }
    let source = await withLines(live, ['kustomize', 'helm'], (own) => sourcesIn(own)[index]);
    if (directory) source = await withFileOverrides(build, directory, source, deployer.id.name);
    const resources = directory && (await renderArgo(build, directory, source));
    if (!resources) await addHelmValues(build, source, (file) => valuesFile(file, rendering));
    return resources || [];
  }

  const defaultNamespace = textOf(spec, 'destination', 'namespace');
  const renderings = deployer.origins.flatMap((origin, index): Rendering[] => {
    const blank = () => ({ origin, index, defaultNamespace, build: new Build(reader), resources: [] });
    if (origin.type !== 'git') return origin.chart && sources[index] ? [blank()] : [];
    // A source with a `ref` and no path only lends its files to the others.
    if (textOf(sources[index], 'ref') && !origin.path) return [];
    return catalog
      .checkoutsOf(origin.url)
      .map((checkout) => ({ ...blank(), checkout, directory: inCheckout(checkout, origin.path) }));
  });
  for (const rendering of renderings) rendering.resources = await resourcesOf(rendering);
  return renderings;
}
