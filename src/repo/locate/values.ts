// Only Helm knows which value becomes which field, so these go by the conventions that charts share.
import { splitImage } from '../image.ts';
import { get, isScalar, textOf, walk, type Traced } from '../yaml/traced.ts';
import { pathOf, type Field } from './field.ts';

interface Value {
  node: Traced;
  path: (string | number)[];
  /** A neighbour's text, from whichever layer sets it. */
  sibling: (key: string) => Traced | undefined;
}

export interface Fits {
  nodes: Traced[];
  /** There is one, and more than its key says that it is the right one. */
  isSure: boolean;
}

/** All values of several layers, but for those that a later layer sets again. */
function effective(layers: Traced[]): Value[] {
  const byPath = new Map(layers.flatMap((layer) => [...walk(layer)]).map((entry) => [entry[1].join('\n'), entry]));
  return [...byPath.values()].map(([node, path]) => {
    const sibling = (key: string) => layers.map((layer) => get(layer, ...path.slice(0, -1), key)).findLast(Boolean);
    return { node, path, sibling };
  });
}

function best(scored: { node: Traced; score: number }[], sureFrom: number): Fits {
  const top = scored.reduce((most, { score }) => Math.max(most, score), 1);
  const nodes = [...new Set(scored.filter(({ score }) => score === top).map(({ node }) => node))];
  return { nodes, isSure: nodes.length === 1 && top >= sureFrom };
}

function imageIn(values: Value[], image: string, owners: string): Fits {
  const { name, tag, digest } = splitImage(image);
  const isOurs = (text?: string) => !!text && (name === text || name.endsWith(`/${text}`) || text.endsWith(`/${name}`));
  const scored = values.map(({ node, path, sibling }) => {
    const [text, key] = [textOf(node), String(path.at(-1))];
    if (!text) return { node, score: 0 };
    if (text === image) return { node, score: 4 };
    if (!/(tag|digest)$|^version$/i.test(key)) {
      return { node, score: /image$|^repository$/i.test(key) && isOurs(splitImage(text).name) ? 1 : 0 };
    }
    const repository = ['repository', 'newName', 'name', 'image'].map(sibling).find((other) => textOf(other));
    const isEqual = [tag, digest, `${tag}@${digest}`].includes(text);
    // Many images share a tag such as `latest`, so one in a section that isn't named for ours proves little.
    const section = path
      .slice(0, -1)
      .map((step) => lettersOf(String(step)))
      .filter((step) => step !== 'image');
    const isOurSection = section.every((step) => lettersOf(`${owners} ${name}`).includes(step));
    const isTelling = key !== 'version' && (isOurSection || /\d/.test(text));
    if (!repository) return { node, score: isEqual ? (isTelling ? 3 : 1) : 0 };
    // An entry for our repository with another tag is one that has been edited since.
    return { node: { ...node, nameAt: repository.at }, score: isOurs(textOf(repository)) ? (isEqual ? 4 : 2) : 0 };
  });
  return best(scored, 2);
}

const lettersOf = (text: string) => text.toLowerCase().replace(/[^a-z0-9]/g, '');

const isNamedIn = (owners: string, section: Value['path']): boolean =>
  section.map((step) => lettersOf(String(step))).some((step) => step.length > 2 && owners.includes(step));

/** The entries of Helm values that may have set a field of a workload. */
export function findInValues(layers: Traced[], field: Field, workload: string, liveValue?: string): Fits {
  const values = effective(layers);
  const owners = lettersOf(`${workload} ${'container' in field ? field.container : ''}`);
  if (field.type === 'image') return imageIn(values, field.image, owners);
  // A section named for the workload, as a subchart's is, is where its values belong.
  const hasOwnSection = values.some(
    ({ node, path }) => path.length === 1 && !isScalar(node) && isNamedIn(owners, path),
  );
  const wanted = pathOf(field).filter((step, index) => index > 0 || step !== 'spec');
  const scored = values.map(({ node, path }) => {
    if (!wanted.length || path.slice(-wanted.length).join('\n') !== wanted.join('\n')) return { node, score: 0 };
    const section = path.slice(0, -wanted.length);
    const isNamed = isNamedIn(owners, section);
    const isComparable = liveValue !== undefined && isScalar(node);
    if (isComparable && textOf(node) === liveValue) return { node, score: isNamed ? 6 : 5 };
    // Another value than the live one may be an edit since, or may belong to another container.
    if (isComparable) return { node, score: isNamed ? 2.5 : section.length ? 1 : 2 };
    return { node, score: isNamed ? 4 : section.length ? 1 : hasOwnSection ? 2 : 3 };
  });
  return best(scored, 3);
}
