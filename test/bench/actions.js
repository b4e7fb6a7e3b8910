// Waits and actions in the editor, beside the kubectl commands that they replace.
import { deployment, targetOf } from '../rig/fixtures/index.js';
import { median, repeat, timed } from './tools/figures.js';

const ROUNDS = 7;

const medianMs = async (work) => median(await repeat(ROUNDS, () => timed(work)));

export async function measure({ cluster, editor }) {
  const namespace = await cluster.newNamespace('bench-actions');
  // With no replicas, the time is the tool's and the controller's, and not the kubelet's.
  const [web] = await cluster.apply(deployment({ name: 'web', namespace, replicas: 0 }));
  const run = (command) =>
    editor.execute(`syncsleuth.${command}`, { ...targetOf(web), context: 'test', confirmed: true });
  const rollout = (verb) => cluster.kubectl('rollout', verb, 'deployment/web', '--namespace', namespace);
  // `kubectl rollout restart` refuses to run twice in one second, so this sends its patch.
  const restart = async () => {
    const annotations = { 'kubectl.kubernetes.io/restartedAt': new Date().toISOString() };
    const patch = JSON.stringify({ spec: { template: { metadata: { annotations } } } });
    await cluster.kubectl('patch', 'deployment/web', '--namespace', namespace, '--patch', patch);
    await rollout('status');
  };
  const row = async (name, ours, peerName, peer) => ({
    name,
    unit: 'ms',
    ours: await medianMs(ours),
    peer: await medianMs(peer),
    peerName,
  });
  try {
    return [
      await row(
        'Wait Until Ready, ready already',
        () => run('waitUntilReady'),
        'kubectl rollout status',
        () => rollout('status'),
      ),
      await row('Restart, to its outcome', () => run('restart'), 'kubectl patch, rollout status', restart),
    ];
  } finally {
    await cluster.delete({ kind: 'Namespace', name: namespace });
  }
}
