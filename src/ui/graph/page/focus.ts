// The graph is one stop of the Tab key. Within it, the arrow keys lead to the nearest card or item.

const HEADINGS: Record<string, [x: number, y: number]> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};
/** Straight ahead wins over something a little nearer but off to the side. */
const SIDESTEP_PENALTY = 3;

const stops = () => [...document.querySelectorAll<HTMLElement>('.stop')];

export const stopFor = (id: string | undefined, finding?: string): HTMLElement | undefined =>
  stops().find(({ dataset }) => dataset.id === id && dataset.finding === finding);

export const tabStop = (): HTMLElement | null => document.querySelector('.stop[tabindex="0"]');

export function makeTabStop(stop: HTMLElement): void {
  tabStop()?.setAttribute('tabindex', '-1');
  stop.tabIndex = 0;
}

export function moveTo(stop: HTMLElement | undefined): void {
  stop?.focus({ preventScroll: true });
  (stop?.matches('.item') ? stop : stop?.parentElement)?.scrollIntoView({ block: 'nearest', inline: 'nearest' });
}

/** Keeps the focus on the same object, or else on its card, though `change` replaces its element. */
export function keepingFocus(change: () => void): void {
  const before = tabStop();
  const cardId = before?.closest('.card')?.querySelector<HTMLElement>('.head')?.dataset.id;
  const hadFocus = document.hasFocus() && before === document.activeElement;
  change();
  if (before?.isConnected) return;
  const after = stopFor(before?.dataset.id, before?.dataset.finding) ?? stopFor(cardId) ?? stops()[0];
  if (after) makeTabStop(after);
  if (hadFocus) after?.focus({ preventScroll: true });
}

export function neighbourOf(stop: HTMLElement, key: string): HTMLElement | undefined {
  const [x, y] = HEADINGS[key] ?? [0, 0];
  const from = stop.getBoundingClientRect();
  let best: { stop?: HTMLElement; cost: number } = { cost: Infinity };
  for (const other of stops()) {
    const to = other.getBoundingClientRect();
    const gaps = { x: [to.left - from.right, from.left - to.right], y: [to.top - from.bottom, from.top - to.bottom] };
    const ahead = (x ? gaps.x : gaps.y)[x + y > 0 ? 0 : 1] ?? 0;
    const aside = Math.max(0, ...(x ? gaps.y : gaps.x)) + Math.abs(x ? to.top - from.top : to.left - from.left) / 10;
    const cost = ahead + aside * SIDESTEP_PENALTY;
    if (other !== stop && ahead > -1 && cost < best.cost) best = { stop: other, cost };
  }
  return best.stop;
}
