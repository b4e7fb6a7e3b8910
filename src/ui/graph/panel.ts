import { randomBytes } from 'node:crypto';
import fs from 'node:fs/promises';
import * as vscode from 'vscode';
import type { GraphSubject } from '../../fleet/graph.ts';
import { FactStore } from '../../fleet/graph-facts.ts';
import { Reaction } from '../../model/reactive.ts';
import { type Ref, refOf } from '../../model/resource.ts';
import { runCommand } from '../commands/subject.ts';
import type { Services } from '../services.ts';
import { menuOf } from '../views/menu.ts';
import type { FromPage, ToPage } from './messages.ts';
import { type Manifest, rowCommands } from './row-commands.ts';
import { viewOf } from './view.ts';

const MIN_REDRAW_INTERVAL_MS = 100;

/** All graphs share one tab: starting a page takes far longer than drawing on it. */
let current: GraphPanel | undefined;

export async function showInPanel(services: Services, subject: GraphSubject): Promise<void> {
  const html = current ? '' : await pageHtml(services.extension);
  current ??= new GraphPanel(services, html, subject);
  current.show(subject);
}

/** Script and style are inline: that saves two round trips, and the page may then load nothing at all. */
async function pageHtml(extension: vscode.ExtensionContext): Promise<string> {
  const read = (file: string) => fs.readFile(extension.asAbsolutePath(`dist/${file}`), 'utf8');
  const [script, style] = await Promise.all([read('graph.js'), read('graph.css')]);
  const nonce = randomBytes(16).toString('hex');
  const policy = `default-src 'none'; base-uri 'none'; form-action 'none'; style-src 'nonce-${nonce}'; script-src 'nonce-${nonce}'`;
  return `<!doctype html><html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}"><title>Graph</title>
<style nonce="${nonce}">${style}</style></head><body><script nonce="${nonce}">${script}</script></body></html>`;
}

class GraphPanel {
  private readonly panel: vscode.WebviewPanel;
  private readonly toggled = new Map<string, boolean>();
  private refs: ReadonlyMap<string, Ref> = new Map();
  private drawing?: { facts: FactStore; reaction: Reaction };
  private timer?: NodeJS.Timeout;
  private restsUntil = 0;
  private sent = '';

  constructor(
    private readonly services: Services,
    html: string,
    private subject: GraphSubject,
  ) {
    this.panel = vscode.window.createWebviewPanel('syncsleuth.graph', titleOf(subject), vscode.ViewColumn.Active, {
      enableScripts: true,
      enableForms: false,
      enableFindWidget: true,
      localResourceRoots: [],
      // Opening a node's YAML covers the graph, and the user comes straight back.
      retainContextWhenHidden: true,
    });
    this.panel.iconPath = new vscode.ThemeIcon('type-hierarchy');
    this.panel.webview.html = html;
    this.panel.webview.onDidReceiveMessage((message: FromPage) => this.receive(message));
    this.panel.onDidChangeViewState(() => (this.panel.visible ? this.draw() : this.pause()));
    this.panel.onDidDispose(() => {
      this.pause();
      current = undefined;
    });
  }

  show(subject: GraphSubject): void {
    if (JSON.stringify(subject) !== JSON.stringify(this.subject)) this.toggled.clear();
    this.subject = subject;
    this.panel.title = titleOf(subject);
    this.draw();
    this.panel.reveal();
  }

  /** At once, and again after each change. */
  private draw(): void {
    this.drawing ??= { facts: new FactStore(this.services), reaction: new Reaction(() => this.redraw(), 'paint') };
    this.restsUntil = 0;
    this.drawing.reaction.runSoon();
  }

  private pause(): void {
    clearTimeout(this.timer);
    this.drawing?.reaction.dispose();
    this.drawing?.facts.dispose();
    this.drawing = undefined;
  }

  private redraw(): void {
    clearTimeout(this.timer);
    const waitMs = this.restsUntil - performance.now();
    if (waitMs > 0) this.timer = setTimeout(() => this.draw(), waitMs);
    const drawn = waitMs <= 0 && this.drawing && viewOf(this.drawing.facts, this.subject, this.toggled);
    if (!drawn) return;
    this.refs = drawn.refs;
    this.restsUntil = performance.now() + MIN_REDRAW_INTERVAL_MS;
    const text = JSON.stringify(drawn.view);
    if (text !== this.sent) this.post({ type: 'view', view: drawn.view });
    this.sent = text;
  }

  private receive(message: FromPage): void {
    if (message.type === 'ready') {
      // Moving the tab to another window starts the page anew.
      this.sent = '';
      return this.draw();
    }
    if (message.type === 'toggle') {
      this.toggled.set(message.id, message.isOpen);
      return this.draw();
    }
    const ref = this.refs.get(message.id);
    if (!ref) return;
    const items = rowCommands(this.services.extension.extension.packageJSON as Manifest, menuOf(this.services, ref));
    if (message.type === 'menu') this.post({ type: 'menu', id: message.id, items });
    else if (items.some(({ command }) => command === message.command))
      void runCommand(message.command, { ref: refOf(ref), findingId: message.findingId });
  }

  private post(message: ToPage): void {
    void this.panel.webview.postMessage(message);
  }
}

const titleOf = ({ context, ref }: GraphSubject): string => `Graph: ${ref ? `${ref.name} · ` : ''}${context}`;
