import type { RawObject } from './resource.ts';

/** Shorter values recur by chance, and are no credentials. */
const MIN_LITERAL_LENGTH = 4;
const HELM_VALUE_FIELDS = new Set(['values', 'valuesObject', 'substitute']);

/** The literal env and Helm values in an object's spec. */
export function literalsOf(raw: RawObject): string[] | undefined {
  const found = new Set<string>();
  collect(raw.spec, false, found);
  return found.size > 0 ? [...found] : undefined;
}

function collect(value: unknown, isLiteral: boolean, found: Set<string>): void {
  if (typeof value === 'string') {
    if (isLiteral && value.length >= MIN_LITERAL_LENGTH) found.add(value);
  } else if (typeof value === 'object' && value !== null) {
    for (const [field, inner] of Object.entries(value)) {
      if (!isLiteral && (field === 'env' || field === 'parameters') && Array.isArray(inner)) {
        for (const entry of inner as ({ value?: unknown } | null)[]) collect(entry?.value, true, found);
      } else collect(inner, isLiteral || HELM_VALUE_FIELDS.has(field), found);
    }
  }
}
