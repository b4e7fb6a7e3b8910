// Text from a cluster stays text, whatever the place that shows it would otherwise make of it.

/** Notifications and progress turn `[label](target)` into a link, which can run a command. */
export const withoutLinks = (text: string): string => text.replaceAll('](', '] (');

/** The status bar and quick picks turn `$(name)` into an icon. */
export const withoutIcons = (text: string): string => text.replaceAll('$(', '\\$(');

export const oneLine = (text: string): string => text.replace(/[\s\p{Cc}]+/gu, ' ').trim();

export const escapeHtml = (text: string): string =>
  text.replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
