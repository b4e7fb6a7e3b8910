import type { Model } from '../../model/model.ts';
import type { Diagnosis } from '../diagnosis.ts';
import { Memory } from '../memory.ts';
import { Causes } from './causes.ts';
import { Examiner } from './examiner.ts';

/**
 * Keeps the findings of a model current, until it is disposed.
 * The examiner runs the rules on each object, `Causes` merges their faults, and the board holds the result.
 */
export function diagnose(model: Model, { board }: Diagnosis, memory = new Memory()): { dispose(): void } {
  const causes = new Causes(model, board, memory);
  const examiner = new Examiner(model, causes, memory);
  return {
    dispose() {
      examiner.dispose();
      causes.dispose();
    },
  };
}
