import * as vscode from 'vscode';
import type { Cluster } from '../../cluster/cluster.ts';
import { react, type Reaction, untracked } from '../../model/reactive.ts';
import { type Line, LogBuffer } from '../../operations/logs/buffer.ts';
import { Flood } from '../../operations/logs/flood.ts';
import { LogSession } from '../../operations/logs/session.ts';
import { snapshotLog } from '../../operations/logs/snapshot.ts';
import { type LogTarget, sourcesOf } from '../../operations/logs/sources.ts';
import type { Services } from '../services.ts';
import { type Heading, headingOf } from './heading.ts';

const UPDATE_MS = 100;
const FLOOD_UPDATE_MS = 15;
/** The editor reads the whole file at each change, so a larger one changes less often. */
const BYTES_PER_MS = 4000;
const HIDDEN_SLOWDOWN = 5;
/** The first text waits until the backlogs have arrived, so that they are merged in order. */
const QUIET_MS = 25;
const FIRST_TEXT_PATIENCE_MS = 1500;
/** So that the editor takes it for UTF-8, whatever the user's default. */
const BOM = Buffer.from('\ufeff');
const HELD = '# Newer lines are held back while you read. Scroll to the end to go on.';
const SKIMMED =
  '# Lines are coming too fast to read. The earlier ones show when they slow down, or when you scroll up.';
const SKIMMED_LINES = 150;

export interface LogFileHost {
  onChange(): void;
  isVisible(): boolean;
  /** The user has scrolled away from the end. */
  isBeingRead(): boolean;
}

/** The text of one target's logs, which only grows until it reaches the limits. */
export class LogFile {
  bytes: Uint8Array = new Uint8Array();
  stat: vscode.FileStat = { type: vscode.FileType.File, ctime: 0, mtime: 0, size: 0 };
  heading: Heading = { lines: [], links: [] };
  readonly loaded: Promise<void>;
  private buffer = new LogBuffer();
  private session?: LogSession;
  private cluster?: Cluster | null = null;
  private readonly reaction: Reaction;
  private timer?: NodeJS.Timeout;
  private changes = 0;
  private lines: readonly Line[] = [];
  private firstLine = 0;
  private readonly flood = new Flood();
  private isHeld = false;
  private isDisposed = false;

  constructor(
    private readonly services: Services,
    private readonly target: LogTarget,
    private readonly host: LogFileHost,
  ) {
    this.reaction = react(() => {
      const found = services.fleet.find(target.ref.context);
      const isUsable = found && found.status().state !== 'failed' && (found === this.cluster || found.isLoaded());
      const cluster = isUsable ? found : undefined;
      if (cluster !== this.cluster) untracked(() => this.attach(cluster));
    }, 'findings');
    this.loaded = this.load();
  }

  lineAt(number: number): Line | undefined {
    return this.lines[number - this.firstLine];
  }

  /** Where the crashed run of a container that is failing now ends. */
  crashLine(): number | undefined {
    if (!sourcesOf(this.services.model, this.target).some(({ isSuspect }) => isSuspect)) return undefined;
    const index = this.lines.findLastIndex(({ entry }) => entry.note === 'crash');
    return index < 0 ? undefined : index + this.firstLine;
  }

  /** For when the user has come back to it, or to its end. */
  catchUp(): void {
    if (this.stat.mtime > 0 && this.changes > 0) this.update();
  }

  dispose(): void {
    this.isDisposed = true;
    clearTimeout(this.timer);
    this.reaction.dispose();
    this.session?.stop();
  }

  private attach(cluster: Cluster | undefined): void {
    const { services, target } = this;
    const wasAttached = this.cluster !== null;
    this.session?.stop();
    this.session = undefined;
    if (cluster || this.cluster === null) this.heading = headingOf(services, target);
    this.cluster = cluster;
    this.flood.end();
    if (!cluster) {
      const raw = `NOT LIVE: context ${target.ref.context} is not connected.`;
      this.buffer.add({ raw, note: 'problem', mark: () => '', orderMs: Number.MAX_SAFE_INTEGER });
    } else if (cluster.status().state === 'snapshot') {
      this.buffer = snapshotLog(services.model, target);
    } else {
      this.session = new LogSession(services, target, this.onChange);
      if (wasAttached) this.session.buffer.continueFrom(this.buffer);
      this.buffer = this.session.buffer;
    }
    this.onChange();
  }

  private async load(): Promise<void> {
    const deadline = performance.now() + FIRST_TEXT_PATIENCE_MS;
    for (let seen; (seen !== this.changes || this.session?.isOpening()) && performance.now() < deadline;) {
      seen = this.changes;
      await new Promise((resolve) => setTimeout(resolve, QUIET_MS));
    }
    this.showAll();
  }

  private readonly onChange = (): void => {
    this.changes++;
    this.flood.countLine();
    this.updateSoon();
  };

  private updateSoon(): void {
    if (this.timer || this.stat.mtime === 0 || this.isDisposed) return;
    const delayMs = this.flood.isOn ? FLOOD_UPDATE_MS : UPDATE_MS + this.bytes.length / BYTES_PER_MS;
    this.timer = setTimeout(() => this.update(), delayMs * (this.host.isVisible() ? 1 : HIDDEN_SLOWDOWN));
  }

  private update(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
    if (this.host.isBeingRead()) return this.updateForReader();
    const advice = this.flood.advise();
    if (advice !== 'all') this.updateSoon();
    if (advice === 'wait') return;
    this.isHeld = false;
    if (advice === 'newest') this.render([SKIMMED], this.buffer.skim(SKIMMED_LINES));
    else this.showAll();
    this.host.onChange();
  }

  /** Keeps what the user has scrolled to in its place. */
  private updateForReader(): void {
    if (this.flood.isOn) this.unskim();
    else if (!this.buffer.wouldDrop()) this.showAll();
    else if (this.isHeld) return;
    else this.hold();
    this.host.onChange();
  }

  /** Puts the earlier lines above the skimmed ones. */
  private unskim(): void {
    this.buffer.flushSkimmed();
    this.flood.end();
    this.hold();
  }

  private hold(): void {
    this.isHeld = true;
    this.renderKept();
  }

  private showAll(): void {
    this.buffer.flush();
    this.changes = 0;
    this.isHeld = false;
    this.flood.end();
    this.renderKept();
  }

  private renderKept(): void {
    const { leftOut, lines } = this.buffer;
    this.render(leftOut ? [`# ${leftOut}`] : [], lines);
  }

  private render(notes: string[], lines: readonly Line[]): void {
    const top = [...this.heading.lines, ...notes];
    const all = top.concat(
      lines.map(({ text }) => text),
      this.isHeld ? [HELD, ''] : [''],
    );
    this.lines = lines;
    this.firstLine = top.length;
    this.bytes = Buffer.concat([BOM, Buffer.from(all.join('\n'))]);
    this.stat = { ...this.stat, mtime: Math.max(Date.now(), this.stat.mtime + 1), size: this.bytes.length };
  }
}
