import failing from '@vscode/codicons/src/icons/error.svg' with { type: 'text' };
import warning from '@vscode/codicons/src/icons/warning.svg' with { type: 'text' };
import progressing from '@vscode/codicons/src/icons/sync.svg' with { type: 'text' };
import healthy from '@vscode/codicons/src/icons/pass.svg' with { type: 'text' };
import suspended from '@vscode/codicons/src/icons/debug-pause.svg' with { type: 'text' };
import dot from '@vscode/codicons/src/icons/circle-small.svg' with { type: 'text' };
import unknown from '@vscode/codicons/src/icons/question.svg' with { type: 'text' };
import loading from '@vscode/codicons/src/icons/ellipsis.svg' with { type: 'text' };
import stale from '@vscode/codicons/src/icons/history.svg' with { type: 'text' };
import origin from '@vscode/codicons/src/icons/repo.svg' with { type: 'text' };
import chevron from '@vscode/codicons/src/icons/chevron-right.svg' with { type: 'text' };
import zoomIn from '@vscode/codicons/src/icons/zoom-in.svg' with { type: 'text' };
import zoomOut from '@vscode/codicons/src/icons/zoom-out.svg' with { type: 'text' };
import fit from '@vscode/codicons/src/icons/screen-full.svg' with { type: 'text' };
import turn from '@vscode/codicons/src/icons/arrow-swap.svg' with { type: 'text' };
import type { State } from '../../../fleet/shown-state.ts';

/** The same shapes as in the tree. */
const STATES: Record<State, string> = {
  failing,
  warning,
  progressing,
  healthy,
  suspended,
  static: dot,
  unknown,
  loading,
  stale,
};
const SOURCES = { ...STATES, origin, chevron, zoomIn, zoomOut, fit, turn };

export type IconName = keyof typeof SOURCES;

const parsed = new Map<IconName, Element>();

export function icon(name: IconName): Node {
  let svg = parsed.get(name);
  if (!svg) {
    svg = new DOMParser().parseFromString(SOURCES[name], 'image/svg+xml').documentElement;
    svg.setAttribute('class', `icon ${name}`);
    svg.setAttribute('aria-hidden', 'true');
    parsed.set(name, svg);
  }
  return svg.cloneNode(true);
}
