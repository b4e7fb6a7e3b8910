// Reads and drives the workbench as a user does.
import { until } from '../until.js';

const exactly = (text) => new RegExp(`^${text.replace(/[.*+?^${}()|[\]\\]/g, '\\$&')}$`);
const matcher = (text) => (typeof text === 'string' ? exactly(text) : text);

export function workbenchHelpers(page) {
  const pane = (title) => {
    const panes = page.locator('.part.sidebar .pane');
    return title ? panes.filter({ has: page.locator('.pane-header .title', { hasText: matcher(title) }) }) : panes;
  };
  const row = (label, view) =>
    pane(view)
      .locator('.monaco-list-rows > .monaco-list-row')
      .filter({ has: page.locator('.label-name', { hasText: matcher(label) }) })
      .first();
  const quickInput = page.locator('.quick-input-widget');
  const pick = (label) =>
    quickInput
      .locator('.monaco-list-row .label-name', { hasText: matcher(label) })
      .first()
      .click();
  const dialogBox = page.locator('.monaco-dialog-box');
  const menuItems = page.locator('.monaco-menu .action-item:not(.disabled) .action-label:not(.separator)');

  async function openMenu(label, view) {
    await row(label, view).click({ button: 'right' });
    await menuItems.first().waitFor();
  }

  return {
    /** Locator of a tree row, by label (string or RegExp) and optionally by view title. */
    row,

    /** Chooses an item of the open quick pick. */
    pick,

    /** Shows an activity bar container. Does nothing if it is showing, as a second click would hide it. */
    async openView(title) {
      const tab = page.locator('.part.activitybar [role=tab]', { has: page.locator(`a[aria-label^="${title}"]`) });
      if ((await tab.getAttribute('aria-selected')) !== 'true') await tab.click();
    },

    /** The rows on screen, top to bottom. Trees are virtualised: rows scrolled out of sight are absent. */
    rows: (view) =>
      pane(view)
        .locator('.monaco-list-rows > .monaco-list-row')
        .evaluateAll((elements) =>
          elements
            .sort((a, b) => a.offsetTop - b.offsetTop)
            .map((element) => ({
              label: element.querySelector('.label-name')?.textContent ?? '',
              description: element.querySelector('.label-description')?.textContent ?? '',
              level: Number(element.getAttribute('aria-level')),
              siblings: Number(element.getAttribute('aria-setsize')),
              expanded: element.getAttribute('aria-expanded') === 'true',
            })),
        ),

    /** Expands a row by its twistie, which does not run the row's command. */
    async expand(label, view) {
      const target = row(label, view);
      if ((await target.getAttribute('aria-expanded')) !== 'true') await target.locator('.monaco-tl-twistie').click();
    },

    /** The titles in a row's context menu. */
    async menuOf(label, view) {
      await openMenu(label, view);
      const titles = await menuItems.allInnerTexts();
      await page.keyboard.press('Escape');
      return titles;
    },

    /** Chooses from a row's context menu. */
    async chooseFromMenu(label, title, view) {
      await openMenu(label, view);
      // A menu ignores clicks for a moment after it opens, but not keys.
      await menuItems.filter({ hasText: matcher(title) }).hover();
      await page.keyboard.press('Enter');
    },

    /** Waits for a modal dialog, and returns what it says. */
    async dialog() {
      await dialogBox.waitFor();
      // With no detail, the message stands in the detail's place.
      const [message, detail = ''] = await dialogBox
        .locator('.dialog-message-text, .dialog-message-detail')
        .allInnerTexts();
      return { message, detail, buttons: await dialogBox.locator('.dialog-buttons .monaco-button').allInnerTexts() };
    },

    answerDialog: (button) => dialogBox.locator('.dialog-buttons .monaco-button', { hasText: matcher(button) }).click(),

    /** Closes any open menu, quick pick and dialog. */
    async dismiss() {
      const open = dialogBox.or(quickInput).or(page.locator('.monaco-menu')).filter({ visible: true });
      await until('dialogs and menus to close', async () => {
        await page.keyboard.press('Escape');
        return (await open.count()) === 0;
      });
    },

    /** The labels in the open quick pick. */
    picks: () => quickInput.locator('.monaco-list-row .label-name').filter({ visible: true }).allInnerTexts(),

    /** Types into the open input box or quick pick, and accepts. */
    async answerInput(text) {
      await quickInput.locator('.quick-input-box input').fill(text);
      await page.keyboard.press('Enter');
    },

    /** Runs a command by its full title in the command palette. */
    async runCommand(title) {
      await page.locator('.command-center-center').click(); // works even when a webview or terminal has the focus
      await quickInput.locator('.quick-input-box input').fill(`>${title}`);
      await pick(title);
    },

    statusBar: async () =>
      (await page.locator('.part.statusbar .statusbar-item').allInnerTexts())
        .map((text) => text.trim())
        .filter(Boolean),

    notifications: () => page.locator('.notification-list-item-message').allInnerTexts(),

    /** The visible lines of the active terminal. */
    terminalText: async () =>
      (await page.locator('.terminal-wrapper.active .xterm-rows > div').allTextContents())
        .map((line) => line.replaceAll('\u00a0', ' ').trimEnd())
        .join('\n')
        .trimEnd(),

    async typeInTerminal(line) {
      await page.locator('.terminal-wrapper.active .xterm-helper-textarea').focus();
      await page.keyboard.type(`${line}\n`);
    },

    /** The visible lines of the active text editor. */
    editorText: () =>
      page.locator('.editor-group-container.active .view-line').evaluateAll((lines) =>
        lines
          .sort((a, b) => a.offsetTop - b.offsetTop)
          .map((line) => line.textContent.replaceAll('\u00a0', ' '))
          .join('\n'),
      ),

    /** Frame locator of the content of the most recently opened webview. */
    webview: () => page.locator('iframe.webview.ready').last().contentFrame().frameLocator('#active-frame'),

    /** Saves the window, or the part that `selector` names, such as `.part.sidebar`. */
    screenshot: (file, selector) =>
      (selector ? page.locator(selector) : page).screenshot({ path: file, animations: 'disabled' }),
  };
}
