import * as vscode from 'vscode';
import type { Services } from '../services.ts';

const TOOLS = ['listFailures', 'explainFailure', 'readEvents', 'locateSource', 'readLogTail'] as const;

export type ToolName = (typeof TOOLS)[number];

export function registerTools(services: Services): void {
  for (const name of TOOLS) {
    const tool: vscode.LanguageModelTool<object> = {
      invoke: async ({ input }, token) => (await import('./invoke.ts')).invoke(services, name, input, token),
    };
    // Some editors that are built on VS Code have no such API.
    const registration = (vscode.lm as Partial<typeof vscode.lm> | undefined)?.registerTool?.(
      `syncsleuth_${name}`,
      tool,
    );
    if (registration) services.keep(registration);
  }
}
