import { basename } from 'node:path';
import { buildsFromFiles, type Catalog } from '../catalog.ts';
import type { Problem } from '../kustomize/context.ts';
import { idsOf } from '../kustomize/resource.ts';
import { pacedFlatMap } from '../../pace.ts';
import type { Deployer, Rendering } from '../render/rendering.ts';
import { isExempt } from '../render/substitute.ts';
import { get, placesOf, textOf, walk, type Place } from '../yaml/traced.ts';
import { answer, branchNotes, either, type Answer } from './answer.ts';
import { closedOrigins, locateDeployer } from './locate.ts';
import { mentionOf, quotedEntries, withMost } from './mentions.ts';

type Finder = (rendering: Rendering, message: string) => Place[] | Promise<Place[]>;

const UNREADABLE = /(?<!\.)\byaml: |MalformedYAML|unable to parse|missing (metadata\.name|kind)|'Kind' is missing/;

const brokenYaml: Finder = async (rendering, message) => {
  if (!UNREADABLE.test(message)) return [];
  const { reader, kustomizations } = rendering.build;
  const errorsIn = async (paths: string[]) => {
    const documents = (await Promise.all(paths.map((path) => reader.read(path)))).flatMap((file) => file.documents);
    return pacedFlatMap(documents, (document) => document.parsed().error?.at ?? []);
  };
  const read = [...reader.filesRead];
  const named = withMost(read, (path) => mentionOf(rendering, message, path));
  const quoted = quotedEntries(rendering, message).flatMap(({ target }) => (read.includes(target) ? target : []));
  const suspects = /invalid Kustomization|converting YAML to JSON/.test(message) ? [[...kustomizations.keys()]] : [];
  for (const paths of [...suspects, quoted, named]) {
    const errors = await errorsIn(paths);
    if (errors.length) return errors;
  }
  // The file parses for us: it has been mended since, or it is YAML but not an object.
  const [path, rival] = quoted.length ? quoted : named;
  return path && !rival ? [{ path, line: 0, start: 0, end: 0 }] : errorsIn(read);
};

const SAID_OF: Record<Problem['kind'], RegExp> = {
  missing: /no such file|unable to find one of|must resolve to a file|not a valid directory/,
  cycle: /cycle detected/,
  unmatched: /no matches for|no resource matches|failed to find unique target/,
  operation: /operation does not apply|error in \w+ for path|missing value/,
  noBase: /does not exist; cannot merge or replace/,
};

const ownProblem: Finder = async (rendering, message) => {
  // A JSON patch only fails once it is applied.
  if (SAID_OF.operation.test(message)) {
    await pacedFlatMap(rendering.resources, ({ patchedBy, tree }) => void (patchedBy.length && tree()));
  }
  const kinds = rendering.build.problems.filter(({ kind }) => SAID_OF[kind].test(message));
  const quoted = quotedEntries(rendering, message).map(({ at }) => at);
  const exact = kinds.filter(({ at }) => quoted.includes(at));
  const mentioned = kinds.filter(({ kind, subject }) => kind === 'cycle' || message.includes(basename(subject)));
  return (exact.length ? exact : mentioned).map(({ at }) => at);
};

const unknownField: Finder = ({ build }, message) => {
  const field = /unknown field \\?"([^"\\]+)/.exec(message)?.[1];
  const nodes = field ? [...build.kustomizations.values()].flatMap((tree) => [...walk(tree)]) : [];
  const named = nodes.filter(([, path]) => path.at(-1) === field);
  return withMost(named, ([, path]) => (path.length === 1 ? 1 : 0)).flatMap(([node]) => placesOf(node));
};

const unsetVariable: Finder = ({ resources }, message) => {
  const variable = /variable not set[^"]*"(\w+)"/.exec(message)?.[1];
  if (!variable) return [];
  const name = /post build failed for '(?:[^']*\/)?([^'/]+)'/.exec(message)?.[1];
  const named = resources.filter((resource) => idsOf(resource).some((id) => id.name === name));
  const use = new RegExp(`\\$\\{${variable}\\W`);
  return pacedFlatMap(named.length ? named : resources, ({ tree }) =>
    (isExempt(tree()) ? [] : [...walk(tree())]).flatMap(([node]) => {
      const lines = (textOf(node) ?? '').split('\n');
      const line = lines.findIndex((text) => use.test(text));
      if (line < 0 || !node.at) return [];
      const start = lines[line]?.search(use) ?? 0;
      return [node.inside?.({ path: node.at.path, line, start, end: start + variable.length + 3 }) ?? node.at];
    }),
  );
};

/** An object that was built, but could not be decrypted or applied. It may never have existed in the cluster. */
const refusedObject: Finder = ({ resources }, message) => {
  const refused = /([A-Z]\w*)\/(?:([\w.-]+)\/)?([\w.:-]*\w) (?:dry-run failed|apply failed|is SOPS|namespace not)/.exec(
    message,
  );
  const invalid = /([A-Z]\w*)(?:\.[\w.]+)?() \\?"([^"\\]+)\\?" is invalid/.exec(message);
  const [, kind, namespace, name] =
    refused ?? invalid ?? /decryption failed for '()()(?:[^']*\/)?([^'/]+)'/.exec(message) ?? [];
  const steps = /is invalid: \[?([\w.[\]]+): /.exec(message)?.[1]?.match(/[^.[\]]+/g) ?? [];
  return resources
    .filter(({ id }) => id.name === name && (!kind || id.kind === kind))
    .filter(({ id }) => !namespace || (id.namespace ?? namespace) === namespace)
    .filter(({ tree }) => !!kind || get(tree(), 'sops'))
    .map(({ at, tree }) => {
      const deepest = steps.map((_, index) => get(tree(), ...steps.slice(0, index + 1))).findLast((node) => node?.at);
      return (steps.length > 1 && deepest?.at) || at;
    });
};

const duplicate: Finder = ({ resources }, message) => {
  const [, kind, name = ''] = /already registered id: (\w+)\.[^/]*\/(\S+)/.exec(message) ?? [];
  const isMeant = ({ id }: { id: { kind: string; name: string } }) =>
    id.kind === kind && name.startsWith(`${id.name}.`);
  const named = resources.filter((resource) => idsOf(resource).some((id) => isMeant({ id })));
  return new Set(named.map(({ at }) => at)).size > 1 ? named.map(({ at }) => at).reverse() : [];
};

const quotedEntry: Finder = (rendering, message) => [
  ...quotedEntries(rendering, message).flatMap(({ at }) => at ?? []),
  ...rendering.build.opaque.filter((entry) => message.includes(`'${textOf(entry)}'`)).flatMap(placesOf),
];

const FINDERS = [unsetVariable, refusedObject, unknownField, brokenYaml, duplicate, ownProblem, quotedEntry];

async function inRendering(rendering: Rendering, message: string): Promise<Answer[]> {
  for (const find of FINDERS) {
    const found = answer({ places: await find(rendering, message), notes: branchNotes(rendering) });
    // Each of several broken places is at fault; each of several entries with one text may not be.
    if (found.places.length)
      return [{ ...found, sure: find === quotedEntry && found.places[1] ? undefined : found.places[0] }];
  }
  return [];
}

/** The entry, the broken YAML or the object that a deployer's error is about; failing that, the deployer itself. */
export async function locateBuildError(catalog: Catalog, deployer: Deployer, message: string): Promise<Answer> {
  const renderings = await catalog.render(deployer);
  const found = (await Promise.all(renderings.map((one) => inRendering(one, message)))).flat();
  if (found.length) return either(found);
  // The fault lies in what the deployer reads, so its own manifest is no answer while that repository is closed.
  const closed = buildsFromFiles(deployer) ? closedOrigins(catalog, deployer) : [];
  return closed.length ? answer({ closed }) : locateDeployer(catalog, deployer);
}
