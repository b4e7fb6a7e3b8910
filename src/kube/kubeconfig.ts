// Reads and merges kubeconfig files by kubectl's rules. They are never written.
import { type ContextConfig, resolveContext } from './config/context.ts';
import { type Entries, readKubeconfigFile, SECTIONS } from './config/file.ts';
import { messageOf } from './errors.ts';

export type { ContextConfig };

export interface BrokenContext {
  name: string;
  error: string;
}

export interface Kubeconfig {
  /** Those that exist. */
  files: string[];
  currentContext?: string;
  contexts: Map<string, ContextConfig | BrokenContext>;
  /** Faults of whole files and of nameless entries. A context's own fault is in its `BrokenContext`. */
  problems: string[];
}

export const isBroken = (context: ContextConfig | BrokenContext): context is BrokenContext => 'error' in context;

export async function loadKubeconfig(paths: readonly string[]): Promise<Kubeconfig> {
  const files = (await Promise.all(paths.map(readKubeconfigFile))).filter((file) => file !== undefined);

  const merged: Entries = { cluster: new Map(), user: new Map(), context: new Map() };
  for (const file of files) {
    for (const section of SECTIONS) {
      for (const [name, entry] of file.entries[section]) {
        if (!merged[section].has(name)) merged[section].set(name, entry);
      }
    }
  }

  const contexts = await Promise.all(
    [...merged.context].map(([name, entry]) =>
      resolveContext(name, entry, merged).catch((error) => ({
        name,
        error: `Context "${name}" can't be used: ${messageOf(error)}`,
      })),
    ),
  );
  return {
    files: files.map((file) => file.path),
    currentContext: files.find((file) => file.currentContext)?.currentContext,
    contexts: new Map(contexts.map((context) => [context.name, context])),
    problems: files.flatMap((file) => file.problems),
  };
}
