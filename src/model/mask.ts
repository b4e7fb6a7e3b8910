export const MASK = '••••••';

const SECRET_FIELDS = ['data', 'stringData'];

type Fields = Record<string, unknown>;

/** The contents of a `data` or `stringData` map, as a message quotes it: in JSON, as Go prints it, or in YAML. */
export const QUOTED_DATA = new RegExp(
  [
    /(?<="(?:data|stringData)\\?": ?\{)(?:"(?:\\.|[^"\\])*"|\\"|[^}])+/,
    /(?<=\b(?:data|stringData)"?:map\[(?!string\]))(?:"(?:\\.|[^"\\])*"|[^\]])+/,
    /(?<=^( {0,40})(?:data|stringData):\r?\n )(?:.*(?:\r?\n)+\1 )*.*/,
  ]
    .map(({ source }) => source)
    .join('|'),
  'gm',
);

/** A message without the values of a Secret that it quotes. The rest is the diagnosis, and stays. */
export const maskQuotedSecrets = (text: string): string =>
  /[dD]ata\\?"?:/.test(text) && /secret|stringData/i.test(text) ? text.replace(QUOTED_DATA, MASK) : text;

/** A copy without the values of any Secret in it, be that the object itself, an embedded one or a last-applied copy. */
export function maskSecrets(value: unknown): unknown {
  if (typeof value === 'string') return maskEmbedded(value);
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) return value.map(maskSecrets);
  const masked: Fields = Object.fromEntries(
    Object.entries(value).map(([field, inner]) => [
      field,
      field === 'message' && typeof inner === 'string' ? maskQuotedSecrets(inner) : maskSecrets(inner),
    ]),
  );
  return masked.kind === 'Secret' ? maskSecret(masked) : masked;
}

function maskEmbedded(text: string): string {
  if (!text.includes('Secret')) return text;
  const parsed = parseObject(text);
  if (parsed) {
    const masked = JSON.stringify(maskSecrets(parsed));
    return masked === JSON.stringify(parsed) ? text : masked;
  }
  // A template or YAML in a string can't be taken apart safely.
  const holdsSecret = /\bkind"?:\s*["']?Secret\b/.test(text) && /\b(data|stringData)"?:/.test(text);
  return holdsSecret ? `${MASK} (it holds a Secret)` : text;
}

function parseObject(text: string): object | undefined {
  try {
    return /^\s*[{[]/.test(text) ? (JSON.parse(text) as object) : undefined;
  } catch {
    return undefined;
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
    // A copy that is compressed or encoded, or that doesn't say its kind, was not masked as a Secret.
    const isOpaqueCopy = /applied|original/i.test(name) && (parseObject(text) as Fields | undefined)?.kind !== 'Secret';
    annotations[name] = values
      .filter((value) => value.length >= 4)
      .reduce((rest, value) => rest.replaceAll(value, MASK), isOpaqueCopy ? MASK : text);
  }
  return secret;
}
