import { paced, pacedAll, pacedFlatMap } from '../../pace.ts';
import { embeddedIn } from '../yaml/documents.ts';
import { get, itemsOf, placesOf, textOf, type Traced } from '../yaml/traced.ts';
import type { Build } from './context.ts';
import { generate } from './generators.ts';
import { imageSetter } from './images.ts';
import { applyPatch } from './patches.ts';
import { applyReplacement } from './replacements.ts';
import { changeLater, resourceOf, type Resource } from './resource.ts';
import { setMetadata, setNames, setReplicas } from './transformers.ts';

/** Directories that each include the next one twice would otherwise take for ever. */
const MAX_DIRECTORIES = 20_000;
const REMOTE = /^(\w[\w+]*:\/\/|git::|[\w.-]+@[\w.-]+:|(github|gitlab)\.com[/:]|bitbucket\.org[/:])/;

export const kustomizationIn = (build: Build, directory: string) =>
  build.reader.firstFile(directory, ['kustomization.yaml', 'kustomization.yml', 'Kustomization']);

export async function readKustomization(build: Build, path: string): Promise<Traced> {
  const [document] = (await build.reader.read(path)).documents;
  const kustomization = (await paced(() => document && build.contentOf(document))) ?? { value: null };
  build.kustomizations.set(path, kustomization);
  return kustomization;
}

export interface Scope {
  directory: string;
  /** The kustomization's file, unless it is one that the controller makes up. */
  file?: string;
  /** The directories that led here. */
  outer: string[];
}

/** The objects of a `resources` entry; for a component, what it makes of the objects `inherited`. */
async function include(build: Build, scope: Scope, entry: Traced, inherited: Resource[] = []): Promise<Resource[]> {
  if (!textOf(entry)) return inherited;
  if (REMOTE.test(textOf(entry) ?? '')) {
    build.opaque.push(entry);
    return inherited;
  }
  const { path, kind } = await build.follow(scope.directory, entry);
  if (kind === 'file') {
    const { documents } = await build.reader.read(path);
    return [...inherited, ...documents.flatMap((document) => document.manifests.map(resourceOf))];
  }
  if (kind !== 'directory') return inherited;

  const outer = [...scope.outer, scope.directory];
  const file = await kustomizationIn(build, path);
  if (!file || outer.includes(path)) {
    build.report(file ? 'cycle' : 'missing', entry);
    return inherited;
  }
  if (++build.directoriesVisited > MAX_DIRECTORIES) {
    build.reader.notes.add(`The build includes over ${MAX_DIRECTORIES} directories; the rest were skipped.`);
    return inherited;
  }
  return kustomize(build, { directory: path, file, outer }, await readKustomization(build, file), inherited);
}

async function documentsAt(build: Build, { directory }: Scope, path: Traced | undefined) {
  return pacedFlatMap((await build.readEntry(directory, path)).documents, (document) => build.contentOf(document));
}

async function patchDocuments(build: Build, scope: Scope, entry: Traced) {
  const inline = textOf(entry)?.includes(':') ? entry : get(entry, 'patch');
  return inline ? paced(() => embeddedIn(inline)) : documentsAt(build, scope, get(entry, 'path') ?? entry);
}

/** Follows one kustomization, taking its steps in the order that kustomize does. */
export async function kustomize(build: Build, scope: Scope, kustomization: Traced, inherited: Resource[] = []) {
  const listed = (...fields: string[]) => fields.flatMap((field) => itemsOf(get(kustomization, field)));
  const patch = async (...fields: string[]) => {
    for (const entry of listed(...fields)) {
      resources = await applyPatch(build, resources, await patchDocuments(build, scope, entry), entry);
    }
  };

  const included = await pacedAll(listed('resources', 'bases'), (entry) => include(build, scope, entry));
  let resources = await generate(build, scope.directory, kustomization, [...inherited, ...included.flat()]);
  for (const chart of listed('helmCharts')) {
    build.opaque.push(get(chart, 'name') ?? chart);
    for (const file of [get(chart, 'valuesFile') ?? [], itemsOf(get(chart, 'additionalValuesFiles'))].flat()) {
      build.values.push(...(await documentsAt(build, scope, file)));
    }
    build.values.push(...[get(chart, 'valuesInline') ?? []].flat());
  }
  build.opaque.push(...listed('generators'));
  for (const component of listed('components')) resources = await include(build, scope, component, resources);

  await patch('patchesStrategicMerge', 'patches');
  resources = await pacedFlatMap(resources, (resource) =>
    setMetadata(setNames(resource, kustomization), kustomization),
  );
  await patch('patchesJson6902');

  const [replicas, images] = [listed('replicas'), listed('images')];
  const setImages = imageSetter(images);
  const unknownSteps = listed('transformers').flatMap(placesOf);
  resources = await pacedFlatMap(resources, (resource) => ({
    ...setReplicas(images.length ? changeLater(resource, setImages) : resource, replicas),
    builtBy: scope.file ? [...resource.builtBy, scope.file] : resource.builtBy,
    unknownSteps: [...resource.unknownSteps, ...unknownSteps],
  }));

  for (const entry of listed('replacements')) {
    const documents = get(entry, 'path') ? await documentsAt(build, scope, get(entry, 'path')) : [entry];
    for (const replacement of documents.flatMap((node) => (Array.isArray(node.value) ? node.value : node))) {
      resources = await applyReplacement(resources, replacement);
    }
  }
  return resources;
}
