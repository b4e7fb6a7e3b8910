import fs from 'node:fs';
import path from 'node:path';

const ENTRY_START = /^(?=\d{4}-\d\d-\d\d )/m;
const OUR_FRAME = /dist[\\/][\w.-]+\.cjs:\d+/;
// The host also logs what a command rejects with, though its caller has caught that.
const COMMAND_REJECTION = / \{"value":"syncsleuth\.syncsleuth"/;
const HOST_CRASH = /Extension Host Process exited with code: (?!0,).*/g;

const read = (file) => (fs.existsSync(file) ? fs.readFileSync(file, 'utf8') : '');

/** Crashes of the extension host, and errors of our extension that nothing caught. */
export function faultsOf({ logsDir, socket, serverLog }) {
  const logged = fs
    .globSync(path.join(logsDir, '*', 'exthost*', 'remoteexthost.log'))
    .flatMap((file) => read(file).split(ENTRY_START))
    .filter((entry) => entry.includes('[error]') && OUR_FRAME.test(entry) && !COMMAND_REJECTION.test(entry));
  return [...(serverLog().match(HOST_CRASH) ?? []), ...logged, read(`${socket}.uncaught`)].filter(Boolean);
}
