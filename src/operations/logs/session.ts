import type { Fleet } from '../../fleet/fleet.ts';
import { counted } from '../../model/format.ts';
import type { Model } from '../../model/model.ts';
import { nodeOf } from '../../model/ownership.ts';
import { whyNoPod } from '../../model/pod-choice.ts';
import { react, type Reaction, untracked } from '../../model/reactive.ts';
import { conditionOf } from '../../model/resource.ts';
import { type Entry, LogBuffer } from './buffer.ts';
import { Follower } from './follower.ts';
import { type LogTarget, markOf, type Source, sourcesOf } from './sources.ts';

export const MAX_STREAMS = 30;
/** Shared among the containers that run when the logs open. */
const BACKLOG_LINES = 5000;

interface Stream {
  follower: Follower;
  /** Absent while it is left out. */
  stop?: AbortController;
  following?: Promise<void>;
  isOnDeadNode?: boolean;
}

/** Follows the containers of a target, as they come and go, into one buffer. */
export class LogSession {
  readonly buffer = new LogBuffer();
  private readonly streams = new Map<string, Stream>();
  private readonly unsettled = new Set<string>();
  private readonly troubles = new Map<string, string>();
  private readonly stopped = new AbortController();
  private readonly reaction: Reaction;
  private readonly standingNotes = new Map<string, boolean>();
  private firstIds?: Set<string>;
  private isMarked = false;

  constructor(
    private readonly host: { fleet: Fleet; model: Model },
    private readonly target: LogTarget,
    private readonly onChange: () => void,
  ) {
    this.reaction = react(() => this.reconcile());
  }

  /** Some container has yet to answer for the first time. */
  isOpening(): boolean {
    return this.unsettled.size > 0;
  }

  note(raw: string, note: Entry['note']): void {
    this.add({ raw, note, mark: () => '', orderMs: Number.MAX_SAFE_INTEGER });
  }

  stop(): void {
    this.reaction.dispose();
    this.stopped.abort();
  }

  private add(entry: Entry): void {
    this.buffer.add(entry);
    this.onChange();
  }

  private reconcile(): void {
    const { model } = this.host;
    const isFollowed = ({ id }: Source) => Number(!!this.streams.get(id)?.stop);
    const sources = sourcesOf(model, this.target).sort((a, b) => a.tier - b.tier || isFollowed(b) - isFollowed(a));
    const firstIds = (this.firstIds ??= new Set(sources.map(({ id }) => id)));
    const wanted = sources.slice(0, MAX_STREAMS);
    const tailLines = Math.floor(BACKLOG_LINES / wanted.length);
    this.isMarked ||= sources.length > 1;
    this.noteOnce(
      'none',
      sources.length === 0,
      () => `${whyNoPod(model, this.target.ref, [])} New ones will be followed.`,
    );
    this.noteOnce(
      'many',
      sources.length > MAX_STREAMS,
      () =>
        `Following ${MAX_STREAMS} of ${counted(sources.length, 'container')}, failing and new ones first. Open a workload or pod for those left out.`,
    );
    for (const { id } of sources.slice(MAX_STREAMS)) this.leaveOut(this.streams.get(id));
    for (const source of wanted) {
      const stream = this.streams.get(source.id) ?? this.open(source, firstIds.has(source.id) ? tailLines : undefined);
      if (!stream.stop) untracked(() => this.follow(source, stream));
      this.watchNode(source, stream);
    }
    // The followers of pods that are gone end by themselves, once they have read the last lines.
    const ids = new Set(sources.map(({ id }) => id));
    for (const id of this.streams.keys()) if (!ids.has(id)) this.streams.delete(id);
  }

  private open(source: Source, tailLines: number | undefined): Stream {
    const { id, pod, container } = source;
    const text = markOf(this.target, source);
    const mark = () => (this.isMarked ? text : '');
    const host = {
      add: ({ raw, orderMs, timeMs, note }: Omit<Entry, 'mark'>) => this.add({ raw, orderMs, timeMs, note, mark }),
      onTrouble: (why: string | undefined) => this.onTrouble(id, why, follower),
      onSettled: () => this.unsettled.delete(id),
    };
    const follower: Follower = new Follower(this.host.fleet.live(pod.context), pod, container, host, tailLines);
    this.unsettled.add(id);
    this.streams.set(id, { follower });
    return this.streams.get(id) as Stream;
  }

  private follow({ id, pod }: Source, stream: Stream): void {
    stream.stop = new AbortController();
    const signal = AbortSignal.any([stream.stop.signal, this.stopped.signal, this.host.fleet.live(pod.context).signal]);
    stream.following = Promise.resolve(stream.following)
      .then(() => stream.follower.follow(signal))
      .finally(() => {
        this.unsettled.delete(id);
        this.troubles.delete(id);
      });
  }

  private leaveOut(stream: Stream | undefined): void {
    if (!stream?.stop) return;
    stream.stop.abort();
    stream.stop = undefined;
    stream.follower.note('No longer followed, to make room for another.', 'problem');
  }

  /** A stream from a dead node just falls silent. */
  private watchNode({ pod }: Source, stream: Stream): void {
    const node = nodeOf(this.host.model, pod);
    const isDead = !!node && (conditionOf(node, 'Ready')?.status ?? 'True') !== 'True';
    if (isDead && !stream.isOnDeadNode)
      stream.follower.note(`Node ${node.name} is not ready, so no lines may come.`, 'problem');
    stream.isOnDeadNode = isDead;
  }

  /** A fault that hits many streams at once is noted once. */
  private onTrouble(id: string, why: string | undefined, follower: Follower): void {
    const isKnown = (message: string) => this.troubles.values().some((other) => other === message);
    const before = this.troubles.get(id);
    if (why && !isKnown(why)) follower.note(why, 'problem');
    if (why) this.troubles.set(id, why);
    else this.troubles.delete(id);
    if (!why && before && !isKnown(before)) follower.note('Following again.', 'info');
  }

  private noteOnce(topic: string, applies: boolean, text: () => string): void {
    if (applies && !this.standingNotes.get(topic)) this.note(text(), 'problem');
    this.standingNotes.set(topic, applies);
  }
}
