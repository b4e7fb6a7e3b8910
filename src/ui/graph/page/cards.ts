import type { Card, Item } from '../../../fleet/graph-types.ts';
import { html, setAttributes } from './dom.ts';
import { icon } from './icons.ts';

const ROWS_PER_COLUMN = 10;
const MAX_COLUMNS = 4;
/** Pods differ only in the end of their names, so a long name is cut in the middle. */
const KEPT_TAIL_LENGTH = 6;

const nameOf = (label: string) =>
  html(
    'span',
    { class: 'name' },
    html('span', {}, label.slice(0, -KEPT_TAIL_LENGTH)),
    html('span', {}, label.slice(-KEPT_TAIL_LENGTH)),
  );

function itemOf({ id, label, state, tooltip, hasBranch }: Item): HTMLElement {
  const attributes = {
    class: 'item stop',
    tabindex: -1,
    title: tooltip,
    'data-id': id,
    'data-click': hasBranch ? 'open' : 'menu',
    'aria-label': `${label}, ${state}, ${tooltip}`,
  };
  return html('button', attributes, icon(state), nameOf(label));
}

function headOf(card: Card): HTMLElement {
  const { id, type, label, state, caption, summary, revision, causes = [], isOpen, count } = card;
  const toggle = isOpen ? 'close' : 'open';
  const revisionWords = revision && `${revision} revision`;
  const spoken = [label, state, caption, summary, revisionWords, ...causes.map(({ title }) => `root cause: ${title}`)];
  const attributes = {
    class: 'head stop',
    role: 'button',
    tabindex: -1,
    title: card.tooltip,
    'data-id': id,
    'data-click': { fold: toggle, object: 'menu', origin: undefined }[type],
    'aria-label': [...spoken, count].filter(Boolean).join(', '),
    'aria-haspopup': type === 'object' ? 'menu' : undefined,
    'aria-expanded': isOpen,
  };
  const counter = { class: 'count', 'data-click': toggle, title: `${isOpen ? 'Hide' : 'Show'} ${count}` };
  return html(
    'div',
    attributes,
    icon(type === 'origin' ? 'origin' : state),
    html(
      'div',
      { class: 'line' },
      type === 'fold' ? html('span', { class: 'words' }, label) : nameOf(label),
      !!count && html('span', counter, !isOpen && count, icon('chevron')),
    ),
    html(
      'div',
      { class: 'line caption' },
      html('span', { class: 'words' }, caption),
      revisionWords && html('span', { class: `revision ${revision}` }, revisionWords),
    ),
    html(
      'div',
      { class: 'line summary' },
      html('span', { class: 'words' }, summary),
      type === 'fold' && icon('chevron'),
    ),
  );
}

export function fillCard(element: HTMLElement, card: Card): void {
  const { id, type, state, causes = [], items, isSubject } = card;
  setAttributes(element, {
    class: ['card', type, isSubject && 'subject'].filter(Boolean).join(' '),
    'data-state': state,
    'data-cause': causes[0]?.severity,
  });
  const banners = causes.map(({ id: findingId, title, severity }) =>
    html(
      'button',
      {
        class: `cause stop ${severity}`,
        tabindex: -1,
        title: `${title}\nClick to explain`,
        'data-id': id,
        'data-finding': findingId,
        'data-click': 'explain',
      },
      html('small', {}, 'Root cause'),
      html('span', {}, title),
    ),
  );
  element.replaceChildren(headOf(card), ...banners);
  if (!items) return;
  const list = html('div', { class: 'items', role: 'group', 'aria-label': card.label });
  list.style.setProperty('--columns', String(Math.min(MAX_COLUMNS, Math.ceil(items.length / ROWS_PER_COLUMN))));
  list.append(...items.map(itemOf));
  element.append(list);
}
