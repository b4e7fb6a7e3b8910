import picomatch from 'picomatch';

/** Throws if the context matches a glob. `*` also matches the slashes in names such as EKS's. */
export function assertWritable(context: string, readOnlyGlobs: readonly string[]): void {
  const flatten = (text: string) => text.replaceAll('/', '∕');
  const glob = readOnlyGlobs.find(
    (pattern) =>
      pattern === context ||
      (pattern && picomatch.isMatch(flatten(context), flatten(pattern), { dot: true, nocase: true })),
  );
  if (glob === undefined) return;
  throw new Error(`${context} is read-only: it matches "${glob}" in the syncsleuth.readOnlyContexts setting.`);
}
