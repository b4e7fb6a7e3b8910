// Of all the control sequences in a line of a log, only colour has any effect.

/** No black or white: either would hide text in some theme. */
export const COLOURS = ['red', 'green', 'yellow', 'blue', 'magenta', 'cyan', 'grey'] as const;
export type Colour = (typeof COLOURS)[number];

export interface Span {
  start: number;
  end: number;
  colour: Colour;
}

/** Single characters, those that break a line or reorder it among them. Every sequence starts with one. */
const CONTROL = new RegExp(String.raw`[\0-\x08\n-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]`);
const CONTROLS = new RegExp(
  [
    String.raw`(?:\x1b\[|\x9b)([0-?]*)[ -/]*([@-~])`,
    // Titles, links, the clipboard and other strings, with their terminator.
    String.raw`\x1b[\]PX^_][^\x07\x1b\x9c]*(?:\x07|\x1b\\|\x9c)`,
    String.raw`\x1b[ -/]*[0-~]`,
    CONTROL.source,
  ].join('|'),
  'g',
);
const LINE_BREAKS = new Set('\n\v\f\r\x85\u2028\u2029');

/** A break within a line becomes a space, so that a progress bar hides nothing and no line poses as another. */
const standIn = (control: string, offset: number, line: string): string =>
  LINE_BREAKS.has(control) && offset < line.length - 1 ? ' ' : '';

export const plainText = (line: string): string =>
  CONTROL.test(line)
    ? line.replace(CONTROLS, (control, _parameters, _command, offset: number) => standIn(control, offset, line))
    : line;

/** The coloured parts of `plainText(line)`. */
export function spansOf(line: string): Span[] {
  const spans: Span[] = [];
  let colour: Colour | undefined;
  let [start, removed] = [0, 0];
  const paintUpTo = (end: number) => {
    if (colour && end > start) spans.push({ start, end, colour });
    start = end;
  };
  for (const { 0: control, 1: parameters = '', 2: command, index } of line.matchAll(CONTROLS)) {
    if (command === 'm') {
      paintUpTo(index - removed);
      colour = colourAfter(parameters.split(/[;:]+/).map(Number), colour);
    }
    removed += control.length - standIn(control, index, line).length;
  }
  paintUpTo(line.length - removed);
  return spans;
}

function colourAfter(codes: number[], colour: Colour | undefined): Colour | undefined {
  for (let code; (code = codes.shift()) !== undefined;) {
    if (code === 0 || code === 39) colour = undefined;
    else if (code >= 30 && code <= 37) colour = paletteColour(code - 30);
    else if (code >= 90 && code <= 97) colour = paletteColour(code - 90 + 8);
    else if (code === 38 || code === 48 || code === 58) {
      const extended = codes.shift() === 5 ? paletteColour(codes.shift() ?? 0) : nearestColour(codes.splice(0, 3));
      if (code === 38) colour = extended;
    }
  }
  return colour;
}

/** A terminal's 256 colours: 8 plain, 8 bright, a cube of 6 x 6 x 6, then greys. */
function paletteColour(index: number): Colour | undefined {
  if (index === 8 || index >= 232) return 'grey';
  if (index < 16) return index % 8 === 7 ? undefined : COLOURS[(index % 8) - 1];
  return nearestColour([36, 6, 1].map((step) => Math.floor((index - 16) / step) % 6));
}

function nearestColour(channels: number[]): Colour | undefined {
  const middle = (Math.min(...channels) + Math.max(...channels)) / 2;
  return paletteColour(channels.reduce((index, channel, bit) => index + (channel > middle ? 1 << bit : 0), 0));
}
