import * as vscode from 'vscode';
import { withoutLinks } from './text.ts';

const SHOW = { info: 'showInformationMessage', warning: 'showWarningMessage', error: 'showErrorMessage' } as const;

/** Shows a notification and doesn't wait for it. Each action is a button. */
export function notify(level: keyof typeof SHOW, message: string, actions: Record<string, () => unknown> = {}): void {
  void vscode.window[SHOW[level]](withoutLinks(message), ...Object.keys(actions)).then(
    (choice) => choice && actions[choice]?.(),
  );
}

export type Task<T> = (signal: AbortSignal, report: (message: string) => void) => Promise<T>;

/** Work that ends sooner shows no notification at all. */
const PROGRESS_DELAY_MS = 300;

/** Runs a task under a notification with a Cancel button, which aborts the signal. */
export async function withProgress<T>(title: string, task: Task<T>): Promise<T> {
  const controller = new AbortController();
  let latest = '';
  let shown: vscode.Progress<{ message: string }> | undefined;
  const result = task(controller.signal, (message) => {
    latest = withoutLinks(message);
    shown?.report({ message: latest });
  });
  const options = { location: vscode.ProgressLocation.Notification, title: withoutLinks(title), cancellable: true };
  const timer = setTimeout(() => {
    void vscode.window.withProgress(options, (progress, token) => {
      shown = progress;
      progress.report({ message: latest });
      token.onCancellationRequested(() => controller.abort());
      return Promise.allSettled([result]);
    });
  }, PROGRESS_DELAY_MS);
  return await result.finally(() => clearTimeout(timer));
}
