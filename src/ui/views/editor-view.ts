import * as vscode from 'vscode';
import { shallowRef } from '../../model/reactive.ts';

/** The editor keeps about 230 bytes for each row that a view has ever drawn, until the view is disposed. */
const MAX_DRAWN_ROWS = 3000;
/** A replaced view still owns the commands of the rows on screen, until its successor has drawn them. */
const HANDOVER_MS = 5000;

type Heading = Pick<vscode.TreeView<unknown>, 'description' | 'message' | 'badge'>;

export interface RowSource<T> extends Required<Pick<vscode.TreeDataProvider<T>, 'getParent' | 'getChildren'>> {
  getTreeItem(row: T): vscode.TreeItem;
  onToggled(row: T, isExpanded: boolean): void;
}

/**
 * One of the editor's tree views, in constant memory: now and then it is registered anew in place of a refresh.
 * The window keeps its tree, and with it the scroll position, the selection and what is open.
 */
export class EditorView<T> implements vscode.Disposable {
  /** Reactive. */
  readonly isVisible = shallowRef(false);
  private heading: Heading = {};
  private drawnRows = 0;
  private current: { view: vscode.TreeView<T>; changes: vscode.EventEmitter<T[] | undefined> };

  constructor(
    private readonly id: string,
    private readonly source: RowSource<T>,
  ) {
    this.current = this.register();
  }

  /** Whether the next refresh will be of the whole view, whatever it names. */
  get isWorn(): boolean {
    return this.drawnRows > MAX_DRAWN_ROWS;
  }

  /** Without rows, of the whole view. */
  refresh(rows?: T[]): void {
    const { view, changes } = this.current;
    if (!this.isWorn) return changes.fire(rows);
    this.current = this.register();
    this.applyHeading();
    setTimeout(() => void view.dispose(), HANDOVER_MS).unref();
  }

  async reveal(row: T): Promise<void> {
    await this.current.view.reveal(row, { focus: true, expand: true });
  }

  show(heading: Heading): void {
    this.heading = { ...this.heading, ...heading };
    this.applyHeading();
  }

  dispose(): void {
    this.current.view.dispose();
  }

  private applyHeading(): void {
    const { view } = this.current;
    const { description, message, badge } = this.heading;
    if (view.description !== description) view.description = description;
    // Setting it counts as a refresh, which would hold up the next real one.
    if ((view.message || undefined) !== message) view.message = message;
    view.badge = badge;
  }

  private register() {
    const { id, source } = this;
    const changes = new vscode.EventEmitter<T[] | undefined>();
    const view = vscode.window.createTreeView(id, {
      showCollapseAll: id === 'syncsleuth.gitops',
      treeDataProvider: {
        onDidChangeTreeData: changes.event,
        getParent: source.getParent,
        getChildren: source.getChildren,
        getTreeItem: (row) => {
          this.drawnRows++;
          return source.getTreeItem(row);
        },
      },
    });
    this.drawnRows = 0;
    view.onDidChangeVisibility(({ visible }) => (this.isVisible.value = visible));
    view.onDidExpandElement(({ element }) => source.onToggled(element, true));
    view.onDidCollapseElement(({ element }) => source.onToggled(element, false));
    return { view, changes };
  }
}
