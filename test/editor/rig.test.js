import assert from 'node:assert/strict';
import { sharedEditor, until } from '../rig/index.js';

describe('the editor rig', () => {
  let editor;
  before(async () => {
    editor = await sharedEditor();
    await editor.reset();
  });

  it('runs the packaged extension, away from the checkout', async () => {
    const location = await editor.evaluate(
      ({ extensions }) => extensions.getExtension('syncsleuth.syncsleuth').extensionPath,
    );
    assert.ok(location.startsWith(editor.home), location);
  });

  it('rejects with the error of a command', async () => {
    await assert.rejects(editor.execute('no.such.command'), /command 'no.such.command' not found/);
  });

  it('reads and answers a modal dialog', async () => {
    const answer = editor.evaluate(({ window }) =>
      window.showWarningMessage('Sure?', { modal: true, detail: 'Think.' }, 'Yes'),
    );
    const { message, detail, buttons } = await editor.dialog();
    assert.deepEqual([message, detail, buttons.sort()], ['Sure?', 'Think.', ['Cancel', 'Yes']]);
    await editor.answerDialog('Yes');
    assert.equal(await answer, 'Yes');
  });

  it('resets editors, terminals, notifications and dialogs', async () => {
    await editor.evaluate(async ({ window, workspace }) => {
      await window.showTextDocument(await workspace.openTextDocument({ content: 'unsaved' }));
      window
        .createTerminal({ name: 'idle', pty: { onDidWrite: () => ({ dispose() {} }), open() {}, close() {} } })
        .show();
      window.showErrorMessage('A notification');
      window.showErrorMessage('A dialog', { modal: true });
    });
    assert.equal((await editor.dialog()).message, 'A dialog');
    await editor.reset();
    await until('an empty workbench', async () => {
      const open = await editor.evaluate(({ window }) => [
        window.tabGroups.activeTabGroup.tabs.length,
        window.terminals.length,
      ]);
      assert.deepEqual([open, await editor.notifications()], [[0, 0], []]);
      return true;
    });
  });
});
