// What a user asks for once the cluster has loaded, each time about another object.
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { until } from '../../rig/index.js';
import { medians, repeat } from '../tools/figures.js';
import { startCommand } from '../tools/host.js';
import { editorLine, pickerItem, rowIn, timeUntil } from '../tools/screen.js';

const MAX_MS = 100;
const PAUSE_MS = 400;
const FILE_LINES = 200;

/** The page comes with its text, so its first paint shows that. */
async function timeNewPage(editor, open) {
  const startedAt = await open();
  const paintedAt = () => performance.timeOrigin + performance.getEntriesByName('first-contentful-paint')[0].startTime;
  return (await until('the page', () => editor.webview().locator('body').evaluate(paintedAt))) - startedAt;
}

async function timeOpenPage(editor, target) {
  const frame = await (await editor.webview().locator('body').elementHandle()).ownerFrame();
  const sight = { selector: 'main', pattern: target.name };
  return (await timeUntil(frame, { sight }, () => startCommand(editor, 'explain', target))).sight;
}

/** What the editor takes to show any page. */
const openBarePage = (editor) =>
  editor.evaluate(({ window }) => {
    const now = Date.now();
    window.createWebviewPanel('bare', 'Bare', { viewColumn: -1, preserveFocus: true }).webview.html = 'A word';
    return now;
  });

/** What the editor takes to show any text. */
function openFile(editor, name) {
  const file = path.join(editor.home, `${name}.yaml`);
  fs.writeFileSync(file, `name: ${name}\n`.repeat(FILE_LINES));
  return editor.evaluate(({ Uri, window }, where) => {
    const now = Date.now();
    void window.showTextDocument(Uri.file(where));
    return now;
  }, file);
}

export async function measure({ editor, plan, runs, roundTripMs }) {
  const { page } = editor;
  const time = async (sight, act) => {
    await sleep(PAUSE_MS);
    return (await timeUntil(page, { sight }, act)).sight;
  };
  const command = (id, args, sight) => time(sight, () => startCommand(editor, id, ...args));
  const targetOf = ({ namespace }, kind, name) => ({ context: 'test', kind, namespace, name });

  const healthy = plan.applications.filter(({ fault }) => !fault);
  const runOnce = async (run) => {
    const { name, pods } = healthy.at(-1 - run);
    const [failing, other] = [run, run + 1].map((index) => plan.failing[index % plan.failing.length]);
    const failingPod = failing.pods[run % failing.pods.length];
    const times = {};
    times.filter = await command('filter', [{ text: name }], rowIn('GitOps', `^${name}Kustomization`));
    times.expand = await time(rowIn('GitOps', `^${name}Deployment`), () => editor.expand(name, 'GitOps'));
    await editor.execute('syncsleuth.clearFilter');
    times.picker = await command('openYaml', [], pickerItem(' · '));
    times.typing = await time(pickerItem(`^${pods[0].name}`), async () => {
      const typedAt = Date.now();
      await page.keyboard.insertText(pods[0].name);
      return typedAt;
    });
    await page.keyboard.press('Escape');
    times.file = await time(editorLine(`file-${run}`), () => openFile(editor, `file-${run}`));
    await editor.reset();
    times.yaml = await command(
      'openYaml',
      [targetOf(pods[0].application, 'Pod', pods[0].name)],
      editorLine(pods[0].name),
    );
    times.events = await command('openEvents', [targetOf(failing, 'Pod', failingPod.name)], editorLine('Warning'));
    await sleep(PAUSE_MS);
    times.explain = await timeNewPage(editor, () =>
      startCommand(editor, 'explain', targetOf(failing, 'Deployment', failing.name)),
    );
    await sleep(PAUSE_MS);
    times.explainAgain = await timeOpenPage(editor, targetOf(other, 'Deployment', other.name));
    await editor.reset();
    await sleep(PAUSE_MS);
    times.barePage = await timeNewPage(editor, () => openBarePage(editor));
    await editor.reset();
    return times;
  };
  const times = medians(await repeat(runs, runOnce));

  const row = (name, key, requests = 0) => ({
    name,
    unit: 'ms',
    ours: times[key],
    max: MAX_MS + requests * roundTripMs,
  });
  return [
    row('Expand a Kustomization', 'expand'),
    row('Filter the GitOps view', 'filter'),
    row("Open the palette's picker", 'picker'),
    row('Find a pod in it', 'typing'),
    { ...row('Open YAML', 'yaml', 1), peer: times.file, peerName: 'opening a file' },
    row('Open Events', 'events', 1),
    { ...row('Explain, in a new tab', 'explain'), peer: times.barePage, peerName: 'a webview with one word' },
    row('Explain, in the open tab', 'explainAgain'),
  ];
}
