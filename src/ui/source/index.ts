import type { Finding } from '../../diagnosis/finding.ts';
import type { Ref } from '../../model/resource.ts';
import type { Services } from '../services.ts';

export function registerSource(services: Services): void {
  void services;
}

export interface Commit {
  hash: string;
  subject: string;
  author: string;
  date?: Date;
  openDiff(): Promise<unknown>;
}

/** The commits between the last good and the failing revision that touch the finding's files, newest first. */
export function whatChanged(services: Services, finding: Finding): Promise<Commit[]> {
  void [services, finding];
  return Promise.resolve([]);
}

/** Where an object, or a finding's field at fault, is declared: a few lines of plain text, for a language model. */
export function describeSource(services: Services, ref: Ref, finding?: Finding): Promise<string> {
  void [services, ref, finding];
  return Promise.resolve('');
}
