import { eventNamespaceOf } from '../../model/events.ts';
import { ellipsis } from '../../model/format.ts';
import { EVENT } from '../../model/kinds.ts';
import { descendantsOf } from '../../model/ownership.ts';
import { describe, uniqueRefs } from '../../model/resource.ts';
import { type TimelineEntry, timelineOf } from '../../model/timeline.ts';
import { oneLine } from '../text.ts';
import { fitting, type ToolCall } from './tool-call.ts';

const MAX_MESSAGE_CHARACTERS = 1500;

export async function readEvents(call: ToolCall): Promise<string> {
  const { model, fleet } = call.services;
  const ref = await call.target();
  const entries = await call.waitFor(() => timelineOf(model, ref));
  const standing = call.standingOf(fleet.get(ref.context));
  const coverage = model.coverage({ ...EVENT, context: ref.context, namespace: eventNamespaceOf(ref) });
  if (!entries?.length) {
    const verdict = !entries ? 'still loading' : coverage === 'loaded' ? 'none' : coverage;
    return `${standing}\nEvents of ${describe(ref)}: ${verdict}.`;
  }

  const subjects = uniqueRefs([ref, ...entries.map(({ about }) => about), ...descendantsOf(model, ref)]);
  const redactor = await call.redactorFor(subjects);
  const lineOf = ({ event, about, count, others }: TimelineEntry) => {
    const subject = describe(about) + (others > 0 ? ` and ${others} more` : '');
    const message = ellipsis(redactor.redact(event.message), MAX_MESSAGE_CHARACTERS);
    return oneLine(
      `${event.lastTime} ${event.type} ${redactor.redact(event.reason)} ${subject} (×${count}): ${message}`,
    );
  };
  const heading = `Events of ${describe(ref)} and all beneath it, newest first:`;
  return [standing, heading, ...fitting(entries, lineOf, 'older events')].join('\n');
}
