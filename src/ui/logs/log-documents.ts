import * as vscode from 'vscode';
import type { Services } from '../services.ts';
import { SCHEME, targetIn } from './address.ts';
import { LogFile } from './log-file.ts';
import { Painter } from './painter.ts';
import { Scroll } from './scroll.ts';

/** A log that was read but got no tab within this time is closed. */
const UNSHOWN_MS = 30_000;

const isLog = ({ document }: vscode.TextEditor): boolean => document.uri.scheme === SCHEME;

const editorsOf = (uri: vscode.Uri): vscode.TextEditor[] =>
  vscode.window.visibleTextEditors.filter(({ document }) => document.uri.toString() === uri.toString());

const urisOf = (tabs: readonly vscode.Tab[]): string[] =>
  tabs.flatMap(({ input }) => (input instanceof vscode.TabInputText ? input.uri.toString() : []));

/** Keeps logs streaming for as long as they have a tab, and their editors coloured and at the end. */
export class LogDocuments {
  private readonly files = new Map<string, LogFile>();
  private readonly scrolls = new WeakMap<LogFile, Scroll>();
  private readonly painter = new Painter();

  constructor(
    private readonly services: Services,
    private readonly changes: vscode.EventEmitter<vscode.FileChangeEvent[]>,
  ) {
    const { window, workspace, languages } = vscode;
    services.keep(
      this.painter,
      { dispose: () => this.files.forEach((file) => file.dispose()) },
      window.tabGroups.onDidChangeTabs(({ closed }) => urisOf(closed).forEach((key) => this.closeUnlessShown(key))),
      window.onDidChangeVisibleTextEditors((editors) => editors.filter(isLog).forEach((one) => void this.onShown(one))),
      window.onDidChangeTextEditorVisibleRanges(({ textEditor }) => isLog(textEditor) && this.onScrolled(textEditor)),
      workspace.onDidChangeTextDocument(({ document: { uri }, contentChanges }) => {
        const isRewritten = contentChanges.some(({ range }) => range.end.line - range.start.line > 1);
        if (uri.scheme === SCHEME) editorsOf(uri).forEach((editor) => this.refresh(editor, isRewritten));
      }),
      languages.registerDocumentLinkProvider(
        { scheme: SCHEME },
        { provideDocumentLinks: ({ uri }) => this.files.get(uri.toString())?.heading.links },
      ),
    );
  }

  async fileAt(uri: vscode.Uri): Promise<LogFile> {
    if (!uri.query || !uri.path.endsWith('.log')) throw vscode.FileSystemError.FileNotFound(uri);
    const file = this.files.get(uri.toString()) ?? this.open(uri);
    await file.loaded;
    return file;
  }

  private open(uri: vscode.Uri): LogFile {
    const file: LogFile = new LogFile(this.services, targetIn(uri), {
      onChange: () => this.announce(uri),
      isVisible: () => editorsOf(uri).length > 0,
      isBeingRead: () => this.scrolls.get(file)?.isFollowing === false,
    });
    this.files.set(uri.toString(), file);
    setTimeout(() => this.closeUnlessShown(uri.toString()), UNSHOWN_MS).unref();
    return file;
  }

  private announce(uri: vscode.Uri): void {
    this.changes.fire([{ type: vscode.FileChangeType.Changed, uri }]);
  }

  // The editor keeps a document for minutes after its last tab has closed.
  private closeUnlessShown(key: string): void {
    if (urisOf(vscode.window.tabGroups.all.flatMap(({ tabs }) => tabs)).includes(key)) return;
    this.files.get(key)?.dispose();
    this.files.delete(key);
  }

  private async onShown(editor: vscode.TextEditor): Promise<void> {
    const file = await this.fileAt(editor.document.uri);
    if (!this.scrolls.has(file)) this.scrolls.set(file, new Scroll(editor, file.crashLine()));
    file.catchUp();
    // The editor misses a change that comes while it is opening the file.
    this.announce(editor.document.uri);
    this.refresh(editor);
  }

  private onScrolled(editor: vscode.TextEditor): void {
    const file = this.files.get(editor.document.uri.toString());
    const scroll = file && this.scrolls.get(file);
    if (!scroll) return;
    const wasFollowing = scroll.isFollowing;
    scroll.onScrolled(editor);
    if (scroll.isFollowing && !wasFollowing) file.catchUp();
    this.painter.paint(editor, file);
  }

  private refresh(editor: vscode.TextEditor, isRewritten = false): void {
    const file = this.files.get(editor.document.uri.toString());
    if (!file) return;
    this.scrolls.get(file)?.onChanged(editor, isRewritten);
    this.painter.paint(editor, file);
  }
}
