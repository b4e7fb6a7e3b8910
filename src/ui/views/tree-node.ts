import { isDeepStrictEqual } from 'node:util';
import * as vscode from 'vscode';
import { Subject } from '../commands/subject.ts';
import { PacedReaction, type Pacer } from './pacer.ts';
import type { Look, Row } from './row.ts';

/** When everything fails at once, opening everything helps nobody. */
const MAX_OPENED_SIBLINGS = 25;

/** A row that the editor has asked for, kept current until its parent drops it. */
export class TreeNode extends Subject {
  private look?: Look;
  private nodes: TreeNode[] = [];
  private lookReaction?: PacedReaction;
  private childrenReaction?: PacedReaction;
  private position = 0;
  private openings = 0;
  private isShown = false;
  private isDisposed = false;
  private isExpanded = false;
  private isCollapsedByUser = false;

  constructor(
    private row: Row,
    readonly parent: TreeNode | undefined,
    private readonly tree: { pacer: Pacer; onDirty(node: TreeNode): void },
    private readonly path: string = parent ? `${parent.path}/${row.id}` : '',
  ) {
    super(row.about ?? {});
  }

  get rowId(): string {
    return this.row.id;
  }

  get isOpen(): boolean {
    return this.isExpanded && !!this.look?.expandable;
  }

  /** Does the costly part of the first `item`. */
  prepare(): void {
    this.lookReaction ??= this.follow(() => this.updateLook());
  }

  item(): vscode.TreeItem {
    this.prepare();
    const { label, description, tooltip, icon, state, menu, click, expandable } = this.look as Look;
    const { None, Collapsed, Expanded } = vscode.TreeItemCollapsibleState;
    this.isShown = true;
    return {
      id: this.openings > 0 ? `${this.path}#${this.openings}` : this.path,
      label,
      description,
      tooltip: tooltip ?? [label, description].filter(Boolean).join('\n'),
      iconPath: icon,
      contextValue: menu && ` ${menu.join(' ')} `,
      collapsibleState: !expandable ? None : this.isExpanded ? Expanded : Collapsed,
      command: click
        ? {
            title: '',
            command: `syncsleuth.${click}`,
            arguments: [new Subject({ ...this.about, options: { clicked: true } })],
          }
        : undefined,
      accessibilityInformation: { label: [label, state, description].filter(Boolean).join(', ') },
    };
  }

  children(): TreeNode[] {
    this.childrenReaction ??= this.follow(() => this.updateChildren());
    return this.nodes;
  }

  onToggled(isExpanded: boolean): void {
    this.isExpanded = isExpanded;
    this.isCollapsedByUser = !isExpanded;
  }

  dispose(): void {
    this.isDisposed = true;
    this.lookReaction?.dispose();
    this.childrenReaction?.dispose();
    for (const node of this.nodes) node.dispose();
  }

  /** The editor may still ask about a row that has gone, which gets one answer and is then left alone. */
  private follow(update: () => void): PacedReaction {
    const reaction = new PacedReaction(update, this.tree.pacer);
    if (this.isDisposed) reaction.dispose();
    return reaction;
  }

  private updateLook(): void {
    const look = this.row.look();
    if (isDeepStrictEqual(look, this.look)) return;
    this.look = look;
    if (
      look.opens &&
      look.expandable &&
      !this.isExpanded &&
      !this.isCollapsedByUser &&
      this.position < MAX_OPENED_SIBLINGS
    ) {
      this.isExpanded = true;
      // The editor keeps a known row as it is, and `reveal` would scroll. So it gets this one as a new row, open.
      if (this.isShown && this.parent) {
        this.openings++;
        this.tree.onDirty(this.parent);
      }
    }
    if (this.isShown) this.tree.onDirty(this);
  }

  private updateChildren(): void {
    const before = this.nodes;
    const unused = new Map(before.map((node) => [node.rowId, node]));
    this.nodes = (this.row.children?.() ?? []).map((row, position) => {
      const node = unused.get(row.id) ?? new TreeNode(row, this, this.tree);
      unused.delete(row.id);
      node.adopt(row, position);
      node.isDisposed = this.isDisposed;
      return node;
    });
    for (const node of unused.values()) node.dispose();
    const isSame = before.length === this.nodes.length && before.every((node, index) => node === this.nodes[index]);
    if (!isSame && this.childrenReaction) this.tree.onDirty(this);
  }

  private adopt(row: Row, position: number): void {
    const hasRisen = position < MAX_OPENED_SIBLINGS && this.position >= MAX_OPENED_SIBLINGS;
    const isChanged = row.variant !== this.row.variant;
    this.row = row;
    this.about = row.about ?? {};
    this.position = position;
    if (hasRisen && this.look?.opens) this.look = { ...this.look, opens: false };
    if (isChanged || hasRisen) this.lookReaction?.runSoon();
    if (isChanged) this.childrenReaction?.runSoon();
  }
}
