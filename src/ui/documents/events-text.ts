import { statusWords } from '../../fleet/shown-state.ts';
import { clockTime } from '../../model/format.ts';
import { EVENT, NODE, POD } from '../../model/kinds.ts';
import { podsOf } from '../../model/ownership.ts';
import { rankPods } from '../../model/pod-choice.ts';
import { eventNamespaceOf } from '../../model/events.ts';
import { describe, isKind, type Ref } from '../../model/resource.ts';
import { subjectsOf, type TimelineEntry, timelineOf } from '../../model/timeline.ts';
import type { Services } from '../services.ts';

const MAX_ENTRIES = 1000;

/** The text of an events document. Reactive, and undefined while it loads. */
export function eventsText({ model, fleet }: Services, ref: Ref): string | undefined {
  const entries = timelineOf(model, ref);
  if (!entries) return undefined;
  const isAlone = isKind(ref, POD) || isKind(ref, NODE);
  const lines = [`# Events of ${describe(ref)}${isAlone ? '' : ' and all beneath it'}, newest first`];
  const [best] = isAlone ? [] : rankPods(model, podsOf(model, ref), 'investigate');
  if (best) lines.push(`# The pod to look at: ${best.pod.name} (${best.reason})`);

  const gaps = new Set<string>();
  for (const subject of subjectsOf(model, ref)) {
    const { context } = subject;
    const namespace = eventNamespaceOf(subject);
    const coverage = model.coverage({ ...EVENT, context, namespace });
    const status = context === ref.context ? undefined : fleet.find(context)?.status();
    if (status?.error) gaps.add(`# Those from ${context} are NOT LIVE: it is ${statusWords(status)}.`);
    if (coverage === 'forbidden')
      gaps.add(`# Forbidden: you may not list events in namespace ${namespace} of ${context}.`);
    else if (coverage !== 'loaded') gaps.add(`# The events in namespace ${namespace} of ${context} are not known.`);
  }
  lines.push(...gaps);
  if (gaps.size === 0 && entries.length === 0) lines.push('# There are none. Clusters keep events for about an hour.');
  lines.push(...entries.slice(0, MAX_ENTRIES).map(entryText));
  if (entries.length > MAX_ENTRIES) lines.push(`\n# ${entries.length - MAX_ENTRIES} older ones are left out.`);
  return `${lines.join('\n')}\n`;
}

function entryText({ event, about, count, firstTime, others }: TimelineEntry): string {
  const time = (text: string) => (text ? clockTime(Date.parse(text)) : 'no time');
  const subject = others > 0 ? `${describe(about)} and ${others} more` : describe(about);
  const repeats = count > 1 ? `  ×${count} since ${time(firstTime)}` : '';
  return `\n${time(event.lastTime)}  ${event.type}  ${event.reason}  ${subject}${repeats}\n${event.message.trimEnd().replace(/^/gm, '    ')}`;
}
