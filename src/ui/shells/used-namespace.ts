// Where a context's last node shell had its pod. That namespace may not be watched, and must be swept all the same.
import type { Services } from '../services.ts';

const keyFor = (context: string) => `nodeShellNamespace:${context}`;

export const usedNamespace = ({ extension }: Services, context: string): string | undefined =>
  extension.globalState.get(keyFor(context));

export const noteUsedNamespace = ({ extension }: Services, context: string, namespace: string): Thenable<void> =>
  extension.globalState.update(keyFor(context), namespace);
