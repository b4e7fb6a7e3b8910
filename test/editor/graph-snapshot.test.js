import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { sharedEditor } from '../rig/index.js';
import { manyApps } from '../support/graph-scenes.js';

describe('Show Graph of a snapshot with 200 applications', () => {
  let editor, context;
  const head = (label) => editor.webview().locator(`.head[aria-label^="${label}"]`);

  before(async () => {
    editor = await sharedEditor();
    await editor.reset();
    const file = path.join(editor.home, 'applications.json');
    const items = manyApps(200, { replicas: 3 }).flat(Infinity);
    const withUid = ({ kind, name }, rest) => ({ ...rest, uid: `${kind}-${name}` });
    for (const item of items) {
      const { name, ownerReferences } = item.metadata;
      item.metadata = withUid({ kind: item.kind, name }, item.metadata);
      item.metadata.ownerReferences = ownerReferences?.map((owner) => withUid(owner, owner));
    }
    fs.writeFileSync(file, JSON.stringify({ apiVersion: 'v1', kind: 'List', items }));
    ({ context } = await editor.execute('syncsleuth.openSnapshot', { path: file }));
    await editor.execute('syncsleuth.findings');
    await editor.execute('syncsleuth.showGraph', { context });
    await head('196 healthy Kustomizations').waitFor();
  });

  after(async () => {
    if (context) await editor.execute('syncsleuth.disconnect', { context });
    await editor.reset();
  });

  it('has every root cause in sight, and says that it is not live', async () => {
    const isInSight = (causes) =>
      causes
        .map((it) => it.getBoundingClientRect())
        .map((box) => box.right <= globalThis.innerWidth && box.bottom <= globalThis.innerHeight);
    assert.deepEqual(await editor.webview().locator('.cause').evaluateAll(isInSight), [true, true, true, true]);
    assert.match(await editor.webview().getByRole('status').innerText(), /Not live: .* is a snapshot/);
  });

  it('takes an application out of its fold, and offers nothing that needs a server', async () => {
    await editor.execute('notifications.clearAll');
    await head('196 healthy Kustomizations').click();
    await editor.webview().locator('.item[aria-label^="app-1,"]').click();
    await head('service-1, healthy').click();
    await editor.webview().getByRole('menuitem', { name: 'Open YAML' }).waitFor();
    const titles = await editor.webview().getByRole('menuitem').allInnerTexts();
    assert.ok(!titles.includes('Restart') && !titles.includes('Open Shell'), String(titles));
  });
});
