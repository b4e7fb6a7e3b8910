// Keeps the cards and arrows on the page in step with a graph. It lays them out again only when their shapes or links change.
import type { Card, Graph } from '../../../fleet/graph-types.ts';
import { fillCard } from './cards.ts';
import { html, setAttributes, svg } from './dom.ts';
import { arrange, type Direction, type Layout, type Shape } from './layout.ts';

const TONES = ['plain', 'warning', 'error'] as const;

function arrowheads(): SVGElement {
  const definitions = svg('defs', {});
  for (const tone of TONES) {
    const size = { markerWidth: 8, markerHeight: 8, refX: 1, refY: 4, markerUnits: 'userSpaceOnUse' };
    const marker = svg('marker', { ...size, id: tone, class: tone, orient: 'auto' });
    marker.append(svg('path', { d: 'M0,0L8,4L0,8z' }));
    definitions.append(marker);
  }
  return definitions;
}

export class Diagram {
  readonly element = html('div', { class: 'diagram' });
  layout: Layout = arrange([], [], 'LR');
  private readonly arrows = svg('svg', { class: 'arrows', 'aria-hidden': true });
  private readonly cards = new Map<string, { element: HTMLElement; shown: string }>();
  private signature = '';

  constructor() {
    this.element.append(this.arrows);
  }

  /** `choose` picks among the layouts in the given directions. */
  update({ cards, edges }: Graph, directions: Direction[], choose: (layouts: Layout[]) => Layout): void {
    const ids = new Set(cards.map(({ id }) => id));
    for (const [id, { element }] of this.cards) if (!ids.has(id) && this.cards.delete(id)) element.remove();
    const elements = cards.map((card) => this.elementOf(card));
    const shapes = cards.map(({ id }, index) => shapeOf(id, elements[index] as HTMLElement));

    const signature = JSON.stringify([shapes, edges.map(({ from, to }) => [from, to])]);
    if (signature !== this.signature || !directions.includes(this.layout.direction) || directions.length > 1)
      this.layout = choose(directions.map((direction) => arrange(shapes, edges, direction)));
    this.signature = signature;

    const { boxes, paths, width, height } = this.layout;
    for (const [id, { x, y }] of boxes) Object.assign(this.cards.get(id)?.element.style ?? {}, placeAt(x, y));
    setAttributes(this.arrows, { width, height });
    const lines = edges.map(({ severity: tone = 'plain', isDependency }, index) =>
      svg('path', {
        d: paths[index],
        class: `edge ${tone}${isDependency ? ' dependency' : ''}`,
        'marker-end': `url(#${tone})`,
      }),
    );
    this.arrows.replaceChildren(arrowheads(), ...TONES.flatMap((tone) => lines.filter((it) => it.matches(`.${tone}`))));
  }

  private elementOf(card: Card): HTMLElement {
    const known = this.cards.get(card.id) ?? { element: this.element.appendChild(html('div', {})), shown: '' };
    const shown = JSON.stringify(card);
    if (shown !== known.shown) fillCard(known.element, card);
    this.cards.set(card.id, { ...known, shown });
    return known.element;
  }
}

const placeAt = (x: number, y: number) => ({ left: `${x}px`, top: `${y}px` });

function shapeOf(id: string, element: HTMLElement): Shape {
  const { offsetWidth: width, offsetHeight: height } = element;
  const head = element.firstElementChild as HTMLElement;
  const listHeight = element.querySelector<HTMLElement>('.items')?.offsetHeight ?? 0;
  return { id, width, height, closed: { width: listHeight ? head.offsetWidth : width, height: height - listHeight } };
}
