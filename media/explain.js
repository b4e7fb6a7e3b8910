/* global acquireVsCodeApi, document, window */
const editor = acquireVsCodeApi();
const main = document.querySelector('main');

main.addEventListener('click', ({ target }) => {
  const action = target.closest('[data-action]')?.dataset.action;
  if (action) editor.postMessage({ action });
});

// The extension escapes all text. An update keeps what the reader has opened or focused.
let shown;
window.addEventListener('message', ({ data }) => {
  if (typeof data !== 'string' || data === shown) return;
  const opened = [...main.querySelectorAll('details[open]')].map(({ id }) => id);
  const focused = document.hasFocus() && document.activeElement?.dataset.action;
  main.innerHTML = shown = data;
  for (const id of opened) document.getElementById(id)?.setAttribute('open', '');
  [...main.querySelectorAll('[data-action]')].find(({ dataset }) => dataset.action === focused)?.focus();
});
editor.postMessage({});
