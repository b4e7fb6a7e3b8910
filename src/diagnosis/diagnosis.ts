import type { Model } from '../model/model.ts';
import { keyOf, type Ref } from '../model/resource.ts';
import { Board } from './engine/board.ts';
import { Causes } from './engine/causes.ts';
import { Examiner } from './engine/examiner.ts';
import type { Finding, Severity } from './finding.ts';
import { Memory } from './memory.ts';

/**
 * Keeps the findings of a model current. Every read is reactive.
 * The examiner runs the rules on each object, `Causes` merges their faults, and the board holds the result.
 */
export class Diagnosis {
  private readonly board = new Board();
  private readonly causes: Causes;
  private readonly examiner: Examiner;

  constructor(model: Model, memory = new Memory()) {
    this.causes = new Causes(model, this.board, memory);
    this.examiner = new Examiner(model, this.causes, memory);
  }

  /** The ids of all findings, worst first. Its readers run again only when the set or the order changes. */
  ids(): string[] {
    return this.board.ids();
  }

  get(id: string): Finding | undefined {
    return this.board.get(id);
  }

  /** The findings that an object causes or suffers from, worst first. */
  concerning(ref: Ref): Finding[] {
    return this.board.concerning(keyOf(ref));
  }

  /** The worst severity among `concerning`. Its readers run again only when that changes. */
  severityOf(ref: Ref): Severity | undefined {
    return this.board.severityOf(keyOf(ref));
  }

  dispose(): void {
    this.examiner.dispose();
    this.causes.dispose();
  }
}
