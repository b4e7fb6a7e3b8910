import { type EdgeLabel, Graph, type GraphLabel, layout, type NodeLabel, type Point } from '@dagrejs/dagre';
import type { Edge } from '../../../fleet/graph-types.ts';

const MARGIN_PX = 20;
/** An edge stops this short of its card, and its arrowhead covers the rest. */
const ARROW_PX = 9;

export type Direction = 'LR' | 'TB';

export interface Size {
  width: number;
  height: number;
}

export type Box = Size & Point;

/** `closed` is its size without its list of items. */
export interface Shape extends Size {
  id: string;
  closed: Size;
}

export interface Layout extends Size {
  direction: Direction;
  boxes: Map<string, Box>;
  /** An SVG path for each edge, in their order. */
  paths: string[];
}

/** An opened fold spreads over the free space beside it where it can, so that nothing else moves. */
export function arrange(shapes: Shape[], edges: Edge[], direction: Direction): Layout {
  const compact = arrangeBy((shape) => shape.closed, shapes, edges, direction);
  const boxes = [...compact.boxes.values()];
  const opened = shapes.filter(({ height, closed }) => height > closed.height).map(({ id }) => compact.boxes.get(id));
  const isCrowded = opened.some((one) => one && boxes.some((other) => other !== one && overlap(one, other)));
  return isCrowded ? arrangeBy((shape) => shape, shapes, edges, direction) : compact;
}

const overlap = (a: Box, b: Box): boolean =>
  a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;

function arrangeBy(sizeOf: (shape: Shape) => Size, shapes: Shape[], edges: Edge[], direction: Direction): Layout {
  const isAcross = direction === 'LR';
  const graph = new Graph<GraphLabel, NodeLabel, EdgeLabel>();
  graph.setGraph({
    rankdir: direction,
    rankalign: 'top',
    align: isAcross ? 'UL' : undefined,
    nodesep: isAcross ? 14 : 20,
    ranksep: 44,
    edgesep: 10,
    marginx: MARGIN_PX,
    marginy: MARGIN_PX,
  });
  for (const shape of shapes) graph.setNode(shape.id, { width: sizeOf(shape).width, height: sizeOf(shape).height });
  const places = new Map(shapes.map(({ id }, index) => [id, index]));
  const inOrder = edges.toSorted((a, b) => (places.get(a.to) ?? 0) - (places.get(b.to) ?? 0));
  for (const { from, to } of inOrder) if (from !== to) graph.setEdge(from, to, {});
  // Keeping our order, worst first, matters more than a crossing saved.
  if (shapes.length > 0) layout(graph, { disableOptimalOrderHeuristic: true });

  const boxes = new Map<string, Box>();
  const ports = new Map<string, { start: Point; end: Point }>();
  for (const { id, width, height, closed } of shapes) {
    const placed = graph.node(id);
    const x = Math.round((placed.x ?? 0) - placed.width / 2);
    const y = Math.round((placed.y ?? 0) - placed.height / 2);
    boxes.set(id, { x, y, width, height });
    const middle = { x: x + closed.width / 2, y: y + closed.height / 2 };
    ports.set(id, {
      start: isAcross ? { x, y: middle.y } : { x: middle.x, y },
      end: isAcross ? { x: x + width, y: middle.y } : { x: middle.x, y: y + height },
    });
  }

  const along = isAcross ? 'x' : 'y';
  const paths = edges.map(({ from, to }) => {
    const [tail, head] = [ports.get(from), ports.get(to)];
    if (!tail || !head || from === to) return '';
    // Of dagre's points, every second one is where the edge passes a rank of cards.
    const bends = (graph.edge(from, to).points ?? []).slice(1, -1).filter((_, index) => index % 2 === 1);
    const reach = (closedSizeAlong(shapes, isAcross) / 2) * (tail.start[along] < head.start[along] ? 1 : -1);
    const lanes = bends.flatMap((bend) => [-reach, reach].map((by) => ({ ...bend, [along]: bend[along] + by })));
    const [start, end] = reach > 0 ? [tail.end, head.start] : [tail.start, head.end];
    return curve([start, ...lanes, { ...end, [along]: end[along] - Math.sign(reach) * ARROW_PX }], isAcross);
  });
  const extent = (far: (box: Box) => number) => Math.max(0, ...[...boxes.values()].map(far)) + MARGIN_PX;
  const [width, height] = [extent((box) => box.x + box.width), extent((box) => box.y + box.height)];
  return { direction, boxes, paths, width, height };
}

const closedSizeAlong = (shapes: Shape[], isAcross: boolean): number =>
  Math.min(...shapes.map(({ closed }) => (isAcross ? closed.width : closed.height)));

function curve(points: Point[], isAcross: boolean): string {
  const parts = points.map(({ x, y }, index) => {
    const last = points[index - 1];
    if (!last) return `M${x},${y}`;
    const [midX, midY] = [(last.x + x) / 2, (last.y + y) / 2];
    return isAcross ? `C${midX},${last.y} ${midX},${y} ${x},${y}` : `C${last.x},${midY} ${x},${midY} ${x},${y}`;
  });
  return parts.join('');
}
