/** Loads the code that any first connection needs. It reads no file of the user's and sends nothing. */
export async function warmUp(): Promise<void> {
  const { parseDocument } = await import('yaml');
  // The parser's first document takes several times as long as any other.
  parseDocument('clusters:\n- name: a\n  cluster: {server: "b"}\n').toJS();
  await import('@exodus/bytes/encoding-lite.js');
  await import('chokidar');
}
