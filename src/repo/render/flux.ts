import { kustomizationIn } from '../kustomize/build.ts';
import type { Build } from '../kustomize/context.ts';
import type { Resource } from '../kustomize/resource.ts';
import { pacedFlatMap } from '../../pace.ts';
import { isYaml } from '../paths.ts';
import { entriesOf, get, itemsOf, textOf, type Traced } from '../yaml/traced.ts';
import { buildDirectory } from './overrides.ts';
import { substitute, type Variables } from './substitute.ts';

/** The fields of a Kustomization's spec that have lines of their own to point at. */
export const FLUX_SETTINGS = ['images', 'patches', 'components', 'postBuild'];

export type FindConfigMap = (name: string) => Promise<Traced | undefined>;

async function variablesOf(postBuild: Traced, findConfigMap: FindConfigMap): Promise<Variables> {
  const variables: Variables = { values: new Map(), areAllKnown: true };
  const add = (pairs?: Traced) => entriesOf(pairs).forEach((value, name) => variables.values.set(name, value));
  for (const source of itemsOf(get(postBuild, 'substituteFrom'))) {
    const configMap = textOf(source, 'kind') === 'ConfigMap' && (await findConfigMap(textOf(source, 'name') ?? ''));
    if (configMap) add(get(configMap, 'data'));
    else {
      variables.areAllKnown = false;
      // A later source wins.
      const by = `${textOf(source, 'kind')} ${textOf(source, 'name')}`;
      for (const [name, value] of variables.values)
        variables.values.set(name, { ...value, doubt: `${by} may set ${name} as well, and would win.` });
    }
  }
  add(get(postBuild, 'substitute'));
  return variables;
}

/** What kustomize-controller makes of a directory. */
export async function renderFlux(build: Build, directory: string, spec: Traced, findConfigMap: FindConfigMap) {
  const overrides = {
    namespace: get(spec, 'targetNamespace'),
    ...Object.fromEntries(
      ['namePrefix', 'nameSuffix', 'images', 'patches', 'components'].map((key) => [key, get(spec, key)]),
    ),
  };
  const resources = await buildDirectory(build, directory, overrides, async () => {
    const whole = new Set<string>();
    const found = await build.reader.scan(directory, async (inner) => {
      if (!(await kustomizationIn(build, inner))) return 'enter';
      whole.add(inner);
      return 'whole';
    });
    return found.filter((path) => whole.has(path) || isYaml(path));
  });
  const postBuild = get(spec, 'postBuild');
  if (!postBuild) return resources;
  const variables = await variablesOf(postBuild, findConfigMap);
  return pacedFlatMap(resources, (resource): Resource => substitute(resource, variables));
}
