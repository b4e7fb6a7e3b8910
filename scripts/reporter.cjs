const fs = require('node:fs');
const { reporters } = require('mocha');

/** Mocha's usual output, and its outcome in the file that `npm test` sums up from. */
module.exports = class CountingReporter extends reporters.Spec {
  constructor(runner, options) {
    super(runner, options);
    const failures = [];
    runner.on('fail', (test, error) => failures.push(`${test.fullTitle()}\n${String(error.stack).slice(0, 1500)}`));
    runner.once('end', () => {
      const { passes: passed, failures: failed, pending: skipped } = runner.stats;
      const file = process.env.SYNCSLEUTH_TEST_COUNTS;
      if (file) fs.writeFileSync(file, JSON.stringify({ passed, failed, skipped, failures }));
    });
  }
};
