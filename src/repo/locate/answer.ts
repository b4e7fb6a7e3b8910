import type { Origin } from '../../model/gitops.ts';
import type { Match } from '../catalog.ts';
import { branchIn, hashIn } from '../git/checkout.ts';
import { hasUnknownName, type Rendering } from '../render/rendering.ts';
import { distinctLines, placesOf, textOf, walk, type Place, type Traced } from '../yaml/traced.ts';
import { idsOf } from '../kustomize/resource.ts';

/** Where in the workspace something is set. */
export interface Answer {
  /** Best first. With more than one, the user has to choose. */
  places: Place[];
  /** The one place that can be named without asking, if there is one. It may be less exact than `places`. */
  sure?: Place;
  /** The value of the field that was asked for. */
  value?: Traced;
  /** The files and folders that go into the object. */
  files: string[];
  /** Repositories that would have to be open. */
  closed: Origin[];
  notes: string[];
}

export function answer(parts: Partial<Answer>): Answer {
  const { places = [], files = [], closed = [], notes = [] } = parts;
  return { ...parts, places: distinctLines(places), files: [...new Set(files)], closed, notes: [...new Set(notes)] };
}

/** Several answers to one question leave none of them sure. */
export function either(answers: Answer[]): Answer {
  const [only, rival] = answers;
  if (only && !rival) return only;
  const all = <K extends 'places' | 'files' | 'closed' | 'notes'>(key: K) =>
    answers.flatMap((one) => [...one[key]]) as Answer[K];
  return answer({ places: all('places'), files: all('files'), closed: all('closed'), notes: all('notes') });
}

/** With a branch for each environment, the right line of the wrong branch is a wrong line. */
export function branchNotes(rendering: Rendering | undefined): string[] {
  const head = rendering?.checkout?.head();
  const follows = branchIn(rendering?.origin.follows);
  if (!head?.branch || follows === 'HEAD' || [head.branch, head.upstream?.name].includes(follows)) return [];
  return [`The checkout is on ${head.branch}, but the cluster follows ${hashIn(follows)?.slice(0, 7) ?? follows}.`];
}

export const isFirm = ({ resource, rendering }: Match) => !!rendering && !hasUnknownName(resource);

export function filesIn(tree: Traced): string[] {
  return [...walk(tree)].flatMap(([node]) =>
    [...placesOf(node), node.nameAt, node.at && node.inside?.(node.at)].flatMap((place) => place?.path ?? []),
  );
}

/** An object's own files, and those of the ConfigMaps that it names: a bad setting breaks it just as well. */
export function filesOf({ resource, rendering }: Match): string[] {
  // These run to hundreds of kilobytes, too much to parse for nothing.
  if (resource.id.kind === 'CustomResourceDefinition') return [resource.at.path, ...resource.builtBy];
  const mentioned = new Set(walk(resource.tree()).map(([node]) => textOf(node)));
  const configMaps = rendering?.resources.filter(
    (other) => other.id.kind === 'ConfigMap' && idsOf(other).some(({ name }) => mentioned.has(name)),
  );
  return [resource, ...(configMaps ?? [])].flatMap(({ at, patchedBy, builtBy, tree }) => {
    return [at.path, ...patchedBy.map(({ path }) => path), ...builtBy, ...filesIn(tree())];
  });
}
