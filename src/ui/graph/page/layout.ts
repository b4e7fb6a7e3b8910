import { type EdgeLabel, Graph, type GraphLabel, layout, type NodeLabel, type Point } from '@dagrejs/dagre';
import type { Edge } from '../../../fleet/graph-types.ts';

const MARGIN_PX = 20;
const CARD_GAP_PX = 18;
const RANK_GAP_PX = 40;
/** An edge stops this short of its card, and its arrowhead covers the rest. */
const ARROW_PX = 9;

const AXES = {
  LR: { along: 'x', across: 'y', length: 'width', breadth: 'height' },
  TB: { along: 'y', across: 'x', length: 'height', breadth: 'width' },
} as const;

export type Direction = keyof typeof AXES;
type Axes = (typeof AXES)[Direction];

export interface Size {
  width: number;
  height: number;
}

/** `closed` is its size without its list of items. */
export interface Shape extends Size {
  id: string;
  closed: Size;
}

type Box = Shape & Point;

export interface Layout extends Size {
  direction: Direction;
  boxes: Map<string, Box>;
  /** An SVG path for each edge, in their order. */
  paths: string[];
}

/** A list of several columns would push its whole rank apart, so it is placed as if closed and then moved clear. */
const isWide = (shape: Shape): boolean => shape.width > shape.closed.width;

export function arrange(shapes: Shape[], edges: Edge[], direction: Direction): Layout {
  const graph = new Graph<GraphLabel, NodeLabel, EdgeLabel>();
  graph.setGraph({
    rankdir: direction,
    rankalign: 'top',
    align: direction === 'LR' ? 'UL' : undefined,
    nodesep: CARD_GAP_PX,
    ranksep: RANK_GAP_PX,
    edgesep: 10,
    marginx: MARGIN_PX,
    marginy: MARGIN_PX,
  });
  for (const shape of shapes) {
    const { width, height } = isWide(shape) ? shape.closed : shape;
    graph.setNode(shape.id, { width, height });
  }
  // Keeping our order, worst first, matters more than a crossing saved.
  const places = new Map(shapes.map(({ id }, index) => [id, index]));
  const inOrder = edges.toSorted((a, b) => (places.get(a.to) ?? 0) - (places.get(b.to) ?? 0));
  for (const { from, to } of inOrder) if (from !== to) graph.setEdge(from, to, {});
  if (shapes.length > 0) layout(graph, { disableOptimalOrderHeuristic: true });

  const all = shapes.map((shape) => {
    const { x = 0, y = 0, width, height } = graph.node(shape.id);
    return { ...shape, x: Math.round(x - width / 2), y: Math.round(y - height / 2) };
  });
  for (const box of all.filter(isWide)) moveClear(box, all, AXES[direction]);

  const boxes = new Map(all.map((box) => [box.id, box]));
  const paths = edges.map(({ from, to }) => {
    const [tail, head] = [boxes.get(from), boxes.get(to)];
    return tail && head && tail !== head ? route(tail, graph.edge(from, to).points ?? [], head, AXES[direction]) : '';
  });
  const extent = (far: (box: Box) => number) => Math.max(0, ...all.map(far)) + MARGIN_PX;
  const [width, height] = [extent((box) => box.x + box.width), extent((box) => box.y + box.height)];
  return { direction, boxes, paths, width, height };
}

const overlap = (a: Box, b: Box): boolean =>
  a !== b && a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;

function moveClear(box: Box, all: Box[], { across, breadth }: Axes): void {
  for (let other; (other = all.find((one) => overlap(box, one)));)
    box[across] = other[across] + other[breadth] + CARD_GAP_PX;
}

/** From the middle of one card's side to the middle of the next's, straight past the cards between. */
function route(tail: Box, points: Point[], head: Box, { along, across, length, breadth }: Axes): string {
  const sign = tail[along] < head[along] ? 1 : -1;
  const port = (box: Box, isFar: boolean): [number, number] => [
    box[along] + (isFar ? box[length] : 0),
    box[across] + box.closed[breadth] / 2,
  ];
  // Of dagre's points, every second one is where the edge passes a rank of cards.
  const bends = points.slice(1, -1).filter((_, index) => index % 2 === 1);
  const reach = (sign * Math.min(tail.closed[length], head.closed[length])) / 2;
  const lanes = bends.flatMap((bend) => [-reach, reach].map((by) => [bend[along] + by, bend[across]] as const));
  const [end, endAcross] = port(head, sign < 0);

  const at = (a: number, b: number) => (along === 'x' ? `${a},${b}` : `${b},${a}`);
  let [last, lastAcross] = port(tail, sign > 0);
  let path = `M${at(last, lastAcross)}`;
  for (const [next, nextAcross] of [...lanes, [end - sign * ARROW_PX, endAcross] as const]) {
    const middle = (last + next) / 2;
    path += `C${at(middle, lastAcross)} ${at(middle, nextAcross)} ${at(next, nextAcross)}`;
    [last, lastAcross] = [next, nextAcross];
  }
  return path;
}
