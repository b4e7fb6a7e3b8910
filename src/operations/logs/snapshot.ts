import type { Model } from '../../model/model.ts';
import { LogBuffer } from './buffer.ts';
import { type LogTarget, markOf, sourcesOf } from './sources.ts';

/** A snapshot holds at most the ends of crashed runs, without their times. */
export function snapshotLog(model: Model, target: LogTarget): LogBuffer {
  const buffer = new LogBuffer();
  const tails = sourcesOf(model, target)
    .map((source) => ({ source, text: model.logTail(source.pod, source.container) }))
    .filter(({ text }) => text);
  const note = (raw: string) => buffer.add({ raw, note: 'info', mark: () => '', orderMs: 0 });
  if (tails.length === 0)
    note('The snapshot has no logs of this. It can hold the ends of crashed runs, if saved with logs.');
  for (const { source, text = '' } of tails) {
    note(`The end of the last run of ${source.container} in ${source.pod.name}:`);
    for (const raw of text.split('\n')) buffer.add({ raw, mark: () => markOf(target, source), orderMs: 0 });
  }
  return buffer;
}
