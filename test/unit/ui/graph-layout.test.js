import assert from 'node:assert/strict';
import fc from 'fast-check';
import { arrange } from '../../../src/ui/graph/page/layout.ts';

const CLOSED = { width: 232, height: 66 };
const SIZES = [CLOSED, { width: 232, height: 130 }, { width: 688, height: 900 }];

describe("the graph's layout", () => {
  it('keeps cards apart and within bounds, and draws every edge, cycles included', () => {
    const sizes = fc.array(fc.constantFrom(...SIZES), { minLength: 1, maxLength: 12 });
    const links = fc.array(fc.tuple(fc.nat(11), fc.nat(11)), { maxLength: 20 });
    const property = fc.property(sizes, links, fc.constantFrom('LR', 'TB'), (sizes, links, direction) => {
      const shapes = sizes.map((size, index) => ({ id: `card ${index}`, ...size, closed: CLOSED }));
      const edges = links
        .map((ends) => ends.map((end) => shapes[end % shapes.length].id))
        .map(([from, to]) => ({ from, to }));
      const { boxes, paths, width, height } = arrange(shapes, edges, direction);
      for (const a of boxes.values()) {
        assert.ok(a.x >= 0 && a.y >= 0 && a.x + a.width <= width && a.y + a.height <= height, `${a.id} is outside`);
        for (const b of boxes.values()) {
          const isApart =
            a.x + a.width <= b.x || b.x + b.width <= a.x || a.y + a.height <= b.y || b.y + b.height <= a.y;
          assert.ok(a === b || isApart, `${a.id} covers ${b.id}`);
        }
      }
      for (const [index, { from, to }] of edges.entries()) if (from !== to) assert.match(paths[index], /^M[-\d., C]+$/);
    });
    fc.assert(property, { seed: 7, numRuns: 150 });
  });
});
