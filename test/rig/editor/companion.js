// The test's side of the companion extension.
import http from 'node:http';
import { json } from 'node:stream/consumers';

export function connectCompanion(socketPath) {
  /** Runs `fn(vscode, ...args)` in the extension host. It can't see the test's variables; values travel as JSON. */
  async function evaluate(fn, ...args) {
    const response = await new Promise((resolve, reject) => {
      const request = http.request({ socketPath, method: 'POST', agent: false }, resolve).on('error', reject);
      request.end(JSON.stringify({ source: String(fn), args }));
    });
    const { result, error } = await json(response);
    if (error) throw Object.assign(new Error(error.message), error);
    return result;
  }

  const execute = (...call) => evaluate((vscode, ...args) => vscode.commands.executeCommand(...args), ...call);
  return { evaluate, execute };
}
