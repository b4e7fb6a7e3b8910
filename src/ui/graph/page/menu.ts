// The editor's own menus are declared in the manifest, and a second list there would drift from the tree's.
import type { MenuItem } from '../messages.ts';
import { html, send } from './dom.ts';
import { stopFor } from './focus.ts';

const EDGE_PX = 4;

export class Menu {
  readonly element = html('div', { class: 'menu', role: 'menu', popover: 'auto' });
  private asked?: { id: string; x: number; y: number };

  constructor() {
    this.element.addEventListener('keydown', (event) => this.onKey(event));
    addEventListener('blur', () => this.element.hidePopover());
  }

  /** The commands depend on the object's state, so they are fetched when they are wanted. */
  ask(id: string, x: number, y: number): void {
    this.asked = { id, x, y };
    send({ type: 'menu', id });
  }

  show(id: string, items: MenuItem[]): void {
    if (this.asked?.id !== id) return;
    const { element } = this;
    const entries = items.flatMap(({ command, title, group }, index) => {
      const entry = html('button', { role: 'menuitem', tabindex: -1 }, title);
      entry.addEventListener('pointermove', () => entry.focus());
      entry.addEventListener('click', () => {
        this.close();
        send({ type: 'run', id, command });
      });
      return index > 0 && items[index - 1]?.group !== group ? [html('hr', {}), entry] : entry;
    });
    element.replaceChildren(...entries);
    element.showPopover();
    const within = (wanted: number, room: number) => `${Math.max(EDGE_PX, Math.min(wanted, room - EDGE_PX))}px`;
    element.style.left = within(this.asked.x, innerWidth - element.offsetWidth);
    element.style.top = within(this.asked.y, innerHeight - element.offsetHeight);
    entries[0]?.focus();
  }

  private close(): void {
    this.element.hidePopover();
    stopFor(this.asked?.id)?.focus({ preventScroll: true });
  }

  private onKey(event: KeyboardEvent): void {
    const entries = [...this.element.querySelectorAll('button')];
    const index = entries.indexOf(event.target as HTMLButtonElement);
    const next = { ArrowDown: (index + 1) % entries.length, ArrowUp: index - 1, Home: 0, End: -1 }[event.key];
    if (next !== undefined) entries.at(next)?.focus();
    else if (event.key === 'Escape' || event.key === 'Tab') this.close();
    else return;
    event.preventDefault();
  }
}
