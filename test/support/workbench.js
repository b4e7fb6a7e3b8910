import assert from 'node:assert/strict';
import { until } from '../rig/index.js';

/** The rows of a view as indented `label | description` lines. */
export async function outline(editor, view) {
  const rows = await editor.rows(view);
  return rows.map(({ level, label, description }) => `${'  '.repeat(level - 1)}${label} | ${description}`).join('\n');
}

/** Waits until what `read` returns matches, and returns it. A timeout shows the last reading. */
export function untilMatch(read, pattern, timeoutMs) {
  const probe = async () => {
    const text = [await read()].flat().join('\n');
    assert.match(text, pattern);
    return text || true;
  };
  return until(String(pattern), probe, timeoutMs);
}

/** The whole text of the document in the active tab, not just what is on screen. */
export const activeDocument = (editor) =>
  editor.evaluate((vscode) => vscode.window.activeTextEditor?.document.getText() ?? '');
