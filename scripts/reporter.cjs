const fs = require('node:fs');
const { reporters } = require('mocha');

/** Mocha's usual output, and the counts in the file that `npm test` sums them from. */
module.exports = class CountingReporter extends reporters.Spec {
  constructor(runner, options) {
    super(runner, options);
    runner.once('end', () => {
      const { passes: passed, failures: failed, pending: skipped } = runner.stats;
      const file = process.env.SYNCSLEUTH_TEST_COUNTS;
      if (file) fs.writeFileSync(file, JSON.stringify({ passed, failed, skipped }));
    });
  }
};
