// A shape lists the fields to keep. Types are derived from it, so code can't read a field that was trimmed away.
import { maskQuotedSecrets } from './mask.ts';

export type Shape = true | { readonly [field: string]: Shape };

/** The generated API types say Date where JSON has a string. */
type Json<T> = T extends Date ? string : T extends object ? { [K in keyof T]: Json<T[K]> } : T;

export type Trimmed<T, S> = S extends true
  ? Json<T>
  : T extends (infer Item)[]
    ? Trimmed<Item, S>[]
    : T extends object
      ? { [K in keyof T as K extends keyof S ? K : never]: Trimmed<T[K], S[K & keyof S]> }
      : T;

/** Parts that are kept whole are walked too, since a message at any depth may quote a Secret. */
export function pick(value: unknown, shape: Shape): unknown {
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) return value.map((item) => pick(item, shape));
  const kept: Record<string, unknown> = {};
  for (const field in shape === true ? value : shape) {
    const inner = (value as Record<string, unknown>)[field];
    if (field === 'message' && typeof inner === 'string') kept[field] = maskQuotedSecrets(inner);
    else if (inner != null) kept[field] = pick(inner, shape === true || (shape[field] ?? true));
  }
  return kept;
}

export const fields = <const Names extends string[]>(...names: Names) =>
  Object.fromEntries(names.map((name) => [name, true])) as Record<Names[number], true>;
