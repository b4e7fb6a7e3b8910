import type * as vscode from 'vscode';
import type { About } from '../commands/subject.ts';

export interface Look {
  label: string;
  description?: string;
  /** Plain text. */
  tooltip?: string;
  icon?: vscode.ThemeIcon;
  /** What the icon means, for screen readers. */
  state?: string;
  /** The words that the `when` clauses of the row's menu match. */
  menu?: string[];
  /** The command that a click runs, without the `syncsleuth.` prefix. */
  click?: string;
  expandable?: boolean;
  /** The row opens by itself when this turns true, unless the user has collapsed it. */
  opens?: boolean;
}

/** `look` and `children` are run again whenever something that they read from the model changes. */
export interface Row {
  /** Unique among its siblings, and the same for as long as the row means the same thing. */
  id: string;
  /** Must change whenever `look` or `children` have captured other values than before. */
  variant?: string;
  about?: About;
  look(): Look;
  children?(): Row[];
}

/** A row that shows only what it is given. */
export const noteRow = (id: string, look: Look, about?: About): Row => ({
  id,
  variant: JSON.stringify(look),
  about,
  look: () => look,
});

/** A row that folds others away. */
export function groupRow(id: string, look: Look, rows: Row[]): Row {
  const variant = JSON.stringify([look, rows.map((row) => row.id + (row.variant ?? ''))]);
  return { id, variant, look: () => ({ ...look, expandable: true }), children: () => rows };
}
