import { isDeepStrictEqual } from 'node:util';
import * as vscode from 'vscode';
import { react, type Reaction, untracked } from '../../model/reactive.ts';
import { Subject } from '../commands/subject.ts';
import { PacedReaction } from './paced-reaction.ts';
import type { Look, Row } from './row.ts';

/** When everything fails at once, opening everything helps nobody. */
const MAX_OPENED_SIBLINGS = 25;

/** A row that the editor has asked for, kept current until its parent drops it. */
export class TreeNode extends Subject {
  private look?: Look;
  private nodes: TreeNode[] = [];
  private lookReaction?: Reaction;
  private childrenReaction?: PacedReaction;
  private position = 0;
  private openings = 0;
  private isShown = false;
  private isExpanded = false;
  private isCollapsedByUser = false;

  constructor(
    private row: Row,
    readonly parent: TreeNode | undefined,
    private readonly onDirty: (node: TreeNode) => void,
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

  item(): vscode.TreeItem {
    this.lookReaction ??= untracked(() => react(() => this.updateLook()));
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
    const reaction = this.childrenReaction ?? new PacedReaction(() => this.updateChildren());
    untracked(this.childrenReaction ? reaction.catchUp : reaction.run);
    this.childrenReaction = reaction;
    return this.nodes;
  }

  onToggled(isExpanded: boolean): void {
    this.isExpanded = isExpanded;
    this.isCollapsedByUser = !isExpanded;
  }

  dispose(): void {
    this.lookReaction?.dispose();
    this.childrenReaction?.dispose();
    for (const node of this.nodes) node.dispose();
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
        this.onDirty(this.parent);
      }
    }
    if (this.isShown) this.onDirty(this);
  }

  private updateChildren(): void {
    const before = this.nodes;
    const unused = new Map(before.map((node) => [node.rowId, node]));
    this.nodes = (this.row.children?.() ?? []).map((row, position) => {
      const node = unused.get(row.id) ?? new TreeNode(row, this, this.onDirty);
      unused.delete(row.id);
      node.adopt(row, position);
      return node;
    });
    for (const node of unused.values()) node.dispose();
    const isSame = before.length === this.nodes.length && before.every((node, index) => node === this.nodes[index]);
    if (!isSame && this.childrenReaction) this.onDirty(this);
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
