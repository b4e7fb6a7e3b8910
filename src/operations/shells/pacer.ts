// The editor takes an extension's terminal output at any rate, and then draws it minutes late. But a terminal answers
// a status request once it has got that far, and those answers pace the output.

const STATUS_REQUEST = '\x1b[5n';
const STATUS_ANSWER = '\x1b[0n';
const WINDOW_CHARS = 128 * 1024;
const MAX_UNANSWERED = 2;
/** Ctrl-C stops a flood at its source, but megabytes are on their way by then. */
const SKIPPING_MS = 3000;
const KEPT_CHARS = 32 * 1024;
const SKIPPED = '\r\n[output skipped]\r\n';

export interface Source {
  pause(): void;
  resume(): void;
}

export class Pacer {
  private held = '';
  private charsSinceRequest = 0;
  private unanswered = 0;
  private skipUntilMs = 0;

  constructor(
    private readonly source: Source,
    private readonly show: (text: string) => void,
    private readonly now = () => performance.now(),
  ) {}

  output(text: string): void {
    this.held += text;
    if (this.unanswered < MAX_UNANSWERED) this.flush();
    else if (this.now() >= this.skipUntilMs) this.source.pause();
    else if (this.held.length > 2 * KEPT_CHARS) {
      const tail = this.held.slice(-KEPT_CHARS);
      this.held = SKIPPED + tail.slice(tail.indexOf('\n') + 1);
    }
  }

  /** Whether it is for the shell. A program's own request gets the same answer, so counting them is enough. */
  input(text: string): boolean {
    const isAnswer = text === STATUS_ANSWER && this.unanswered > 0;
    if (isAnswer) {
      this.unanswered--;
      this.flush();
      this.source.resume();
    } else if (text === '\x03' && this.unanswered > 0) {
      this.skipUntilMs = this.now() + SKIPPING_MS;
      this.source.resume();
    }
    return !isAnswer;
  }

  flush(): void {
    let text = this.held;
    this.held = '';
    this.charsSinceRequest += text.length;
    if (this.charsSinceRequest >= WINDOW_CHARS) {
      // After a line or before an escape sequence, so as not to break one. Output with neither has none to break.
      const place = text.lastIndexOf('\n') + 1 || text.lastIndexOf('\x1b[');
      if (place >= 0 || this.charsSinceRequest >= 2 * WINDOW_CHARS) {
        const at = place < 0 ? text.length : place;
        text = text.slice(0, at) + STATUS_REQUEST + text.slice(at);
        this.charsSinceRequest = 0;
        this.unanswered++;
      }
    }
    if (text) this.show(text);
  }
}
