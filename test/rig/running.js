const running = [];

/** Registers something to stop when the run ends. Returns a function that stops it now, once. */
export function stopAtEnd(stop) {
  let stopped;
  const stopOnce = () => (stopped ??= Promise.resolve().then(stop));
  running.push(async () => {
    if (!stopped) return stopOnce();
    await stopped.catch(() => {}); // Whoever stopped it has had the error.
  });
  return stopOnce;
}

/** Stops every cluster and editor of this process, the newest first. */
export async function stopAll() {
  const errors = [];
  while (running.length > 0)
    await running
      .pop()()
      .catch((error) => errors.push(error));
  if (errors.length > 0) throw new AggregateError(errors, errors.map((error) => error.message).join('\n'));
}
