import * as vscode from 'vscode';
import { caughtUp, schedule, until } from '../../model/reactive.ts';
import type { Row } from './row.ts';
import { TreeNode } from './tree-node.ts';

/** The editor debounces refreshes by 200 ms with no maximum wait, so closer ones would freeze the view. */
const REFRESH_INTERVAL_MS = 220;
/** Past this, one refresh of the whole view is cheaper than one for each row. */
const MAX_DIRTY_ROWS = 100;
/** The editor loses a refresh that reaches it together with our answer about the same row. Then it is sent again. */
const RESEND_AFTER_MS = 1000;
/** A refresh that crosses a reveal replaces the rows under it. */
const REVEAL_ATTEMPTS = 4;

/** A view whose rows follow the model. */
export class Tree implements vscode.Disposable {
  readonly view: vscode.TreeView<TreeNode>;
  private readonly root: TreeNode;
  private readonly refreshes = new vscode.EventEmitter<TreeNode[] | undefined>();
  private readonly dirty = new Set<TreeNode>();
  /** Open rows that were refreshed, and whose children the editor has yet to ask for. */
  private readonly unasked = new Set<TreeNode>();
  private readonly resent = new WeakSet<TreeNode>();
  private pause?: NodeJS.Timeout;

  /** Until `isReady`, the editor shows its own progress bar; rows that come then needn't wait for a refresh. */
  constructor(id: string, rows: () => Row[], isReady: () => boolean = () => true) {
    this.root = new TreeNode({ id, look: () => ({ label: id }), children: rows }, undefined, (node) => {
      this.resent.delete(node);
      this.markDirty(node);
    });
    let ready: Promise<unknown> | undefined;
    this.view = vscode.window.createTreeView<TreeNode>(id, {
      showCollapseAll: id === 'syncsleuth.gitops',
      treeDataProvider: {
        onDidChangeTreeData: this.refreshes.event,
        getTreeItem: (node) => node.item(),
        getParent: (node) => (node.parent === this.root ? undefined : node.parent),
        getChildren: async (node = this.root) => {
          await (ready ??= until(isReady));
          this.unasked.delete(node);
          return node.children();
        },
      },
    });
    this.view.onDidExpandElement(({ element }) => element.onToggled(true));
    this.view.onDidCollapseElement(({ element }) => element.onToggled(false));
  }

  /** Selects the row at the end of a path of row ids, or the deepest that exists. */
  async reveal(path: string[], attemptsLeft = REVEAL_ATTEMPTS): Promise<void> {
    await caughtUp();
    let node = this.root;
    for (const id of path) node = findChild(node, id) ?? node;
    // The editor can only reveal rows that it has been told of.
    this.endPause();
    try {
      if (node !== this.root) await this.view.reveal(node, { focus: true, expand: true });
    } catch (error) {
      if (attemptsLeft <= 1) throw error;
      await this.reveal(path, attemptsLeft - 1);
    }
  }

  /** Setting it counts as a refresh, which would hold up the next real one. */
  showMessage(message: string | undefined): void {
    if ((this.view.message || undefined) !== message) this.view.message = message;
  }

  dispose(): void {
    clearTimeout(this.pause);
    this.root.dispose();
    this.view.dispose();
  }

  private endPause(): void {
    clearTimeout(this.pause);
    this.pause = undefined;
    this.refresh();
  }

  private markDirty(node: TreeNode): void {
    this.dirty.add(node);
    schedule(this.refresh, 'paint');
  }

  private expectQuestions(nodes: TreeNode[]): void {
    const expected = nodes.filter((node) => this.view.visible && !this.resent.has(node));
    if (expected.length === 0) return;
    for (const node of expected) this.unasked.add(node);
    setTimeout(() => {
      for (const node of expected.filter((one) => this.unasked.delete(one))) {
        this.resent.add(node);
        this.markDirty(node);
      }
    }, RESEND_AFTER_MS).unref();
  }

  private readonly refresh = (): void => {
    if (this.pause || this.dirty.size === 0) return;
    const isCovered = ({ parent }: TreeNode): boolean => !!parent && (this.dirty.has(parent) || isCovered(parent));
    const topmost = [...this.dirty].filter((node) => !isCovered(node));
    const isWhole = this.dirty.has(this.root) || topmost.length > MAX_DIRTY_ROWS;
    this.expectQuestions(isWhole ? [this.root] : topmost.filter((node) => node.isOpen));
    this.refreshes.fire(isWhole ? undefined : topmost);
    this.dirty.clear();
    this.pause = setTimeout(() => this.endPause(), REFRESH_INTERVAL_MS);
  };
}

/** Looks inside folds too, whose ids start with a colon. */
function findChild(parent: TreeNode, id: string): TreeNode | undefined {
  const children = parent.children();
  const folds = children.values().filter(({ rowId }) => rowId.startsWith(':'));
  return children.find(({ rowId }) => rowId === id) ?? folds.map((fold) => findChild(fold, id)).find(Boolean);
}
