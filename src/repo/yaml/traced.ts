/** Part of one line of a file. Lines and columns count from 0. */
export interface Place {
  path: string;
  line: number;
  start: number;
  end: number;
  /** The scalar written there, without its quotes. */
  text?: string;
}

export type Scalar = string | number | boolean | null;

/** A YAML value that remembers where it was written. Never changed: a transformation returns a new one. */
export interface Traced {
  value: Scalar | Traced[] | Map<string, Traced>;
  /** The line that wins. Absent for a value that only the cluster holds. */
  at?: Place;
  /** Other lines with a say in the value, such as the base under a partial patch. */
  alsoAt?: Place[];
  /** For an image, the line of its name where that isn't the line of its tag. */
  nameAt?: Place;
  /** For a string that holds YAML, how a place inside it maps to the file. */
  inside?: (inner: Place) => Place;
  /** Why `at` may not have the last word. */
  doubt?: string;
}

/** A key, an index, or the item of a list that has this `name`. */
export type Step = string | number | { name: string };

export const itemsOf = (node?: Traced): Traced[] => (Array.isArray(node?.value) ? node.value : []);

export const entriesOf = (node?: Traced): Map<string, Traced> =>
  node?.value instanceof Map ? node.value : new Map<string, Traced>();

export const isScalar = (node: Traced): node is Traced & { value: Scalar } =>
  typeof node.value !== 'object' || node.value === null;

function child(node: Traced | undefined, step: Step): Traced | undefined {
  if (typeof step === 'object') return itemsOf(node).find((item) => textOf(item, 'name') === step.name);
  return node?.value instanceof Map ? node.value.get(String(step)) : itemsOf(node)[Number(step)];
}

export const get = (node: Traced | undefined, ...steps: Step[]) => steps.reduce(child, node);

/** The scalar at a path as text; an empty one counts as absent, as it does for kustomize. */
export function textOf(node: Traced | undefined, ...steps: Step[]): string | undefined {
  const found = get(node, ...steps);
  if (!found || !isScalar(found) || found.value === null) return undefined;
  return String(found.value) || undefined;
}

/** Sets or, given nothing, removes the value at a path. Maps on the way are created. */
export function put(node: Traced | undefined, [step, ...rest]: (string | number)[], value?: Traced): Traced {
  if (step === undefined) return value ?? { value: null };
  const next = rest.length ? put(get(node, step), rest, value) : value;
  if (Array.isArray(node?.value)) return { ...node, value: node.value.toSpliced(+step, 1, ...(next ? [next] : [])) };
  const entries = new Map(entriesOf(node));
  if (next) entries.set(String(step), next);
  else entries.delete(String(step));
  return { at: value?.at, ...node, value: entries };
}

export function mapChildren(node: Traced, change: (child: Traced, key: string | number) => Traced): Traced {
  if (Array.isArray(node.value)) return { ...node, value: node.value.map(change) };
  if (!(node.value instanceof Map)) return node;
  return { ...node, value: new Map(node.value.entries().map(([key, value]) => [key, change(value, key)])) };
}

/** Every value of a tree, with the path to it. */
export function* walk(node: Traced, path: (string | number)[] = []): Generator<[Traced, (string | number)[]]> {
  yield [node, path];
  if (isScalar(node)) return;
  const children = node.value instanceof Map ? node.value.entries() : itemsOf(node).entries();
  for (const [key, value] of children) yield* walk(value, [...path, key]);
}

export function fromPlain(plain: unknown): Traced {
  if (Array.isArray(plain)) return { value: plain.map(fromPlain) };
  if (typeof plain !== 'object' || plain === null) return { value: (plain ?? null) as Scalar };
  const present = Object.entries(plain).filter(([, value]) => value !== undefined);
  return { value: new Map(present.map(([key, value]) => [key, fromPlain(value)])) };
}

export const placesOf = (node?: Traced): Place[] => [...(node?.at ? [node.at] : []), ...(node?.alsoAt ?? [])];

/** The first place on each line, in the order given. */
export function distinctLines(places: Place[]): Place[] {
  const byLine = Map.groupBy(places, ({ path, line }) => `${line}:${path}`);
  return [...byLine.values()].flatMap((group) => group.slice(0, 1));
}
