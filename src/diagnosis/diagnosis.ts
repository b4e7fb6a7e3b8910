import { keyOf, type Ref } from '../model/resource.ts';
import { Board } from './engine/board.ts';
import type { Finding, Headline, Severity } from './finding.ts';

/** The findings, as `diagnose` keeps them. Every read is reactive. */
export class Diagnosis {
  readonly board = new Board();

  /** Of all findings, worst first. Its readers are not disturbed by the rest of what a finding says. */
  headlines(): readonly Headline[] {
    return this.board.headlines();
  }

  ids(): string[] {
    return this.headlines().map(({ id }) => id);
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
}
