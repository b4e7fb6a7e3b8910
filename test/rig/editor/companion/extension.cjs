const fs = require('node:fs');
const http = require('node:http');
const { json } = require('node:stream/consumers');
const vm = require('node:vm');
const vscode = require('vscode');

const SOCKET = process.env.COMPANION_SOCKET;

async function answer(request) {
  try {
    const { source, args } = await json(request);
    // tsx wraps the named functions of a test file in calls of __name.
    const run = vm.runInThisContext(`(require, __name) => (${source})`)(require, (fn) => fn);
    return JSON.stringify({ result: await run(vscode, ...args) });
  } catch (error) {
    return JSON.stringify({
      error: { name: error?.name, message: error?.message ?? String(error), stack: error?.stack },
    });
  }
}

exports.activate = () => {
  // An uncaught socket error has no frame of the extension that caused it, so the host's log can't attribute it.
  process.on('uncaughtExceptionMonitor', (error) =>
    fs.appendFileSync(`${SOCKET}.uncaught`, `${error?.stack ?? error}\n`),
  );
  fs.rmSync(SOCKET, { force: true }); // Left by the host before a reload.
  http.createServer(async (request, response) => response.end(await answer(request))).listen(SOCKET);
};
