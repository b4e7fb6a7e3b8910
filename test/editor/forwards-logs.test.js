import assert from 'node:assert/strict';
import { deployment, IMAGE, pod, service, targetOf } from '../rig/fixtures/index.js';
import { needsNodes, sharedCluster, sharedEditor, until } from '../rig/index.js';

const COLOURED = String.raw`trap exit TERM; printf '\033[32mgreen\033[0m \033]0;title\007\033[2Jplain\n'
  i=0; while :; do for n in 1 2 3 4 5; do echo "tick $((i+=1))"; done; sleep 0.3; done`;
const FLOOD = 'trap exit TERM; until [ -e /tmp/go ]; do sleep 0.3; done; seq 60000; echo last; sleep 9999 & wait';
const TORRENT = FLOOD.replace('60000', '999999999');

describe('forwards and logs in the editor', () => {
  let cluster, editor, namespace, web, front, ticker, crasher, flood;
  const target = (object) => ({ ...targetOf(object), context: 'test' });
  const text = () => editor.evaluate(({ window }) => window.activeTextEditor.document.getText());
  const forwardRow = async (port) =>
    (await editor.rows('Port Forwards')).find(({ label }) => label === `localhost:${port}`);

  before(async function () {
    needsNodes(this);
    cluster = await sharedCluster();
    namespace = await cluster.newNamespace('reach');
    const initContainers = [{ name: 'migrate', image: IMAGE, command: ['sh', '-c', 'echo no database; exit 3'] }];
    [web, front, ticker, crasher, flood] = await cluster.apply(
      deployment({ name: 'web', namespace, replicas: 2 }),
      service({ name: 'web', namespace }),
      pod({ name: 'ticker', namespace, script: COLOURED }),
      pod({ name: 'crasher', namespace, podSpec: { initContainers, restartPolicy: 'Never' } }),
      pod({ name: 'flood', namespace, script: FLOOD }),
    );
    editor = await sharedEditor();
    await editor.execute('syncsleuth.connect', { context: 'test' });
    await until('ready pods', async () => (await cluster.get(web)).status.readyReplicas === 2);
    await editor.openView('SyncSleuth');
  });

  afterEach(() => editor?.reset());

  after(() => namespace && cluster.delete({ kind: 'Namespace', name: namespace }));

  it('forwards a Service, shows its pod, and lists it as stopped after a reload', async () => {
    const { localPort } = await editor.execute('syncsleuth.forwardPort', { ...target(front), port: 'http' });
    const get = async () => (await (await fetch(`http://localhost:${localPort}`)).text()).trim();
    const name = await get();
    await until('the pod', async () => (await forwardRow(localPort)).description === `web:http · ${name} · test`);
    await until('the notice', async () => /local port 80 is privileged/.test(await editor.notifications()));
    const address = await editor.execute('syncsleuth.copyForwardAddress', { localPort });
    assert.ok(address.includes(localPort), address);

    await editor.reload();
    await editor.openView('SyncSleuth');
    await until('a stopped row', async () => (await forwardRow(localPort)).description.includes('stopped'));
    await editor.chooseFromMenu(`localhost:${localPort}`, 'Start Forward', 'Port Forwards');
    assert.match(await until('a reply', get), /^web-/);
    await editor.execute('syncsleuth.stopForward', { localPort });
    await assert.rejects(get());
    await editor.execute('syncsleuth.removeForward', { localPort });
    await until('no row', async () => !(await forwardRow(localPort)));
  });

  it('offers ports by name from the palette', async () => {
    await editor.runCommand('SyncSleuth: Forward Port…');
    await editor.page.getByPlaceholder('Forward a port of…').fill(`web service ${namespace}`);
    await until('one match', async () => (await editor.picks()).length === 1);
    await editor.pick('web');
    await editor.pick('http');
    await until('the notice', async () => /Forwarding port http of Service/.test(await editor.notifications()));
    await editor.execute('syncsleuth.removeForward', target(front));
  });

  it("opens a failing pod at its init container's crash, and names the context", async () => {
    await until('the crash', async () => (await cluster.get(crasher)).status.phase === 'Failed');
    await editor.execute('syncsleuth.openLogs', target(crasher));
    await until('the log', async () => /no database\n# Run 1 ended with exit code 3/.test(await text()));
    assert.match(await text(), /^# Logs of container migrate of Pod .*crasher in context test\n/);
  });

  it('follows to the end, keeps the selection, and obeys only colour', async () => {
    await editor.execute('syncsleuth.openLogs', target(ticker));
    await until('the first line', async () => / green plain\n/.test(await text()));
    const last = Number(
      /tick (\d+)\n$/.exec(await until('a tick', async () => /.*tick \d+\n$/.exec(await text())?.[0]))[1],
    );
    await editor.evaluate(
      ({ window, Selection }) => void (window.activeTextEditor.selection = new Selection(0, 2, 0, 6)),
    );
    await until('new lines on screen', async () => {
      const shown = [...(await editor.editorText()).matchAll(/tick\s(\d+)/g)].map(([, number]) => Number(number));
      return Math.max(...shown) > last + 60;
    });
    const selected = ({ window: { activeTextEditor: active } }) => active.document.getText(active.selection);
    assert.equal(await editor.evaluate(selected), 'Logs');
  });

  it('keeps the newest lines of a flood, and says what was left out', async () => {
    await editor.execute('syncsleuth.openLogs', target(flood));
    await until('the run', async () => (await text()).includes('# Run 1'));
    await cluster.kubectl('exec', '-n', namespace, 'flood', '--', 'touch', '/tmp/go');
    await until('the last line, and those kept', async () => /earlier lines left out[^]* last\n$/.test(await text()));
    await until('the end on screen', async () => / 59995\n[^]* last/.test(await editor.editorText()));
    const lines = (await text()).trimEnd().split('\n');
    const leftOut = Number(/^# (\d+) earlier lines left out/.exec(lines[1])[1]);
    assert.ok(lines.length <= 20_002);
    assert.ok(leftOut + lines.length > 60_000);
  });

  it('skims a flood that goes on, and on scrolling up shows the earlier lines without losing the place', async () => {
    const [torrent] = await cluster.apply(pod({ name: 'torrent', namespace, script: TORRENT }));
    await editor.execute('syncsleuth.openLogs', target(torrent));
    await until('the run', async () => (await text()).includes('# Run 1'));
    await editor.evaluate(({ workspace }) => {
      globalThis.keepSkimmed = workspace.onDidChangeTextDocument(({ document }) => {
        const isSkimmed = document.lineCount < 1000;
        if (isSkimmed) globalThis.skimmed = document.getText();
        globalThis.skims = isSkimmed ? (globalThis.skims ?? 0) + 1 : 0;
      });
    });
    await cluster.kubectl('exec', '-n', namespace, 'torrent', '--', 'touch', '/tmp/go');
    await until('skimming', async () => /# Lines are coming too fast[^]*\d{5}\n$/.test(await text()));
    const screen = ({ window: { activeTextEditor: active } }) => ({
      lineCount: active.document.lineCount,
      shown: active.document.getText(active.visibleRanges[0]),
      isHeld: active.document.getText().endsWith('to go on.\n'),
    });
    await until('a steady skim', () => editor.evaluate(() => globalThis.skims > 2));
    await editor.execute('editorScroll', { to: 'up', by: 'page' });
    await until('the log to be held', async () => (await editor.evaluate(screen)).isHeld);
    const skimmed = await editor.evaluate(() => (globalThis.keepSkimmed.dispose(), globalThis.skimmed));
    await cluster.delete(torrent, { gracePeriodSeconds: 0 });
    const numberIn = (lines) => Number(/\.\d{3} (\d+)$/m.exec(lines)[1]);
    // The editor takes the text first, and scrolls a moment later.
    await until('the skimmed lines to be on screen again', async () => {
      const { lineCount, shown } = await editor.evaluate(screen);
      assert.ok(numberIn(shown) > numberIn(skimmed) - 500, `${numberIn(shown)} is far above ${numberIn(skimmed)}`);
      return lineCount > 2000;
    });
  });
});
