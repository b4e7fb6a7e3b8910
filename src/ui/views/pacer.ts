import { Reaction, schedule } from '../../model/reactive.ts';

/** The editor debounces refreshes by 200 ms with no maximum wait, so closer ones would freeze the view. */
const DEBOUNCE_MS = 200;
/** Each batch that loads disturbs the rows, and drawing them would take half the machine from the load itself. */
const LONGEST_LOADING_INTERVAL_MS = 1000;
/** The interval grows by this, so that the first failing pods of a short load needn't wait for its end. */
const LOADING_STEP_MS = 400;
/** A view rests this many times as long as its rows took to update, even if none of them changed. */
const REST_FACTOR = 10;
const SHORTEST_REST_MS = 5;

export interface Circumstances {
  /** It is on screen, and not in the middle of being drawn. */
  canRefresh(): boolean;
  isLoading(): boolean;
}

/** Holds back the work on a view's rows for as long as the view could not show its result. */
export class Pacer {
  private readonly held = new Set<() => void>();
  private readonly gate = new Reaction(() => this.decide(), 'views');
  private refreshedAtMs = -Infinity;
  private loadingIntervalMs = 0;
  private restsUntilMs = 0;
  private workedMs = 0;
  private isOpen = false;
  private timer?: NodeJS.Timeout;
  private debounce?: NodeJS.Timeout;

  /** `refresh` tells the editor of the rows that have changed, and returns whether there were any. */
  constructor(
    private readonly view: Circumstances,
    private readonly refresh: () => boolean,
  ) {}

  /** Runs `job` before the next refresh. Without one, just asks for that refresh. */
  request(job: () => void = NOTHING): void {
    if (this.isOpen) return schedule(job, 'views');
    if (this.held.size === 0) this.gate.runSoon();
    this.held.add(job);
  }

  /** Resolves once all that was held back has run and been passed on. */
  hurry(): Promise<void> {
    this.open();
    return new Promise((resolve) => schedule(resolve, 'paint'));
  }

  noteRefresh(): void {
    this.refreshedAtMs = performance.now();
    const longerMs = Math.min(this.loadingIntervalMs + LOADING_STEP_MS, LONGEST_LOADING_INTERVAL_MS);
    this.loadingIntervalMs = this.view.isLoading() ? longerMs : 0;
    clearTimeout(this.debounce);
    // Timers of one length fire in order, so this one follows the editor's however late they are. A clock would not.
    this.debounce = setTimeout(() => {
      this.debounce = undefined;
      this.gate.runSoon();
    }, DEBOUNCE_MS);
  }

  noteWork(durationMs: number): void {
    this.workedMs += durationMs;
  }

  dispose(): void {
    clearTimeout(this.timer);
    clearTimeout(this.debounce);
    this.gate.dispose();
  }

  private decide(): void {
    clearTimeout(this.timer);
    if (this.held.size === 0 || this.debounce || !this.view.canRefresh()) return;
    const intervalMs = this.view.isLoading() ? this.loadingIntervalMs : 0;
    const waitMs = Math.max(this.refreshedAtMs + intervalMs, this.restsUntilMs) - performance.now();
    if (waitMs < SHORTEST_REST_MS) this.open();
    else this.timer = setTimeout(() => this.gate.runSoon(), waitMs);
  }

  private open(): void {
    this.isOpen = true;
    this.workedMs = 0;
    for (const job of this.held) schedule(job, 'views');
    this.held.clear();
    schedule(this.close, 'paint');
  }

  private readonly close = (): void => {
    this.isOpen = false;
    this.restsUntilMs = performance.now() + Math.min(this.workedMs * REST_FACTOR, DEBOUNCE_MS);
    if (this.refresh()) this.noteRefresh();
  };
}

const NOTHING = (): void => {};

/** A reaction that runs when its view's pacer allows. */
export class PacedReaction extends Reaction {
  constructor(
    body: () => void,
    private readonly pacer: Pacer,
  ) {
    super(() => {
      const startMs = performance.now();
      body();
      pacer.noteWork(performance.now() - startMs);
    }, 'views');
    this.run();
  }

  protected override wake(): void {
    this.pacer.request(this.runIfDue);
  }
}
