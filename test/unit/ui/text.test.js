import assert from 'node:assert/strict';
import { html } from '../../../src/ui/explain/html.ts';
import { explanationMarkdown } from '../../../src/ui/explain/markdown.ts';
import { withoutIcons, withoutLinks } from '../../../src/ui/text.ts';

describe('text from a cluster', () => {
  it('makes no link in a notification and no icon in the status bar', () => {
    assert.equal(withoutLinks('[fix](command:quit)'), '[fix] (command:quit)');
    assert.equal(withoutIcons('$(check) fine'), '\\$(check) fine');
  });

  it('makes no markup in a page', () => {
    const inner = html`<b>${'<img src="x">'}</b>`;
    assert.equal(html`<p>${[inner, false, 0]}</p>`.text, '<p><b>&#60;img src=&#34;x&#34;&#62;</b>0</p>');
  });

  it('makes no markup in Markdown, and cannot end its code block', () => {
    const cause = { context: 'test', group: '', kind: 'Pod', name: 'web' };
    const finding = {
      title: '![x](https://example.com) @all',
      severity: 'error',
      cause,
      chain: [],
      affects: [],
      nextSteps: [],
      evidence: [{ from: cause, text: '```\n# out' }],
    };
    const markdown = explanationMarkdown({ fleet: { find() {} }, model: { now: () => 0 } }, finding);
    assert.equal(markdown.split('\n')[0], String.raw`## \!\[x\](https\://example.com) \@all`);
    assert.ok(markdown.includes('````text\n```\n# out\n````'));
  });
});
