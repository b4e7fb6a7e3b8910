import assert from 'node:assert/strict';
import { vscode } from '../../rig/editor/vscode.js';

describe('the extension', () => {
  it('activates, and registers every command of its manifest', async () => {
    const extension = vscode.extensions.getExtension('syncsleuth.syncsleuth');
    await extension.activate();
    const declared = extension.packageJSON.contributes.commands.map(({ command }) => command);
    const registered = await vscode.commands.getCommands();
    assert.ok(declared.length > 0);
    assert.deepEqual(
      declared.filter((command) => !registered.includes(command)),
      [],
    );
  });
});
