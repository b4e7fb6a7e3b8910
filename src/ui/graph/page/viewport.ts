// Scrolling is the browser's own; this adds zoom and dragging.
import { html } from './dom.ts';
import type { Size } from './layout.ts';

const MIN_SCALE = 0.2;
const MAX_SCALE = 2;
const WHEEL_PX_PER_DOUBLING = 300;

export class Viewport {
  readonly element: HTMLElement;
  scale = 1;
  private readonly sizer: HTMLElement;
  private size: Size = { width: 0, height: 0 };

  constructor(private readonly content: HTMLElement) {
    this.sizer = html('div', { class: 'sizer' }, content);
    const label = 'Graph. Arrow keys move, Enter shows commands, Space opens and closes.';
    this.element = html('main', { role: 'application', 'aria-label': label, tabindex: -1 }, this.sizer);
    this.element.addEventListener('wheel', (event) => this.onWheel(event), { passive: false });
    this.element.addEventListener('pointerdown', (event) => {
      const isOnBackground = !(event.target as Element).closest('.card') && event.offsetX < this.element.clientWidth;
      if (event.button === 0 && isOnBackground) this.element.setPointerCapture(event.pointerId);
    });
    this.element.addEventListener('pointermove', ({ pointerId, movementX, movementY }) => {
      if (this.element.hasPointerCapture(pointerId)) this.element.scrollBy(-movementX, -movementY);
    });
  }

  /** The scale at which all of `size` is in sight, but no more than life size. */
  scaleFor({ width, height }: Size): number {
    return Math.min(1, (this.element.offsetWidth - 1) / width, (this.element.offsetHeight - 1) / height);
  }

  resize(size: Size): void {
    this.size = size;
    this.content.style.scale = String(this.scale);
    this.sizer.style.width = `${size.width * this.scale}px`;
    this.sizer.style.height = `${size.height * this.scale}px`;
  }

  /** What is at `x`, `y` of the window stays there. */
  zoom(scale: number, x = innerWidth / 2, y = innerHeight / 2): void {
    const before = this.sizer.getBoundingClientRect();
    const ratio = Math.min(MAX_SCALE, Math.max(MIN_SCALE, scale)) / this.scale;
    this.scale *= ratio;
    this.resize(this.size);
    const after = this.sizer.getBoundingClientRect();
    this.element.scrollBy(after.x + (x - before.x) * ratio - x, after.y + (y - before.y) * ratio - y);
  }

  /** Scrolls so that an element which has moved is again where it was. */
  keepAt(element: Element, { x, y }: DOMRect): void {
    const now = element.getBoundingClientRect();
    this.element.scrollBy(now.x - x, now.y - y);
  }

  private onWheel(event: WheelEvent): void {
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    this.zoom(this.scale * 2 ** (-event.deltaY / WHEEL_PX_PER_DOUBLING), event.clientX, event.clientY);
  }
}
