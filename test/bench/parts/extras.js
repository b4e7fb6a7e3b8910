// The commands that take in the whole cluster, until each returns.
import path from 'node:path';
import { medians, repeat, timed } from '../tools/figures.js';
import { metered } from '../tools/host.js';

const RUNS = 3;

export async function measure({ editor, plan }) {
  const context = 'test';
  const targetOf = ({ namespace, name }) => ({ context, kind: 'Deployment', namespace, name });
  const file = path.join(editor.home, 'snapshot.json');
  const run = (id, options) => editor.execute(`syncsleuth.${id}`, options);
  const askTool = async ({ lm }) => void (await lm.invokeTool('syncsleuth_listFailures', { input: {} }));
  const commands = {
    'The findings report': () => run('findings'),
    "A language model's list of failures": () => editor.evaluate(askTool),
    'Reveal a Deployment': (turn) => run('reveal', targetOf(plan.applications.at(-1 - turn))),
    'Graph of the context, sent': () => run('showGraph', { context }),
    'Save a snapshot of one application': (turn) =>
      run('saveSnapshot', { ...targetOf(plan.failing[turn % plan.failing.length]), path: file }),
    'Save a snapshot of the context': () => run('saveSnapshot', { context, path: file }),
  };

  const rows = [];
  for (const [name, command] of Object.entries(commands)) {
    const once = (turn) => metered(editor, async () => ({ ms: await timed(() => command(turn)) }));
    const { ms, stallMs } = medians(await repeat(RUNS, once));
    rows.push({ name, unit: 'ms', ours: ms }, { name: `${name}: longest stall`, unit: 'ms', ours: stallMs, max: 50 });
    await editor.reset();
  }
  // The other parts watch the top rows, from which Reveal has scrolled away.
  await run('reveal', targetOf(plan.failing[0]));
  await editor.execute('list.focusFirst');
  return rows;
}
