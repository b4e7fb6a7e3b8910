import type { Storage } from '../../fleet/memory.ts';
import { keyOf, type Ref } from '../../model/resource.ts';
import type { Port } from './ports.ts';

/** Users keep these across releases: add optional fields only. */
export interface SavedForward {
  target: Ref;
  /** The context's, when the forward was made: a digest of the server and its CA. */
  identity: string;
  port: Port;
  localPort: number;
  /** The user named the local port. */
  isChosen: boolean;
}

const KEY = 'forwards';

export const idOf = ({ target, port, localPort, identity }: SavedForward): string =>
  [keyOf(target), port, localPort, identity].join(' ');

function isSavedForward(entry: unknown): entry is SavedForward {
  const { target, identity, port, localPort } = (entry ?? {}) as Partial<SavedForward>;
  const texts = [target?.context, target?.group, target?.kind, target?.name, identity];
  return texts.every((text) => typeof text === 'string') && !!port && typeof localPort === 'number';
}

const entriesIn = (storage: Storage): unknown[] => [storage.get<unknown>(KEY, [])].flat();

export const loadForwards = (storage: Storage): SavedForward[] => entriesIn(storage).filter(isSavedForward);

/** Entries that this release can't read are left as they are. */
export function saveForwards(storage: Storage, forwards: SavedForward[]): void {
  storage.update(KEY, [...forwards, ...entriesIn(storage).filter((entry) => !isSavedForward(entry))]);
}
