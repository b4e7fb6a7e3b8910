import * as vscode from 'vscode';
import { coloursOf } from '../../operations/logs/buffer.ts';
import { type Colour, COLOURS } from '../../operations/logs/escapes.ts';
import type { LogFile } from './log-file.ts';

/** Only what is on screen, and this much around it, is painted. */
const MARGIN_LINES = 60;
const MAX_SPANS_PER_LINE = 50;
/** Red would look like a failure, and grey like nothing. */
const MARK_COLOURS = ['cyan', 'magenta', 'green', 'blue', 'yellow'] as const;

const THEME_COLOURS: Record<Colour, string> = {
  red: 'errorForeground',
  green: 'charts.green',
  yellow: 'charts.yellow',
  blue: 'charts.blue',
  magenta: 'charts.purple',
  cyan: 'terminal.ansiCyan',
  grey: 'descriptionForeground',
};

/** Colours a log's text, its marks and its notes. */
export class Painter {
  private readonly types = COLOURS.map((colour) => {
    const type = vscode.window.createTextEditorDecorationType({ color: new vscode.ThemeColor(THEME_COLOURS[colour]) });
    return [colour, type] as const;
  });

  paint(editor: vscode.TextEditor, file: LogFile): void {
    const { document, visibleRanges } = editor;
    const ranges = new Map<Colour, vscode.Range[]>(COLOURS.map((colour) => [colour, []]));
    const first = Math.max(0, (visibleRanges[0]?.start.line ?? 0) - MARGIN_LINES);
    const last = Math.min(document.lineCount - 1, (visibleRanges.at(-1)?.end.line ?? 0) + MARGIN_LINES);
    for (let number = first; number <= last; number++) {
      const add = (colour: Colour, start: number, end: number) =>
        end > start && ranges.get(colour)?.push(new vscode.Range(number, start, number, end));
      const { text } = document.lineAt(number);
      const line = file.lineAt(number);
      if (line?.text !== text || line.entry.note) {
        const isBad = line?.text === text && line.entry.note !== 'info';
        if (text.startsWith('# ')) add(isBad ? 'red' : 'grey', 0, text.length);
        continue;
      }
      add('grey', 0, line.markAt);
      add(markColourOf(text.slice(line.markAt, line.textAt)), line.markAt, line.textAt);
      for (const { colour, start, end } of coloursOf(line).slice(0, MAX_SPANS_PER_LINE)) add(colour, start, end);
    }
    for (const [colour, type] of this.types) editor.setDecorations(type, ranges.get(colour) ?? []);
  }

  dispose(): void {
    for (const [, type] of this.types) type.dispose();
  }
}

const markColourOf = (mark: string): Colour =>
  MARK_COLOURS[[...mark].reduce((sum, letter) => sum + letter.charCodeAt(0), 0) % MARK_COLOURS.length] ?? 'cyan';
