import * as vscode from 'vscode';

/** Where the user is reading, by the last line on screen, so that it can be found again in a rewritten text. */
export interface Place {
  text: string;
  fromTopOfScreen: number;
  fromEnd: number;
}

function placeOf(document: vscode.TextDocument, top: number, bottom: number): Place {
  const line = Math.min(bottom, document.lineCount - 1);
  return { text: document.lineAt(line).text, fromTopOfScreen: line - top, fromEnd: document.lineCount - line };
}

export const placeIn = ({ document, visibleRanges }: vscode.TextEditor): Place =>
  placeOf(document, visibleRanges[0]?.start.line ?? 0, visibleRanges.at(-1)?.end.line ?? 0);

/** If the line is gone, it keeps the distance from the end. Returns where that leaves the user. */
export function returnTo({ text, fromTopOfScreen, fromEnd }: Place, editor: vscode.TextEditor): Place {
  const { document } = editor;
  const offset = document.getText().lastIndexOf(`\n${text}\n`);
  const line = offset < 0 ? Math.max(0, document.lineCount - fromEnd) : document.positionAt(offset + 1).line;
  const top = Math.max(0, line - fromTopOfScreen);
  editor.revealRange(new vscode.Range(top, 0, top, 0), vscode.TextEditorRevealType.AtTop);
  return placeOf(document, top, line);
}
