import path from 'node:path';
import { tool } from './paths.js';

/** How to run the cached code-server with its configuration, data and extensions in `profileDir`. */
export function codeServer(profileDir, moreEnv) {
  const program = tool('editor', 'code-server');
  const args = [
    ...['--config', path.join(profileDir, 'config.yaml')],
    ...['--user-data-dir', path.join(profileDir, 'data')],
    ...['--extensions-dir', path.join(profileDir, 'extensions')],
    ...['--disable-telemetry', '--disable-update-check', '--disable-proxy'],
  ];
  const env = {
    ...process.env,
    // The launcher runs the first `node` on PATH, and needs the one beside it.
    PATH: path.dirname(program) + path.delimiter + process.env.PATH,
    // Otherwise the extension host takes its environment from a login shell.
    VSCODE_CLI: '1',
    // These would override --bind-addr, or hand the launch to an editor that is already open.
    PORT: undefined,
    CODE_SERVER_HOST: undefined,
    VSCODE_IPC_HOOK_CLI: undefined,
    ...moreEnv,
  };
  return { program, args, env };
}

/** Waits for a spawned code-server to say where it listens. */
export function listeningUrl(server) {
  return new Promise((resolve, reject) => {
    let output = '';
    function scan(chunk) {
      output += chunk;
      const url = /listening on (http:\S+)\s/.exec(output)?.[1];
      if (!url) return;
      for (const stream of streams) stream.off('data', scan);
      resolve(url);
    }
    const streams = [server.stdout, server.stderr].filter(Boolean);
    for (const stream of streams) stream.on('data', scan);
    server.stdout.on('close', () => reject(new Error(`code-server ended before it listened:\n${output}`)));
  });
}
