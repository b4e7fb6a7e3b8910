import * as vscode from 'vscode';
import { shallowRef } from '../../model/reactive.ts';

/** The editor keeps about 230 bytes for each row that a view has ever drawn, until the view is disposed. */
const MAX_DRAWN_ROWS = 2000;
/** A view with thousands of open rows is allowed this many times its own size on top. */
const MAX_REDRAWS = 4;
/** The editor passes a message on late, and that of a replaced view would overwrite its successor's. */
const MESSAGE_DELAY_MS = 1000;
/** A replaced view still owns the commands of the rows on screen, until its successor has drawn them. */
const HANDOVER_MS = 5000;

type Heading = Pick<vscode.TreeView<unknown>, 'description' | 'message' | 'badge'>;

export interface RowSource<T> {
  getParent(row: T): T | undefined;
  getChildren(row?: T): Promise<T[]>;
  getTreeItem(row: T): vscode.TreeItem;
  onToggled(row: T, isExpanded: boolean): void;
}

interface Registration<T> {
  view: vscode.TreeView<T>;
  changes: vscode.EventEmitter<T[] | undefined>;
  firstAnswer: Promise<unknown>;
  drawnRows: number;
  /** How many rows it drew before its first refresh. */
  size?: number;
}

/**
 * One of the editor's tree views, in constant memory: now and then it is registered anew in place of a refresh.
 * The window keeps its tree, and with it the scroll position, the selection and what is open.
 */
export class EditorView<T> implements vscode.Disposable {
  /** Reactive. */
  readonly isVisible = shallowRef(false);
  private readonly openQuestions = shallowRef(0);
  private heading: Heading = {};
  private messageSetAtMs = -Infinity;
  private current: Registration<T>;

  constructor(
    private readonly id: string,
    private readonly source: RowSource<T>,
  ) {
    this.current = this.register();
  }

  /** Reactive. A refresh now would have the editor drop the answer, and draw an empty list. */
  get isAnswering(): boolean {
    return this.openQuestions.value > 0;
  }

  /** Whether the next refresh will be of the whole view, whatever it names. */
  get isWorn(): boolean {
    const { drawnRows, size = Infinity } = this.current;
    const isQuiet = performance.now() - this.messageSetAtMs > MESSAGE_DELAY_MS;
    return drawnRows > MAX_DRAWN_ROWS + MAX_REDRAWS * size && isQuiet && this.isVisible.value;
  }

  /** Without rows, of the whole view. */
  refresh(rows?: T[]): void {
    const { view, changes, drawnRows } = this.current;
    this.current.size ??= drawnRows;
    if (!this.isWorn) return changes.fire(rows);
    this.current = this.register();
    this.applyHeading();
    setTimeout(() => void view.dispose(), HANDOVER_MS).unref();
  }

  async reveal(row: T): Promise<void> {
    // It would fetch the top rows itself, and of two such fetches the editor drops one.
    if (this.isVisible.value) await this.current.firstAnswer;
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
    view.badge = badge;
    // Setting it counts as a refresh, which would hold up the next real one.
    if ((view.message || undefined) === message) return;
    view.message = message;
    this.messageSetAtMs = performance.now();
  }

  private register(): Registration<T> {
    const { id, source } = this;
    const changes = new vscode.EventEmitter<T[] | undefined>();
    const answered = Promise.withResolvers<void>();
    const view = vscode.window.createTreeView(id, {
      showCollapseAll: id === 'syncsleuth.gitops',
      treeDataProvider: {
        onDidChangeTreeData: changes.event,
        getParent: (row) => source.getParent(row),
        getChildren: (row) => {
          this.openQuestions.value++;
          return source.getChildren(row).finally(() => {
            this.openQuestions.value--;
            setImmediate(answered.resolve);
          });
        },
        getTreeItem: (row) => {
          registration.drawnRows++;
          return source.getTreeItem(row);
        },
      },
    });
    const registration: Registration<T> = { view, changes, firstAnswer: answered.promise, drawnRows: 0 };
    view.onDidChangeVisibility(({ visible }) => (this.isVisible.value = visible));
    view.onDidExpandElement(({ element }) => source.onToggled(element, true));
    view.onDidCollapseElement(({ element }) => source.onToggled(element, false));
    return registration;
  }
}
