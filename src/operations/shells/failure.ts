import { isAbort, messageOf } from '../../kube/errors.ts';

/** Puts "Can't `action`" before the reason for which `work` fails. The first error is the `cause`. */
export async function attempt<T>(action: string, work: () => T | Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    if (isAbort(error)) throw error;
    throw new Error(`Can't ${action}: ${messageOf(error).replace(/\.?\s*$/, '.')}`, { cause: error });
  }
}

export function refuseIf(reason: string | undefined): void {
  if (reason) throw new Error(reason);
}
