import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import * as vscode from 'vscode';
import type { Finding } from '../../diagnosis/finding.ts';
import { messageOf } from '../../kube/errors.ts';
import { react, type Reaction, shallowReactive, untracked } from '../../model/reactive.ts';
import { redactFinding } from '../../model/redaction/findings.ts';
import type { Ref } from '../../model/resource.ts';
import { notify } from '../notify.ts';
import type { Services } from '../services.ts';
import { type Changes, whatChanged } from '../source/index.ts';
import { explanationMarkdown } from './markdown.ts';
import { Page } from './page.ts';

const MAX_FINDINGS = 10;

export interface Topic {
  ref: Ref;
  findingId?: string;
}

let current: ExplainPanel | undefined;

/** One page serves every explanation, like a preview tab. */
export function showExplanation(services: Services, topic: Topic): void {
  current ??= new ExplainPanel(services, () => (current = undefined));
  current.show(topic);
}

export async function copyAsMarkdown(services: Services, redacted: Finding[]): Promise<void> {
  await vscode.env.clipboard.writeText(redacted.map((finding) => explanationMarkdown(services, finding)).join('\n'));
  vscode.window.setStatusBarMessage('$(check) Copied as Markdown, redacted', 4000);
}

class ExplainPanel {
  private readonly panel: vscode.WebviewPanel;
  private readonly changes = shallowReactive(new Map<string, Changes>());
  private reaction?: Reaction;
  private page?: Page;

  constructor(
    private readonly services: Services,
    onClosed: () => void,
  ) {
    const media = vscode.Uri.joinPath(services.extension.extensionUri, 'media');
    const showOptions = { viewColumn: vscode.ViewColumn.Active, preserveFocus: true };
    const options = { enableScripts: true, enableFindWidget: true, localResourceRoots: [] };
    this.panel = vscode.window.createWebviewPanel('syncsleuth.explain', 'Explain', showOptions, options);
    this.panel.iconPath = vscode.Uri.joinPath(media, 'icon.png');
    this.panel.webview.onDidReceiveMessage((message: { action?: string }) => {
      // A page that was hidden loads anew, and asks for its content.
      if (message.action === undefined) return this.post();
      Promise.resolve(this.page?.run(message.action)).catch((error) => notify('error', messageOf(error)));
    });
    this.panel.onDidDispose(() => {
      this.reaction?.dispose();
      onClosed();
    });
  }

  show(topic: Topic): void {
    const { model, diagnosis } = this.services;
    let last: Finding[] = [];
    let redacted = new Map<Finding, Finding[]>();
    this.reaction?.dispose();
    this.changes.clear();
    this.reaction = react(() => {
      const named = topic.findingId === undefined ? undefined : diagnosis.get(topic.findingId);
      const findings = named ? [named] : diagnosis.concerning(topic.ref);
      // What someone is reading stays on the page when it ends.
      if (findings.length > 0) {
        last = findings.slice(0, MAX_FINDINGS);
        // Redacted now, while the objects that say what to strike are still there.
        const redact = (finding: Finding) =>
          [false, true].map((includeLogs) => redactFinding(model, finding, { includeLogs }));
        redacted = new Map(last.map((finding) => [finding, redacted.get(finding) ?? redact(finding)]));
      }
      const page = new Page(this.services, async (finding, includeLogs) => {
        const copy = redacted.get(finding)?.[Number(includeLogs)];
        if (copy) await copyAsMarkdown(this.services, [copy]);
      });
      page.write(topic.ref, last, findings.length, (finding) => this.changesOf(finding));
      const isChanged = page.html !== this.page?.html;
      this.page = page;
      if (isChanged) this.post();
    });
    this.panel.title = `Explain ${topic.ref.name} (${topic.ref.context})`;
    if (this.panel.webview.html) this.panel.reveal(undefined, true);
    else this.panel.webview.html = this.frame();
  }

  private changesOf(finding: Finding): Changes {
    if (!this.changes.has(finding.id)) {
      untracked(() => {
        this.changes.set(finding.id, { commits: [] });
        whatChanged(this.services, finding).then(
          (changes) => this.changes.set(finding.id, changes),
          (error) => this.services.log.warn(`Can't tell what changed: ${messageOf(error)}`),
        );
      });
    }
    return this.changes.get(finding.id) ?? { commits: [] };
  }

  private post(): void {
    void this.panel.webview.postMessage(this.page?.html);
  }

  /** In one piece, since the page would wait for a linked style sheet to come through the editor's service worker. */
  private frame(): string {
    const nonce = randomUUID();
    const asset = (name: string) => readFileSync(this.services.extension.asAbsolutePath(`media/${name}`), 'utf8');
    return `<!doctype html><html lang="en"><head><meta charset="utf-8">
      <meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'nonce-${nonce}'; script-src 'nonce-${nonce}'">
      <style nonce="${nonce}">${asset('explain.css')}</style></head>
      <body><main>${this.page?.html}</main><script nonce="${nonce}">${asset('explain.js')}</script></body></html>`;
  }
}
