import { readFile, stat } from 'node:fs/promises';

const MAX_FILE_MIB = 16;

export async function readText(path: string): Promise<string> {
  const [{ legacyHookDecode }, { size }] = await Promise.all([import('@exodus/bytes/encoding-lite.js'), stat(path)]);
  if (size > MAX_FILE_MIB * 2 ** 20) throw new Error(`it is larger than ${MAX_FILE_MIB} MiB`);
  return legacyHookDecode(await readFile(path));
}

/** The first document, which is all that kubectl reads; null if empty, undefined if there is no such file. */
export async function readYamlFile(path: string): Promise<unknown> {
  const [{ parseDocument }, saved] = await Promise.all([import('yaml'), readText(path).catch(unlessMissing)]);
  if (saved === undefined) return undefined;
  // YAML counts a lone CR as a line break, but the library does not.
  const text = saved.replace(/\r\n?/g, '\n');
  // A pretty error would quote the line, which may hold a credential.
  const document = parseDocument(text, { merge: true, uniqueKeys: false, prettyErrors: false, logLevel: 'silent' });
  const [error] = document.errors;
  if (error) {
    const line = text.slice(0, error.pos[0]).split('\n').length;
    throw new Error(`line ${line} is not valid YAML (${error.code.toLowerCase().replaceAll('_', ' ')})`);
  }
  return document.toJS({ maxAliasCount: 10_000 });
}

function unlessMissing(error: NodeJS.ErrnoException): undefined {
  if (error.code !== 'ENOENT') throw error;
}
