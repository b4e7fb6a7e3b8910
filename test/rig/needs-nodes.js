import { whyNoNodes } from '../../scripts/machine.js';

/** Call with mocha's `this` in a test or a `before` hook: skips, and says why, where kubelets can't run. */
export function needsNodes(context) {
  const reason = whyNoNodes();
  if (!reason) return;
  if (process.env.CI) throw new Error(`This test may not be skipped in CI, but ${reason}.`);
  console.log(`      Skipped: ${reason}.`);
  context.skip();
}
