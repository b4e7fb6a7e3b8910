// When things appear in the editor's window. The page, the extension host and the benchmark share the machine's clock.

const PATIENCE_MS = 120_000;

export const rowIn = (view, pattern) => ({ view, selector: '.monaco-list-row', pattern });
export const statusBar = (pattern) => ({ selector: '.statusbar-item[id$="syncsleuth.status"]', pattern });
export const failureCount = (count) => statusBar(`: ${count} failures?$`);
export const pickerItem = (pattern) => ({ selector: '.quick-input-list .monaco-list-row', pattern });
export const editorLine = (pattern) => ({ selector: '.editor-instance .view-line', pattern });

function observe({ sights, patienceMs }) {
  const { document, MutationObserver } = globalThis;
  const paneOf = (view) =>
    [...document.querySelectorAll('.pane')].find((pane) => pane.querySelector('.title')?.textContent === view);
  const textsOf = ({ view, selector }) =>
    Array.from((view ? paneOf(view) : document)?.querySelectorAll(selector) ?? [], (it) => it.textContent.trim());
  const timeOf = (sight) =>
    new Promise((resolve, reject) => {
      const pattern = new RegExp(sight.pattern);
      const observer = new MutationObserver(() => {
        if (textsOf(sight).some((text) => pattern.test(text))) end(resolve, Date.now());
      });
      const giveUp = () => end(reject, new Error(`Never saw ${pattern} among: ${textsOf(sight).join(' | ')}`));
      const timer = setTimeout(giveUp, patienceMs);
      function end(settle, result) {
        observer.disconnect();
        clearTimeout(timer);
        settle(result);
      }
      observer.observe(document.body, { childList: true, subtree: true, characterData: true });
    });
  const watch = { times: Object.fromEntries(Object.entries(sights).map(([name, sight]) => [name, timeOf(sight)])) };
  document.addEventListener('mousedown', () => (watch.clickedAt ??= Date.now()), { capture: true, once: true });
  return watch;
}

/** Starts to look for `{ name: sight }`. `seenAt(name)` waits for the first change of the page after which it shows. */
export async function lookFor(page, sights) {
  const watch = await page.evaluateHandle(observe, { sights, patienceMs: PATIENCE_MS });
  return {
    seenAt: (name) => watch.evaluate(({ times }, key) => times[key], name),
    clickedAt: () => watch.evaluate(({ clickedAt }) => clickedAt),
  };
}

/** For each sight, the milliseconds from the time that `act` returns, or else from its click. */
export async function timeUntil(page, sights, act) {
  const watch = await lookFor(page, sights);
  const startedAt = (await act()) ?? (await watch.clickedAt());
  const times = {};
  for (const name of Object.keys(sights)) times[name] = (await watch.seenAt(name)) - startedAt;
  return times;
}
