import * as vscode from 'vscode';
import { type Place, placeIn, returnTo } from './place.ts';

const linesBelowScreen = ({ visibleRanges, document }: vscode.TextEditor): number =>
  document.lineCount - 1 - (visibleRanges.at(-1)?.end.line ?? 0);

/** The last line is empty. */
const isAtEnd = (editor: vscode.TextEditor): boolean => linesBelowScreen(editor) <= 1;

const reveal = (editor: vscode.TextEditor, line: number, how: 'InCenter' | 'Default'): void =>
  editor.revealRange(new vscode.Range(line, 0, line, 0), vscode.TextEditorRevealType[how]);

/** Keeps a log at its end as it grows or, once the user has scrolled up, at what they are reading. */
export class Scroll {
  isFollowing = true;
  private topLine = 0;
  private lineCount: number;
  private place?: Place;

  constructor(editor: vscode.TextEditor, crashLine: number | undefined) {
    this.lineCount = editor.document.lineCount;
    const height = editor.visibleRanges.reduce((sum, { start, end }) => sum + end.line - start.line, 0);
    if (crashLine === undefined || this.lineCount - crashLine < height / 2) return;
    this.isFollowing = false;
    reveal(editor, crashLine, 'InCenter');
  }

  onScrolled(editor: vscode.TextEditor): void {
    const topLine = editor.visibleRanges[0]?.start.line ?? 0;
    this.isFollowing = isAtEnd(editor) || (this.isFollowing && topLine >= this.topLine);
    this.topLine = topLine;
    this.place = placeIn(editor);
  }

  onChanged(editor: vscode.TextEditor, isRewritten: boolean): void {
    const { lineCount } = editor.document;
    const hasShrunk = lineCount < this.lineCount;
    this.lineCount = lineCount;
    // That scrolls the editor up, which the user didn't, and can leave the end at the top of the screen.
    if (hasShrunk) {
      this.isFollowing ||= isAtEnd(editor);
      this.topLine = 0;
    }
    if (!this.isFollowing) {
      if (this.place && isRewritten) this.place = returnTo(this.place, editor);
    } else if (hasShrunk || linesBelowScreen(editor) > 0) {
      // Only then, since it would undo a scroll of the user's that we have yet to hear of.
      reveal(editor, lineCount - 1, isRewritten ? 'InCenter' : 'Default');
    }
  }
}
