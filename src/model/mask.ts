export const MASK = '••••••';

const SECRET_FIELDS = ['data', 'stringData'];

type Fields = Record<string, unknown>;

/** A copy without the values of any Secret in it, be that the object itself, an embedded one or a last-applied copy. */
export function maskSecrets(value: unknown): unknown {
  if (typeof value === 'string') return maskEmbedded(value);
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) return value.map(maskSecrets);
  const masked: Fields = Object.fromEntries(Object.entries(value).map(([field, inner]) => [field, maskSecrets(inner)]));
  return masked.kind === 'Secret' ? maskSecret(masked) : masked;
}

function maskEmbedded(text: string): string {
  if (!/\bkind"?:\s*["']?Secret\b/.test(text) || !/\b(data|stringData)"?:/.test(text)) return text;
  try {
    return JSON.stringify(maskSecrets(JSON.parse(text)));
  } catch {
    // A template or YAML in a string can't be taken apart safely.
    return `${MASK} (it holds a Secret)`;
  }
}

function maskSecret(secret: Fields): Fields {
  const values: string[] = [];
  for (const field of SECRET_FIELDS) {
    const data = secret[field];
    if (data == null) continue;
    const entries = typeof data === 'object' ? Object.entries(data) : [];
    values.push(
      ...entries.flatMap(([, value]) =>
        typeof value === 'string' ? [value, Buffer.from(value, 'base64').toString()] : [],
      ),
    );
    secret[field] = Object.fromEntries(entries.map(([name]) => [name, MASK]));
  }
  // Some tools repeat a token in an annotation.
  const annotations = (secret.metadata as { annotations?: Fields } | undefined)?.annotations ?? {};
  for (const [name, text] of Object.entries(annotations)) {
    if (typeof text !== 'string') continue;
    annotations[name] = values
      .filter((value) => value.length >= 4)
      .reduce((rest, value) => rest.replaceAll(value, MASK), text);
  }
  return secret;
}
