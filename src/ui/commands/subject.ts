import * as vscode from 'vscode';
import type { Ref } from '../../model/resource.ts';

export interface About {
  ref?: Ref;
  /** For a row that stands for a whole context. */
  context?: string;
  findingId?: string;
  options?: Record<string, unknown>;
}

/** What the user pointed at: a row, a link or a button. A command that gets one may ask questions, and shows its errors. */
export class Subject {
  constructor(public about: About) {}
}

/** Runs one of our commands as if the user had chosen it on a row. It never rejects. */
export async function runCommand(id: string, about: About = {}): Promise<unknown> {
  return await vscode.commands.executeCommand(`syncsleuth.${id}`, new Subject(about));
}
