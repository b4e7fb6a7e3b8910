import { Deadline } from '../../src/operations/actions/attempt.ts';
import { perform } from '../../src/operations/actions/actions.ts';
import { waitUntilReady } from '../../src/operations/wait.ts';
import { targetOf } from '../rig/fixtures/index.js';
import { until } from '../rig/until.js';

const TIMEOUT_S = 120;

export const refTo = (object) => ({ context: 'test', ...(object.metadata ? targetOf(object) : object) });

/** Stands in for the editor: it keeps what would be shown. `result` is the work's promise. */
function started(timeoutSeconds = TIMEOUT_S, start) {
  const controller = new AbortController();
  const run = {
    reports: [],
    confirmations: [],
    isOver: false,
    cancel: () => controller.abort(),
    /** Waits until the progress says so, and fails if the work ends instead. */
    async shows(pattern) {
      await until(`progress like ${pattern}`, () => run.isOver || pattern.test(run.reports.at(-1) ?? ''));
      if (run.isOver) throw new Error(`It ended before showing ${pattern}: ${JSON.stringify(await run.result)}`);
    },
  };
  const report = (message) => run.reports.push(message);
  run.result = start(run, () => ({ signal: controller.signal, report, deadline: new Deadline(timeoutSeconds) }));
  void Promise.allSettled([run.result]).then(() => (run.isOver = true));
  return run;
}

/** `whileAsking` runs while the confirmation would be open. */
export function startAction(connection, action, object, { timeoutSeconds, whileAsking } = {}) {
  return started(timeoutSeconds, (run, control) =>
    perform(connection, action, refTo(object), {
      async confirm(words, detail) {
        run.confirmations.push({ words, detail });
        await whileAsking?.();
      },
      inProgress: (title, work) => work(control()),
    }),
  );
}

export function startWait(connection, object, { timeoutSeconds, isPrefix = false } = {}) {
  return started(timeoutSeconds, (run, control) => waitUntilReady(connection, refTo(object), isPrefix, control()));
}

/** Returns a function that lists the writes to an object that the server has accepted, without their version guard. */
export function recordWrites({ cluster }) {
  const { client } = cluster;
  const { request } = client;
  const writes = [];
  client.request = async (asked) => {
    const answer = await request(asked);
    if (['PATCH', 'DELETE'].includes(asked.method) && !asked.query?.dryRun) writes.push(asked);
    return answer;
  };
  return (object) =>
    writes
      .filter(({ path }) => path === cluster.pathOf(refTo(object)))
      .map(({ body }) => {
        const { metadata: { annotations } = {}, ...rest } = JSON.parse(JSON.stringify(body));
        return annotations ? { annotations, ...rest } : rest;
      });
}
