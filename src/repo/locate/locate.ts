import { describe } from '../../model/resource.ts';
import { buildsFromFiles, hasPathsOf, type Catalog, type Match } from '../catalog.ts';
import { paced, pacedFlatMap } from '../../pace.ts';
import { findConfigMap } from '../render/deployer.ts';
import type { Deployer, Rendering } from '../render/rendering.ts';
import { embeddedIn, type ObjectId } from '../yaml/documents.ts';
import { get, itemsOf, placesOf, put, textOf, type Traced } from '../yaml/traced.ts';
import { answer, branchNotes, either, filesIn, filesOf, isFirm, type Answer } from './answer.ts';
import { nearest, pathOf, type Field } from './field.ts';
import { findInValues } from './values.ts';

export interface Question {
  /** An object that Git declares or that a deployer generates; not a pod of a Deployment. */
  id: ObjectId;
  /** What applied it. */
  deployer?: Deployer;
  /** The object as a deployer, if it is one. */
  self?: Deployer;
  field?: Field;
  /** What the cluster holds in that field, to tell Helm values apart. */
  liveValue?: string;
}

function inMatch(match: Match, field: Field | undefined, isTrusted = isFirm(match)): Answer {
  const { resource, rendering } = match;
  const declared = { places: [resource.at], sure: isTrusted ? resource.at : undefined };
  const common = { files: filesOf(match), notes: branchNotes(rendering) };
  if (!isTrusted) common.notes.push(`This manifest fits by its name alone.`);
  const found = field && nearest(resource.tree(), field);
  if (!found || found.node === resource.tree()) return answer({ ...common, ...declared });

  const { node, isExact } = found;
  if (!node.at) {
    common.notes.push(
      `The GitOps object overrides ${pathOf(field).join('.')}, and no open file declares that override.`,
    );
    return answer({ ...common, ...declared });
  }
  const syntaxErrors = rendering?.build.syntaxErrors ?? [];
  const unknowns = [...resource.unknownSteps, ...syntaxErrors];
  const places = [...placesOf(node), ...unknowns];
  if (syntaxErrors.length) common.notes.push('Broken YAML in this build may hide a line that overrides this one.');
  if (node.doubt) common.notes.push(node.doubt);
  if (resource.unknownSteps.length) common.notes.push('A transformer or plugin runs later, and may change this.');
  const sure = isTrusted && !unknowns.length ? node.at : declared.sure;
  return answer({ ...common, places, sure, value: isExact && sure === node.at ? node : undefined });
}

/** Narrows an answer about a whole release down to an entry of its values. */
function inValues(whole: Answer, layers: Traced[], { id, field, liveValue }: Question): Answer {
  const files = [...whole.files, ...layers.flatMap(filesIn)];
  const { nodes, isSure } = field ? findInValues(layers, field, id.name, liveValue) : { nodes: [], isSure: false };
  const [node] = nodes;
  if (!node?.at || !isSure) return answer({ ...whole, files, places: [...nodes.flatMap(placesOf), ...whole.places] });
  const notes = node.doubt ? [...whole.notes, node.doubt] : whole.notes;
  return answer({ ...whole, files, notes, places: placesOf(node), sure: whole.sure && node.at, value: node });
}

async function valuesOfRelease(catalog: Catalog, release: Deployer, { resource, rendering }: Match) {
  const spec = get(resource.tree(), 'spec');
  const layers: Traced[] = [];
  for (const source of itemsOf(get(spec, 'valuesFrom')).filter((item) => textOf(item, 'kind') === 'ConfigMap')) {
    const name = textOf(source, 'name') ?? '';
    // In the manifest, a generated ConfigMap still goes by its name without prefix or hash.
    const beside = rendering?.resources.find(({ id, earlierIds }) => {
      const isNamed = [id, ...earlierIds].some((one) => one.name === name);
      return id.kind === 'ConfigMap' && isNamed && id.namespace === resource.id.namespace;
    });
    const configMap = beside?.tree() ?? (await findConfigMap(catalog, release, name));
    const data = get(configMap, 'data', textOf(source, 'valuesKey') ?? 'values.yaml');
    const target = textOf(source, 'targetPath')?.split('.');
    layers.push(...(target ? [put(undefined, target, data)] : await paced(() => embeddedIn(data))));
  }
  return [...layers, ...[get(spec, 'values') ?? []].flat()];
}

async function inRelease(catalog: Catalog, release: Deployer, question: Question): Promise<Answer> {
  const whole = await locateDeployer(catalog, release);
  const layers = (await catalog.declarationsOf(release)).map((match) => valuesOfRelease(catalog, release, match));
  const answers = (await Promise.all(layers)).map((values) => inValues(whole, values, question));
  return answers.length ? either(answers) : whole;
}

/** The object comes out of a chart, a remote base or a plugin, of which we see only the entry and the settings. */
function inOpaque(owner: Answer, { build, checkout }: Rendering, question: Question): Answer[] {
  const templates = build.templates.filter(({ kind }) => kind === question.id.kind).map(({ at }) => at);
  const entries = [...build.opaque.flatMap(placesOf), ...templates];
  if (!entries.length && !build.values.length && checkout) return [];
  const images = [...build.kustomizations].map(([path, tree]) => put(undefined, [path], get(tree, 'images')));
  const files = [...owner.files, ...build.reader.filesRead];
  const [only, rival] = entries;
  const sure = (rival ? undefined : only) ?? owner.sure;
  const whole = answer({ ...owner, files, sure, places: only ? entries : owner.places });
  return [inValues(whole, [...build.values, ...images], question)];
}

export function locateDeployer(catalog: Catalog, deployer: Deployer, field?: Field): Promise<Answer> {
  return locate(catalog, { id: deployer.id, deployer: deployer.parent, self: deployer, field });
}

async function byName(catalog: Catalog, { id, self, field }: Question): Promise<Answer> {
  const matches = await (self ? catalog.declarationsOf({ ...self, parent: undefined }) : catalog.search(id));
  const answers = await pacedFlatMap(matches, (match) => {
    return inMatch(match, field, !!self && buildsFromFiles(self) && hasPathsOf(self, match.resource.tree()));
  });
  return answers.length ? either(answers) : answer({ notes: [`No file in the workspace declares ${describe(id)}.`] });
}

export const closedOrigins = (catalog: Catalog, deployer?: Deployer) =>
  deployer?.origins.filter(({ type, url }) => type === 'git' && !catalog.checkoutsOf(url).length) ?? [];

/** The line that declares an object or, given a field, the line that has the last word on it. */
export async function locate(catalog: Catalog, question: Question): Promise<Answer> {
  const { id, deployer, field } = question;
  if (!deployer) {
    const found = await byName(catalog, question);
    return found.places.length ? found : { ...found, closed: closedOrigins(catalog, question.self) };
  }
  if (deployer.id.kind === 'HelmRelease') return inRelease(catalog, deployer, question);
  if (!buildsFromFiles(deployer)) {
    const isTemplated = field?.type === 'object' && deployer.id.kind === 'ApplicationSet';
    return locateDeployer(
      catalog,
      deployer,
      isTemplated ? { ...field, path: ['spec', 'template', ...field.path] } : undefined,
    );
  }

  const matches = await catalog.findIn(deployer, id);
  if (matches.length) return either(await pacedFlatMap(matches, (match) => inMatch(match, field)));

  const [renderings, closed] = [await catalog.render(deployer), closedOrigins(catalog, deployer)];
  // An OCI artifact or a bucket is often built from the repository that is open, but nothing says so.
  if (!renderings.length) return closed.length ? answer({ closed }) : byName(catalog, question);
  const mayBeHidden = renderings.some(({ build, checkout }) => build.values.length || !checkout);
  const owner = mayBeHidden ? await locateDeployer(catalog, deployer) : answer({});
  const hidden = await pacedFlatMap(renderings, (rendering) => inOpaque(owner, rendering, question));
  const notes = renderings.flatMap((rendering) => [...rendering.build.reader.notes, ...branchNotes(rendering)]);
  if (!hidden.length) notes.unshift(`What ${describe(deployer.id)} builds from the workspace has no ${describe(id)}.`);
  const found = either(hidden);
  return answer({ ...found, closed, notes: [...notes, ...found.notes] });
}
