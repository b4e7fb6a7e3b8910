import assert from 'node:assert/strict';
import { startEditor } from '../rig/index.js';
import { outline, untilMatch } from '../support/workbench.js';

describe('the demo, with no kubeconfig', () => {
  let editor;
  const failures = () => outline(editor, 'Failures');

  before(async () => {
    editor = await startEditor({ env: { SYNCSLEUTH_OPEN_DEMO: '1' } });
  });

  after(() => editor?.close());

  it('opens on its failures at start-up when asked to', () => untilMatch(failures, /Image web:2\.1 not found/));

  it('closes, and opens again from the palette', async () => {
    await editor.execute('syncsleuth.disconnect', { context: 'snapshot:demo' });
    assert.deepEqual(await editor.execute('syncsleuth.findings'), { contexts: [], findings: [] });
    await editor.runCommand('SyncSleuth: Open Demo');
    await untilMatch(editor.statusBar, /snapshot:demo: 3 failures/);
    await untilMatch(failures, /Image web:2\.1 not found/);
  });
});
