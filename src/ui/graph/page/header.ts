import { counted } from '../../../model/format.ts';
import type { View } from '../messages.ts';
import { html } from './dom.ts';
import { icon, type IconName } from './icons.ts';

export interface Tool {
  icon: IconName;
  title: string;
  key: string;
  run: () => void;
}

export class Header {
  readonly element: HTMLElement;
  private readonly title = html('h1', {});
  private readonly causes = html('button', { class: 'causes', title: 'Go to the next root cause (N)' });
  private readonly notices = html('div', { class: 'notices', role: 'status' });
  private shown = '';

  constructor(tools: Tool[], nextCause: () => void) {
    const buttons = tools.map(({ icon: name, title, key, run }) => {
      const label = `${title} (${key.toUpperCase()})`;
      const button = html('button', { class: 'tool', title: label, 'aria-label': label }, icon(name));
      button.addEventListener('click', run);
      return button;
    });
    this.causes.addEventListener('click', nextCause);
    this.causes.hidden = true;
    const bar = html('div', { class: 'bar' }, this.title, this.causes, html('div', { class: 'tools' }, ...buttons));
    this.element = html('header', {}, bar, this.notices);
  }

  update({ title, context, status, notices, cards, causeCount, isLoading }: View): void {
    const drawn = cards.flatMap(({ causes = [] }) => causes);
    const share = drawn.length < causeCount ? `The worst ${drawn.length} of ` : '';
    const worst = drawn.some(({ severity }) => severity === 'error') ? 'failing' : 'warning';
    if (cards.length === 0 && notices.length === 0 && !isLoading)
      notices = [{ state: 'static', text: `${context} has no GitOps objects and no workloads.` }];
    // A screen reader would say the notices again each time that they are replaced.
    const shown = JSON.stringify([title, context, status, notices, causeCount, share, worst]);
    if (shown === this.shown) return;
    this.shown = shown;

    this.title.replaceChildren(title, html('small', {}, title === context ? status : `${context} · ${status}`));
    this.causes.hidden = causeCount === 0;
    this.causes.replaceChildren(icon(worst), share + counted(causeCount, 'root cause'));
    this.notices.replaceChildren(
      ...notices.map(({ state, text }) => html('p', { 'data-state': state }, icon(state), text)),
    );
  }
}

export function legend(): HTMLElement {
  const entry = (line: string, text: string) => html('span', {}, html('i', { class: line }), text);
  return html(
    'footer',
    { 'aria-hidden': true },
    entry('plain', 'feeds, deploys or owns'),
    entry('dependency', 'is a dependency of'),
    entry('error', 'way to a root cause'),
  );
}
