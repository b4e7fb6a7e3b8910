// Shells beside `kubectl exec`, both in the editor's terminal and timed on its screen.
import { tool } from '../../scripts/paths.js';
import { isReady } from '../cluster/shells/support.js';
import { deployment, IMAGE, targetOf } from '../rig/fixtures/index.js';
import { until } from '../rig/index.js';
import { median, timed } from './tools/figures.js';

const ROUNDS = 3;
const KEYS = 30;
const REPLICAS = 10;
const FLOOD_LINES = 200_000;
const FLOOD_BEFORE_INTERRUPT_MS = 3000;

/** The time from `act`'s key press, or else from now, until the terminal's text matches. The page keeps the time. */
async function untilShown(page, pattern, act) {
  const watch = await page.evaluateHandle((source) => {
    const { document, MutationObserver } = globalThis;
    const text = () => document.querySelector('.terminal-wrapper.active .xterm-rows')?.textContent.trimEnd() ?? '';
    let start = performance.now();
    const onKey = () => (start = performance.now());
    document.addEventListener('keydown', onKey, true);
    const { promise, resolve } = Promise.withResolvers();
    const observer = new MutationObserver(() => {
      if (!new RegExp(source).test(text())) return;
      resolve(performance.now() - start);
      observer.disconnect();
      document.removeEventListener('keydown', onKey, true);
    });
    observer.observe(document.body, { childList: true, subtree: true, characterData: true });
    return { promise };
  }, pattern.source);
  await act();
  return await watch.evaluate(({ promise }) => promise);
}

async function timeTerminal(editor, open) {
  const { page } = editor;
  const afterKey = (key, pattern) => untilShown(page, pattern, () => page.keyboard.press(key));
  const prompt = await untilShown(page, /#$/, open);
  await editor.typeInTerminal('');
  const echoes = [];
  for (let count = 1; count <= KEYS; count++) echoes.push(await afterKey('x', new RegExp(`x{${count}}$`)));
  await page.keyboard.press('Control+U');
  await page.keyboard.type(`seq ${FLOOD_LINES}; echo end$?`);
  const flood = await afterKey('Enter', /end0.*#$/);
  await editor.typeInTerminal('yes a line of an ordinary log, which goes on for some fifty or sixty characters');
  await page.waitForTimeout(FLOOD_BEFORE_INTERRUPT_MS);
  const interrupt = await afterKey('Control+C', /#$/);
  await editor.reset();
  return { prompt, echo: median(echoes), flood, interrupt };
}

export async function measure({ cluster, editor }) {
  const namespace = await cluster.newNamespace('bench-shells');
  const [web] = await cluster.apply(deployment({ name: 'web', namespace, replicas: REPLICAS }));
  const pods = await until('the pods', async () => {
    const ready = (await cluster.list('Pod', { namespace })).filter(isReady);
    return ready.length === REPLICAS && ready;
  });
  const run = (id, target, options) => editor.execute(`syncsleuth.${id}`, { context: 'test', ...target, ...options });
  const kubectlTerminal = (...args) =>
    editor.evaluate(({ window }, options) => window.createTerminal(options).show(), {
      shellPath: tool('kubernetes', 'kubectl'),
      shellArgs: ['--kubeconfig', cluster.kubeconfig, '-n', namespace, ...args],
    });
  const nodeShell = async (open) => {
    const ms = await untilShown(editor.page, /#$|pressing enter\./, open);
    await editor.reset();
    return ms;
  };

  const [ours, peer] = [[], []];
  await editor.configure('syncsleuth.nodeShell.image', IMAGE);
  try {
    for (let round = 0; round < ROUNDS; round++) {
      ours.push({
        ...(await timeTerminal(editor, () => run('openShell', targetOf(web)))),
        node: await nodeShell(() => run('openNodeShell', { kind: 'Node', name: 'node-1' }, { confirmed: true })),
        run: await timed(() => run('runOnPods', targetOf(web), { command: ['ls'], pods: 'all', confirmed: true })),
      });
      const debug = ['debug', 'node/node-1', '-it', `--image=${IMAGE}`, '--profile=sysadmin'];
      const exec = ({ metadata }) => cluster.kubectl('-n', namespace, 'exec', metadata.name, '--', 'ls');
      peer.push({
        ...(await timeTerminal(editor, () => kubectlTerminal('exec', '-it', 'deployment/web', '--', 'sh'))),
        node: await nodeShell(() => kubectlTerminal(...debug)),
        run: await timed(() => Promise.all(pods.map(exec))),
      });
    }
  } finally {
    await editor.configure('syncsleuth.nodeShell.image', undefined);
    await cluster.delete({ kind: 'Namespace', name: namespace });
  }

  const row = (key, name, peerName = 'kubectl exec') => {
    const of = (rounds) => median(rounds.map((round) => round[key]));
    return { name, unit: 'ms', ours: of(ours), peer: of(peer), peerName };
  };
  return [
    row('echo', 'Shell: a key to its echo'),
    row('prompt', 'Shell: the command to its prompt'),
    row('flood', `Shell: ${FLOOD_LINES.toLocaleString('en')} lines of output`),
    row('interrupt', 'Shell: Ctrl-C in a flood to the prompt'),
    row('node', 'Node shell: the command to its prompt', 'kubectl debug node'),
    row('run', `Run on Pods: ${REPLICAS} pods`, 'kubectl exec, in parallel'),
  ];
}
