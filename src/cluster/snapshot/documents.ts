// Text to documents. No error quotes the text, which may hold a Secret.
import { MAX_YAML_MIB } from './format.ts';

/** kubectl writes none. This many let a hand-written file through, and keep nested ones from multiplying for long. */
const MAX_ALIASES = 100;

export async function documentsOf(file: string): Promise<unknown[]> {
  // Pasted from a chat or a ticket.
  const text = /^\s*```/.test(file) ? file.replace(/^```\w*$/gm, '') : file;
  if (/^\s*NAME(SPACE)? {2,}[A-Z]|^\s*Name: {2,}/.test(text))
    throw new Error("it is kubectl's output for reading. Run kubectl get with -o yaml or -o json");
  return /^\s*[{[]\s*["{\]}]/.test(text) ? jsonDocuments(text) : await yamlDocuments(text);
}

function jsonDocuments(text: string): unknown[] {
  // Runs of kubectl that were appended to one file each start a line, after one that ends an object.
  const starts = [0];
  for (let index = text.indexOf('\n{'); index >= 0; index = text.indexOf('\n{', index + 1))
    if (/\}\s*$/.test(text.slice(Math.max(0, index - 9), index))) starts.push(index);
  return starts.map((start, index) => {
    try {
      return JSON.parse(text.slice(start, starts[index + 1])) as unknown;
    } catch (error) {
      throw jsonError(text, start + Number(/ at position (\d+)/.exec((error as Error).message)?.[1]));
    }
  });
}

function jsonError(text: string, position: number): Error {
  const rest = text.trimEnd();
  if (position >= rest.length || (Number.isNaN(position) && !/[}\]]$/.test(rest)))
    return new Error('its JSON ends too early, so the file was probably cut short');
  if (Number.isNaN(position)) return new Error('it is not valid JSON');
  return new Error(`line ${text.slice(0, position).split('\n').length} is not valid JSON`);
}

async function yamlDocuments(text: string): Promise<unknown[]> {
  if (text.length > MAX_YAML_MIB * 2 ** 20)
    throw new Error(`it is not JSON, and YAML may be at most ${MAX_YAML_MIB} MiB. Use kubectl's -o json`);
  const { CORE_SCHEMA, loadAll, mergeTag, YAMLException } = await import('js-yaml');
  const options = { schema: CORE_SCHEMA.withTags(mergeTag), maxAliases: MAX_ALIASES };
  let linesBefore = 0;
  return splitAppended(text).flatMap((part) => {
    try {
      const documents = loadAll(part, options);
      linesBefore += part.split('\n').length - 1;
      return documents;
    } catch (error) {
      if (!(error instanceof YAMLException)) throw error;
      const line = linesBefore + (error.mark?.line ?? 0) + 1;
      throw new Error(`line ${line} is not valid YAML (${error.reason})`, { cause: error });
    }
  });
}

/** `kubectl get -o yaml >> file` puts no `---` between documents, but each starts with its apiVersion. */
function splitAppended(text: string): string[] {
  const starts = [0];
  let hasVersion = false;
  for (const { index, 0: found } of text.matchAll(/^(?:---|apiVersion:)/gm)) {
    if (found !== '---' && hasVersion) starts.push(index);
    hasVersion = found !== '---';
  }
  return starts.map((start, index) => text.slice(start, starts[index + 1]));
}
