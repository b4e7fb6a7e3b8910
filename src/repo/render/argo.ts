import { join, relative } from 'node:path';
import picomatch from 'picomatch';
import { splitImage } from '../image.ts';
import type { Build } from '../kustomize/context.ts';
import { strategicMerge } from '../kustomize/merge.ts';
import type { Resource } from '../kustomize/resource.ts';
import { paced } from '../../pace.ts';
import { isYaml, withSlashes } from '../paths.ts';
import { embeddedIn } from '../yaml/documents.ts';
import { fromPlain, get, itemsOf, mapChildren, put, textOf, type Traced } from '../yaml/traced.ts';
import { buildDirectory } from './overrides.ts';

/** An Application's sources, in the order of its origins. */
export function sourcesIn(spec: Traced | undefined): Traced[] {
  const single = get(spec, 'sourceHydrator', 'drySource');
  const several = single ? [single] : itemsOf(get(spec, 'sources'));
  return several.length ? several : [get(spec, 'source') ?? []].flat();
}

/** `shop=registry/shop:2.1` or `shop:2.1` as an entry of a kustomization's `images`. */
function imageEntry(written: Traced): Traced {
  const [first = '', second] = (textOf(written) ?? '').split('=');
  const { name, tag, digest } = splitImage(second ?? first);
  const entry = fromPlain({ name: second ? first : name, newName: second && name, newTag: tag, digest });
  return mapChildren(entry, (part) => ({ ...part, at: written.at }));
}

async function firstDocument(build: Build, path: string | undefined): Promise<Traced[]> {
  const [document] = path ? (await build.reader.read(path)).documents : [];
  return document ? [await paced(() => document.parsed().root)] : [];
}

/** Image Updater and others write their overrides into files beside the manifests. */
export async function withFileOverrides(build: Build, directory: string, source: Traced, application: string) {
  for (const name of ['.argocd-source.yaml', `.argocd-source-${application}.yaml`]) {
    const [overrides] = await firstDocument(build, await build.reader.firstFile(directory, [name]));
    source = (overrides && strategicMerge(source, overrides, false)) ?? source;
  }
  return source;
}

/** Gathers the values that a source gives to its chart. `pathOf` finds a values file, if that is in the workspace. */
export async function addHelmValues(build: Build, source: Traced, pathOf: (file: string) => string | undefined) {
  const helm = get(source, 'helm');
  for (const file of ['values.yaml', ...itemsOf(get(helm, 'valueFiles')).map((item) => textOf(item) ?? '')]) {
    const path = pathOf(file);
    if (path && (await build.reader.kindOf(path)) === 'file') build.values.push(...(await firstDocument(build, path)));
  }
  const object = get(helm, 'valuesObject');
  build.values.push(...(object ? [object] : await paced(() => embeddedIn(get(helm, 'values')))));
  for (const parameter of itemsOf(get(helm, 'parameters'))) {
    build.values.push(put(undefined, (textOf(parameter, 'name') ?? '').split('.'), get(parameter, 'value')));
  }
}

/** A template's objects are known only to Helm, but the lines that name their kinds are worth offering. */
async function addTemplates(build: Build, directory: string) {
  const paths = await build.reader.scan(join(directory, 'templates'), () => Promise.resolve('enter'));
  for (const path of paths.filter(isYaml)) {
    for (const [line, text] of (await build.reader.read(path)).text.split('\n').entries()) {
      const kind = /^kind: *["']?(\w+)/.exec(text)?.[1];
      if (kind) build.templates.push({ kind, at: { path, line, start: 0, end: text.trimEnd().length } });
    }
  }
}

/** What Argo CD's repo server makes of a directory; nothing for a Helm chart. */
export async function renderArgo(build: Build, directory: string, source: Traced): Promise<Resource[] | undefined> {
  const chart = await build.reader.firstFile(directory, ['Chart.yaml']);
  if (chart && !get(source, 'kustomize') && !get(source, 'directory')) {
    await Promise.all([build.reader.read(chart), addTemplates(build, directory)]);
    return undefined;
  }
  const settings = get(source, 'kustomize');
  const kept = ['namespace', 'namePrefix', 'nameSuffix', 'patches', 'components', 'replicas'];
  const overrides = {
    ...Object.fromEntries(kept.map((field) => [field, get(settings, field)])),
    images: { value: itemsOf(get(settings, 'images')).map(imageEntry) },
  };
  const resources = await buildDirectory(build, directory, overrides, async () => {
    const option = (name: string) => textOf(source, 'directory', name);
    // Argo CD's `*` crosses slashes.
    const matcher = (glob?: string) => glob && picomatch(glob, { bash: true, dot: true });
    const [include, exclude] = [matcher(option('include')), matcher(option('exclude'))];
    const paths = await build.reader.scan(directory, () =>
      Promise.resolve(option('recurse') === 'true' ? 'enter' : 'skip'),
    );
    return paths.filter((path) => {
      const name = withSlashes(relative(directory, path));
      return (isYaml(path) || path.endsWith('.json')) && (!include || include(name)) && !(exclude && exclude(name));
    });
  });
  if (!get(source, 'plugin')) return resources;
  return resources.map((resource) => ({ ...resource, unknownSteps: [get(source, 'plugin')?.at ?? resource.at] }));
}
