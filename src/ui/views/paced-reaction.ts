import { Reaction, schedule } from '../../model/reactive.ts';

/** How many times as long as its last run a reaction rests. */
const REST_FACTOR = 10;
const SHORTEST_REST_MS = 5;
const LONGEST_REST_MS = 200;

/** Rests after a slow run. A long list is disturbed by each batch that loads, and can't be drawn that often anyway. */
export class PacedReaction extends Reaction {
  private readonly pace: { restsUntilMs: number };
  private timer?: NodeJS.Timeout;

  constructor(body: () => void) {
    const pace = { restsUntilMs: 0 };
    super(() => {
      const startMs = performance.now();
      body();
      const endMs = performance.now();
      pace.restsUntilMs = endMs + Math.min((endMs - startMs) * REST_FACTOR, LONGEST_REST_MS);
    }, 'views');
    this.pace = pace;
  }

  override runSoon(): void {
    if (this.timer) return;
    const restMs = this.pace.restsUntilMs - performance.now();
    if (restMs < SHORTEST_REST_MS) super.runSoon();
    else this.timer = setTimeout(() => schedule(this.catchUp, 'views'), restMs).unref();
  }

  /** Runs now if a run has been put off. */
  readonly catchUp = (): void => {
    if (!this.timer) return;
    clearTimeout(this.timer);
    this.timer = undefined;
    this.run();
  };
}
