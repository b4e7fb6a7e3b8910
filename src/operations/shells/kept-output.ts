/** Keeps the start and the end of a text of any length. */
export class KeptOutput {
  private head = '';
  private tail = '';
  private length = 0;
  private readonly half: number;

  constructor(maxChars: number) {
    this.half = Math.floor(maxChars / 2);
  }

  add(text: string): void {
    const room = this.half - this.head.length;
    this.length += text.length;
    this.head += text.slice(0, room);
    this.tail += text.slice(room);
    if (this.tail.length > 2 * this.half) this.tail = this.tail.slice(-this.half);
  }

  toString(): string {
    const leftOut = this.length - 2 * this.half;
    if (leftOut <= 0) return this.head + this.tail;
    const note = `[${leftOut.toLocaleString('en')} characters left out]`;
    return `${this.head}\n${note}\n${this.tail.slice(-this.half)}`.toWellFormed();
  }
}
