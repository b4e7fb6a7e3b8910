// The entry point that the editor calls inside its extension host.
exports.run = async () => {
  const { default: Mocha } = await import('mocha');
  const { default: reporter } = await import('../../../scripts/reporter.cjs');
  const mocha = new Mocha({ reporter, timeout: 60_000 });
  mocha.files = JSON.parse(process.env.HOST_TEST_FILES);
  await mocha.loadFilesAsync();
  const failures = await new Promise((resolve) => mocha.run(resolve));
  if (failures > 0) throw new Error(`${failures} tests failed`);
};
