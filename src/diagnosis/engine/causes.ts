import type { Model } from '../../model/model.ts';
import { Multimap } from '../../model/multimap.ts';
import type { Memory } from '../memory.ts';
import type { Board } from './board.ts';
import { Cause } from './cause.ts';
import { Graph } from './graph.ts';
import { type Report, Reports } from './reports.ts';

/** Sorts the faults of all objects into causes, and knows which cause explains which object. */
export class Causes {
  readonly reports = new Reports();
  readonly graph: Graph;
  /** From an object's key to the ids of the causes that explain it: those that stand by themselves, and symptoms. */
  readonly explainers = { firm: new Multimap(), symptom: new Multimap() };
  private readonly byId = new Map<string, Cause>();

  constructor(
    readonly model: Model,
    readonly board: Board,
    readonly memory: Memory,
  ) {
    this.graph = new Graph(model, this.reports);
  }

  report(key: string, report: Report | undefined): void {
    const before = this.reports.set(key, report);
    for (const { id } of before?.faults ?? []) {
      if (!report?.faults.some((fault) => fault.id === id)) this.byId.get(id)?.withdraw(key);
    }
    if (!report) return;
    for (const fault of report.faults) {
      let cause = this.byId.get(fault.id);
      if (!cause) this.byId.set(fault.id, (cause = new Cause(fault.id, this)));
      if (report.faults.find(({ id }) => id === fault.id) === fault) cause.testify(report.resource, fault);
    }
  }

  *explainersOf(key: string): Generator<Cause> {
    for (const index of [this.explainers.firm, this.explainers.symptom]) {
      for (const id of index.get(key)) {
        const cause = this.byId.get(id);
        if (cause) yield cause;
      }
    }
  }

  close(id: string): void {
    this.byId.get(id)?.dispose();
    this.byId.delete(id);
    this.board.remove(id);
  }

  dispose(): void {
    for (const cause of this.byId.values()) cause.dispose();
  }
}
