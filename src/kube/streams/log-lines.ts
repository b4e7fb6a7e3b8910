export const MAX_LINE_CHARACTERS = 16_384;

/** Splits text into lines, and keeps only the start of one that is too long. */
export class LineSplitter {
  private partial = '';
  private cutCharacters = 0;

  constructor(private readonly onLine: (line: string) => void) {}

  push(chunk: string): void {
    let start = 0;
    for (let end; (end = chunk.indexOf('\n', start)) >= 0; start = end + 1) {
      this.extend(chunk.slice(start, end));
      this.onLine(this.take());
    }
    this.extend(chunk.slice(start));
  }

  /** The line so far, which no newline has ended. */
  take(): string {
    const cut = this.cutCharacters ? ` [… ${this.cutCharacters.toLocaleString('en')} more characters left out]` : '';
    const line = this.partial + cut;
    this.partial = '';
    this.cutCharacters = 0;
    return line;
  }

  private extend(text: string): void {
    const room = MAX_LINE_CHARACTERS - this.partial.length;
    this.partial += text.length > room ? text.slice(0, room) : text;
    this.cutCharacters += Math.max(0, text.length - room);
  }
}
