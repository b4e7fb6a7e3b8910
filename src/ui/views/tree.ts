import type * as vscode from 'vscode';
import { until } from '../../model/reactive.ts';
import { pacedEach } from '../../pace.ts';
import { EditorView } from './editor-view.ts';
import { Pacer } from './pacer.ts';
import type { Row } from './row.ts';
import { TreeNode } from './tree-node.ts';

/** Past this, one refresh of the whole view is cheaper than one for each row. */
const MAX_DIRTY_ROWS = 100;
/** The editor loses a refresh that reaches it together with our answer about the same row. Then it is sent again. */
const RESEND_AFTER_MS = 1000;
/** A refresh that crosses a reveal replaces the rows under it. */
const REVEAL_ATTEMPTS = 4;

/** All of it is reactive. */
export interface TreeContent {
  rows(): Row[];
  /** Until then, the editor shows its own progress bar; rows that come then needn't wait for a refresh. */
  isReady(): boolean;
  isLoading?(): boolean;
}

/** A view whose rows follow the model. */
export class Tree implements vscode.Disposable {
  readonly view: EditorView<TreeNode>;
  readonly pacer: Pacer;
  private readonly root: TreeNode;
  private readonly dirty = new Set<TreeNode>();
  /** Open rows that were refreshed, and whose children the editor has yet to ask for. */
  private readonly unasked = new Set<TreeNode>();
  private readonly resent = new WeakSet<TreeNode>();

  constructor(id: string, content: TreeContent) {
    this.pacer = new Pacer(
      {
        canRefresh: () => this.view.isVisible.value && !this.view.isAnswering,
        isLoading: () => !!content.isLoading?.(),
      },
      () => this.refresh(),
    );
    const onDirty = (node: TreeNode) => {
      this.resent.delete(node);
      this.markDirty(node);
    };
    const top = { id, look: () => ({ label: id }), children: () => content.rows() };
    this.root = new TreeNode(top, undefined, { pacer: this.pacer, onDirty });
    let ready: Promise<unknown> | undefined;
    this.view = new EditorView<TreeNode>(id, {
      getTreeItem: (node) => node.item(),
      getParent: (node) => (node.parent === this.root ? undefined : node.parent),
      getChildren: async (node = this.root) => {
        await (ready ??= until(() => content.isReady()).then(() => this.pacer.noteRefresh()));
        this.unasked.delete(node);
        const children = node.children();
        // The editor asks for all their items in one turn.
        await pacedEach(children, (child) => child.prepare());
        return children;
      },
      onToggled: (node, isExpanded) => node.onToggled(isExpanded),
    });
  }

  /** Selects the row at the end of a path of row ids, or the deepest that exists. */
  async reveal(path: string[], attemptsLeft = REVEAL_ATTEMPTS): Promise<void> {
    // The editor can only reveal rows that it has been told of.
    await until(() => !this.view.isAnswering);
    await this.pacer.hurry();
    let node = this.root;
    for (const id of path) node = findChild(node, id) ?? node;
    try {
      if (node !== this.root) await this.view.reveal(node);
    } catch (error) {
      if (attemptsLeft <= 1) throw error;
      await this.reveal(path, attemptsLeft - 1);
    }
  }

  dispose(): void {
    this.pacer.dispose();
    this.root.dispose();
    this.view.dispose();
  }

  private markDirty(node: TreeNode): void {
    this.dirty.add(node);
    this.pacer.request();
  }

  private expectQuestions(nodes: TreeNode[]): void {
    const expected = nodes.filter((node) => this.view.isVisible.value && !this.resent.has(node));
    if (expected.length === 0) return;
    for (const node of expected) this.unasked.add(node);
    setTimeout(() => {
      for (const node of expected.filter((one) => this.unasked.delete(one))) {
        this.resent.add(node);
        this.markDirty(node);
      }
    }, RESEND_AFTER_MS).unref();
  }

  private refresh(): boolean {
    if (this.dirty.size === 0) return false;
    if (this.view.isAnswering) {
      this.pacer.request();
      return false;
    }
    const isCovered = ({ parent }: TreeNode): boolean => !!parent && (this.dirty.has(parent) || isCovered(parent));
    const topmost = [...this.dirty].filter((node) => !isCovered(node));
    const isWhole = this.dirty.has(this.root) || topmost.length > MAX_DIRTY_ROWS || this.view.isWorn;
    this.expectQuestions(isWhole ? [this.root] : topmost.filter((node) => node.isOpen));
    this.view.refresh(isWhole ? undefined : topmost);
    this.dirty.clear();
    return true;
  }
}

/** Looks inside folds too, whose ids start with a colon. */
function findChild(parent: TreeNode, id: string): TreeNode | undefined {
  const children = parent.children();
  const folds = children.values().filter(({ rowId }) => rowId.startsWith(':'));
  return children.find(({ rowId }) => rowId === id) ?? folds.map((fold) => findChild(fold, id)).find(Boolean);
}
