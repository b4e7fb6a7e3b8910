import type { ToPage, View } from '../messages.ts';
import { Diagram } from './diagram.ts';
import { send } from './dom.ts';
import { keepingFocus, makeTabStop, moveTo, neighbourOf, stopFor, tabStop } from './focus.ts';
import { Header, legend, type Tool } from './header.ts';
import type { Direction, Layout } from './layout.ts';
import { Menu } from './menu.ts';
import './style.css';
import { Viewport } from './viewport.ts';

const ZOOM_STEP = 1.2;
/** A graph that would have to shrink further to fit opens at this scale, on its worst root cause. */
const MIN_READABLE_SCALE = 0.75;

const diagram = new Diagram();
const viewport = new Viewport(diagram.element);
const menu = new Menu();
const tools: Tool[] = [
  { icon: 'zoomOut', title: 'Zoom out', key: '-', run: () => viewport.zoom(viewport.scale / ZOOM_STEP) },
  { icon: 'zoomIn', title: 'Zoom in', key: '+', run: () => viewport.zoom(viewport.scale * ZOOM_STEP) },
  { icon: 'fit', title: 'Fit to the window', key: '0', run: () => viewport.zoom(viewport.scaleFor(diagram.layout)) },
  { icon: 'turn', title: 'Turn: across or down', key: 't', run: turn },
];
const header = new Header(tools, nextCause);
let view: View | undefined;
/** What the user has just opened or closed, to be brought into sight. */
let toggledId: string | undefined;
/** Until the user takes over, the graph keeps its worst root cause in sight. */
let isUntouched = true;

const causes = () =>
  (view?.cards ?? []).flatMap(({ id, causes = [] }) => causes.flatMap((cause) => stopFor(id, cause.id) ?? []));

function nextCause(): void {
  const all = causes();
  moveTo(all[(all.findIndex((cause) => cause === tabStop()) + 1) % all.length]);
}

function draw(shown: View, directions: Direction[]): void {
  // Width runs out first, and scrolling down is easier than sideways.
  const merit = (layout: Layout) =>
    viewport.scaleFor(layout) + Math.min(MIN_READABLE_SCALE, viewport.scaleFor({ width: layout.width, height: 1 }));
  const best = (layouts: Layout[]) => layouts.reduce((a, b) => (merit(b) > merit(a) ? b : a));
  keepingFocus(() => diagram.update(shown, directions, best));
  viewport.resize(diagram.layout);
}

function frame(): void {
  viewport.zoom(Math.max(MIN_READABLE_SCALE, viewport.scaleFor(diagram.layout)));
  viewport.element.scrollTo(0, 0);
  const first = causes()[0] ?? stopFor(view?.cards[0]?.id);
  if (!first) return;
  makeTabStop(first);
  first.parentElement?.scrollIntoView({ block: 'nearest', inline: 'nearest' });
  if (document.hasFocus()) first.focus({ preventScroll: true, focusVisible: false });
}

function turn(): void {
  if (view) draw(view, [diagram.layout.direction === 'LR' ? 'TB' : 'LR']);
  frame();
}

function show(next: View, isResized = false): void {
  const isNew = next.title !== view?.title || next.context !== view.context || view.cards.length === 0;
  isUntouched ||= isNew;
  const startsOver = isUntouched && (isNew || isResized || view?.isLoading);
  const [worst, toggledAt] = [causes()[0]?.dataset.finding, stopFor(toggledId)?.getBoundingClientRect()];
  view = next;
  header.update(next);
  draw(next, startsOver ? ['LR', 'TB'] : [diagram.layout.direction]);
  if (startsOver || (isUntouched && worst !== causes()[0]?.dataset.finding)) frame();

  // For the benchmark: a timer set within a frame fires once that frame is painted.
  if (isNew) requestAnimationFrame(() => setTimeout(() => performance.mark('drawn', { detail: Date.now() })));

  const toggled = stopFor(toggledId);
  if (toggled && toggledAt) viewport.keepAt(toggled, toggledAt);
  toggled?.scrollIntoView({ block: 'nearest', inline: 'nearest' });
  toggledId = undefined;
}

function act(action: string | undefined, stop: HTMLElement, at?: MouseEvent): void {
  const { id = '', finding: findingId } = stop.dataset;
  const box = stop.getBoundingClientRect();
  if (action === 'menu') menu.ask(id, at?.detail ? at.clientX : box.left, at?.detail ? at.clientY : box.bottom);
  else if (action === 'explain') send({ type: 'run', id, command: 'explain', findingId });
  else if (action) send({ type: 'toggle', id: (toggledId = id), isOpen: action === 'open' });
}

function onKey(event: KeyboardEvent): void {
  if (event.ctrlKey || event.metaKey || event.altKey || menu.element.matches(':popover-open')) return;
  const { key } = event;
  const stop = stopAt(event);
  const tool = tools.find((one) => one.key === (key === '=' ? '+' : key));
  if (tool) tool.run();
  else if (key === 'n') nextCause();
  else if (key.startsWith('Arrow')) moveTo(stop ? neighbourOf(stop, key) : (tabStop() ?? undefined));
  else if (stop && key === ' ' && stop.ariaExpanded) act(stop.ariaExpanded === 'true' ? 'close' : 'open', stop);
  else if (stop && (key === 'Enter' || key === ' ')) act(stop.dataset.click, stop);
  else if (stop && (key === 'ContextMenu' || (key === 'F10' && event.shiftKey))) act('menu', stop);
  else return;
  event.preventDefault();
}

const stopAt = (event: Event) => (event.target as Element).closest<HTMLElement>('.stop');

document.body.append(header.element, viewport.element, legend(), menu.element);
document.addEventListener('keydown', (event) => event.defaultPrevented || onKey(event));
document.addEventListener('focusin', (event) => {
  const stop = stopAt(event);
  if (stop) makeTabStop(stop);
});
document.addEventListener('click', (event) => {
  const stop = stopAt(event);
  if (stop) act((event.target as Element).closest<HTMLElement>('[data-click]')?.dataset.click, stop, event);
});
document.addEventListener('contextmenu', (event) => {
  event.preventDefault();
  const id = stopAt(event)?.dataset.id;
  if (id) menu.ask(id, event.clientX, event.clientY);
});
for (const type of ['pointerdown', 'keydown', 'wheel']) addEventListener(type, () => (isUntouched = false), true);
addEventListener('resize', () => view && isUntouched && show(view, true));
addEventListener('message', ({ data }: MessageEvent<ToPage>) =>
  data.type === 'view' ? show(data.view) : menu.show(data.id, data.items),
);
send({ type: 'ready' });
