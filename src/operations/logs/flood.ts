// Redrawing a whole log at each update of a flood would keep the editor busy, and make it fall behind.

const MIN_LINES = 2000;
const MIN_LINES_PER_MS = 5;
const CALM_MS = 400;
const SKIM_INTERVAL_MS = 500;

/** Tells when lines come too fast to be read, and when to show the newest of them. */
export class Flood {
  private unseen = { lines: 0, sinceMs: 0 };
  private floodedAtMs?: number;
  private skimmedAtMs = 0;
  private hasUnskimmed = false;

  constructor(private readonly now = () => performance.now()) {}

  get isOn(): boolean {
    return this.floodedAtMs !== undefined;
  }

  countLine(): void {
    if (this.unseen.lines++ === 0 && !this.isOn) this.unseen.sinceMs = this.now();
  }

  /** What to show now: all that is kept, only the newest lines, or nothing new yet. */
  advise(): 'all' | 'newest' | 'wait' {
    const nowMs = this.now();
    const { lines, sinceMs } = this.unseen;
    this.unseen = { lines: 0, sinceMs: nowMs };
    if (lines > (nowMs - sinceMs) * MIN_LINES_PER_MS && (this.isOn || lines > MIN_LINES)) this.floodedAtMs = nowMs;
    if (nowMs - (this.floodedAtMs ?? -Infinity) > CALM_MS) return 'all';
    this.hasUnskimmed ||= lines > 0;
    // A pause may be the end, and the last lines are what the user is waiting for.
    if (!this.hasUnskimmed || (lines > 0 && nowMs - this.skimmedAtMs < SKIM_INTERVAL_MS)) return 'wait';
    this.skimmedAtMs = nowMs;
    this.hasUnskimmed = false;
    return 'newest';
  }

  /** All that is kept has been shown. */
  end(): void {
    this.unseen.lines = 0;
    this.floodedAtMs = undefined;
  }
}
