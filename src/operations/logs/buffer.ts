import { clockTime, counted } from '../../model/format.ts';
import { plainText, type Span, spansOf } from './escapes.ts';

export interface Entry {
  /** As the container wrote it. */
  raw: string;
  /** The pod and container, when there are several. */
  mark(): string;
  /** Orders the lines of different containers. It never falls within one. */
  orderMs: number;
  /** Notes and snapshots have none. */
  timeMs?: number;
  note?: 'info' | 'problem' | 'crash';
}

export interface Line {
  text: string;
  entry: Entry;
  /** Where the mark and the container's own text start. */
  markAt: number;
  textAt: number;
}

export const LOG_LIMITS = { lines: 20_000, characters: 4_000_000 };
/** Dropping rewrites the whole document, so it is done seldom and in bulk. */
const KEPT_SHARE = 0.75;
const PREFIX_CHARACTERS = 50;

class Bounded<T> {
  items: T[] = [];
  characters = 0;
  dropped = 0;

  constructor(private readonly sizeOf: (item: T) => number) {}

  push(item: T): void {
    this.items.push(item);
    this.characters += this.sizeOf(item);
    if (this.items.length <= LOG_LIMITS.lines && this.characters <= LOG_LIMITS.characters) return;
    const isOver = (count: number) =>
      count > LOG_LIMITS.lines * KEPT_SHARE || this.characters > LOG_LIMITS.characters * KEPT_SHARE;
    let first = 0;
    while (isOver(this.items.length - first)) this.characters -= this.sizeOf(this.items[first++] as T);
    this.items = this.items.slice(first);
    this.dropped += first;
  }

  /** Continues with the entries of `next`. If it has dropped some, what is here goes too, or there would be a hole. */
  append(next: Bounded<Entry>, toItem: (entry: Entry) => T): void {
    if (next.dropped > 0)
      Object.assign(this, { dropped: this.dropped + this.items.length + next.dropped, items: [], characters: 0 });
    for (const entry of next.items.sort((a, b) => a.orderMs - b.orderMs)) this.push(toItem(entry));
  }
}

const newPending = () => new Bounded<Entry>(({ raw }) => raw.length + PREFIX_CHARACTERS);

/** The newest lines of a log. They are formatted only when shown, so that a flood costs little. */
export class LogBuffer {
  private pending = newPending();
  private skimmed = newPending();
  private shown = new Bounded<Line>(({ text }) => text.length);
  private clock = { second: 0, text: '' };

  get lines(): readonly Line[] {
    return this.shown.items;
  }

  /** Says what the limits have cost, if anything. */
  get leftOut(): string | undefined {
    const { dropped } = this.shown;
    return dropped > 0 ? `${counted(dropped, 'earlier line')} left out, to keep the newest.` : undefined;
  }

  /** Whether `flush` would move the lines that are shown. */
  wouldDrop(): boolean {
    const { pending, shown } = this;
    return (
      pending.dropped > 0 ||
      pending.items.length + shown.items.length > LOG_LIMITS.lines ||
      pending.characters + shown.characters > LOG_LIMITS.characters
    );
  }

  /** Starts with what an earlier connection read, since deleted pods' lines exist nowhere else. Call it before `flush`. */
  continueFrom(earlier: LogBuffer): void {
    earlier.add({
      raw: 'Connected anew. Recent lines may show again.',
      note: 'info',
      mark: () => '',
      orderMs: Number.MAX_SAFE_INTEGER,
    });
    earlier.flush();
    this.shown = earlier.shown;
  }

  add(entry: Entry): void {
    this.pending.push(entry);
  }

  flush(): void {
    this.flushSkimmed();
    this.shown.append(this.pending, (entry) => this.lineOf(entry));
    this.pending = newPending();
  }

  /** Takes in what has come, as `flush` does, but formats only its last lines, and returns those. */
  skim(count: number): Line[] {
    this.skimmed.append(this.pending, (entry) => entry);
    this.pending = newPending();
    return this.skimmed.items.slice(-count).map((entry) => this.lineOf(entry));
  }

  /** Makes `lines` end where the last `skim` did. */
  flushSkimmed(): void {
    this.shown.append(this.skimmed, (entry) => this.lineOf(entry));
    this.skimmed = newPending();
  }

  /** A container's line always starts with a time or a mark, so it can't pose as a note. */
  private lineOf(entry: Entry): Line {
    const lead = entry.note ? '# ' : entry.timeMs === undefined ? '' : `${this.timeOf(entry.timeMs)} `;
    const mark = entry.mark();
    const prefix = mark ? `${lead}${mark} ` : lead;
    return { text: prefix + plainText(entry.raw), entry, markAt: lead.length, textAt: prefix.length };
  }

  private timeOf(timeMs: number): string {
    const second = Math.floor(timeMs / 1000);
    if (second !== this.clock.second) this.clock = { second, text: clockTime(timeMs) };
    return `${this.clock.text}.${String(Math.floor(timeMs % 1000)).padStart(3, '0')}`;
  }
}

export const coloursOf = ({ entry, textAt }: Line): Span[] =>
  spansOf(entry.raw).map((span) => ({ ...span, start: span.start + textAt, end: span.end + textAt }));
