import { keyOf, refOf } from '../../model/resource.ts';
import type { Description, Fault } from '../fault.ts';
import type { Finding } from '../finding.ts';
import { clip } from '../text.ts';

const MAX_TITLE_LENGTH = 140;

function distinct<T>(items: T[], identify: (item: T) => string): T[] {
  const seen = new Set<string>();
  return items.filter((item) => !seen.has(identify(item)) && seen.add(identify(item)));
}

/** A finding from its cause's own description and what the symptoms that it hides have to add. */
export function compose(
  outline: Pick<Finding, 'id' | 'severity' | 'cause' | 'chain' | 'affects'>,
  description: Description,
  symptoms: Fault[],
): Finding {
  const parts = [description, ...symptoms.map((symptom) => symptom.aside ?? {})];
  const evidence = parts.flatMap((part) => part.evidence ?? []);
  const remedies = parts.flatMap((part) => part.remedies ?? []);
  return {
    ...outline,
    cause: refOf(outline.cause),
    title: clip(description.title.replace(/\s+/g, ' '), MAX_TITLE_LENGTH),
    evidence: distinct(evidence, ({ text }) => text),
    nextSteps: [...new Set(parts.flatMap((part) => part.nextSteps ?? []))],
    field: description.field,
    remedies: distinct(remedies, ({ command, target }) => command + keyOf(target)),
  };
}
