// Views with hundreds of rows, which are drawn again and again.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { kustomization, kustomizationStatus } from '../rig/fixtures/index.js';
import { sharedEditor, until } from '../rig/index.js';
import { activeDocument } from '../support/workbench.js';

const nameOf = (number) => `app-${String(number).padStart(3, '0')}`;

describe('a long list', () => {
  let editor, context;
  const rows = () => editor.rows('GitOps');
  const untilTopLevelHas = (count) =>
    until(`${count} rows`, async () => (await rows()).find(({ level }) => level === 1)?.siblings === count);
  const reveal = (name) =>
    editor.execute('syncsleuth.reveal', { context, kind: 'Kustomization', namespace: 'shop', name });
  const selected = () => editor.page.locator('.part.sidebar .monaco-list-row.selected .label-name').allInnerTexts();

  /** The first fails, and the last is the only one that the filter "shop" hides. */
  async function open(count) {
    const items = Array.from({ length: count }, (_, number) => ({
      ...kustomization({ name: nameOf(number), namespace: number + 1 < count ? 'shop' : 'other' }),
      status: kustomizationStatus(number === 0 ? { ready: false, reason: 'BuildFailed', message: 'It broke.' } : {}),
    }));
    const file = path.join(editor.home, 'long.json');
    fs.writeFileSync(file, JSON.stringify({ apiVersion: 'v1', kind: 'List', items }));
    ({ context } = await editor.execute('syncsleuth.openSnapshot', { path: file }));
  }

  before(async () => {
    editor = await sharedEditor();
    for (const { name } of (await editor.execute('syncsleuth.findings')).contexts)
      await editor.execute('syncsleuth.disconnect', { context: name });
  });

  afterEach(async () => {
    await editor.execute('syncsleuth.clearFilter');
    for (const { name } of (await editor.execute('syncsleuth.findings')).contexts)
      await editor.execute('syncsleuth.disconnect', { context: name });
    await editor.reset();
  });

  it('folds all but its first 100 rows once it has over 250, and reveals one inside a fold', async () => {
    await open(400);
    await editor.openView('SyncSleuth');
    await untilTopLevelHas(102);
    await reveal(nameOf(380));
    await until('the row', async () => (await selected()).includes(nameOf(380)));
  });

  it('catches up with what happened while its view was hidden', async () => {
    await open(30);
    await editor.openView('SyncSleuth');
    await untilTopLevelHas(30);
    await editor.execute('workbench.view.explorer');
    await open(40);
    await editor.openView('SyncSleuth');
    await untilTopLevelHas(40);
  });

  it('keeps its place, and costs no memory, however often it is drawn', async () => {
    await open(250);
    await editor.openView('SyncSleuth');
    await untilTopLevelHas(250);
    await reveal(nameOf(120));
    await editor.row('It lists no objects', 'GitOps').waitFor();
    const screen = async () => ({
      rows: (await rows()).map(({ label, expanded }) => [label, expanded]),
      selected: await selected(),
      heading: await editor.page.locator('.part.sidebar .pane-header .description').allTextContents(),
    });
    // The editor's record of a drawn row is a Set.
    const countSets = () => editor.evaluate(() => require('node:v8').queryObjects(Set, { format: 'count' }));
    const [before, setsBefore] = [await screen(), await countSets()];

    for (let round = 0; round < 14; round++) {
      await editor.execute('syncsleuth.filter', { text: 'shop' });
      await untilTopLevelHas(249);
      await editor.execute('syncsleuth.clearFilter');
      await untilTopLevelHas(250);
    }

    assert.deepEqual(await screen(), before);
    await editor.row(nameOf(121), 'GitOps').click();
    await until('its YAML', async () => (await activeDocument(editor)).includes(`name: ${nameOf(121)}`));
    await until('under half of 7,000 rows to be kept', async () => (await countSets()) - setsBefore < 3500);
  });
});
