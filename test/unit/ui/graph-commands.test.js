import assert from 'node:assert/strict';
import manifest from '../../../package.json' with { type: 'json' };
import { rowCommands } from '../../../src/ui/graph/row-commands.ts';

const commandsFor = (...words) => rowCommands(manifest, words).map(({ command }) => command);

describe("the graph's commands", () => {
  it("understands every condition of the tree's menu", () => {
    const clauses = manifest.contributes.menus['view/item/context'].flatMap(({ when }) => when.split(' && '));
    const menus = { 'view/item/context': clauses.map((when) => ({ command: 'any', when, group: '1@1' })) };
    assert.doesNotThrow(() => rowCommands({ contributes: { commands: [], menus } }, []));
  });

  it('lists each command once, in the order of the menu', () => {
    const commands = commandsFor('object', 'live', 'failing', 'pod');
    assert.deepEqual(commands.slice(0, 4), ['explain', 'openEvents', 'openYaml', 'openLogs']);
    assert.deepEqual(commands, [...new Set(commands)]);
    assert.ok(commands.includes('deletePod'));
  });

  it('leaves out what does not apply', () => {
    assert.ok(!commandsFor('object', 'pod').includes('openShell'));
    assert.ok(commandsFor('object').includes('goToSource'));
    assert.ok(!commandsFor('object', 'node').includes('goToSource'));
  });
});
