// `npm run bench`: prepares the checkout, builds the release profile and runs the benchmarks. Linux only.

import './check-node-version.js';

import { runCommand } from './commands.js';
import { prepareCheckout } from './prepare.js';
import { TEST_PACKAGES } from './system-packages.js';

prepareCheckout(TEST_PACKAGES);
runCommand('cargo', ['build', '--workspace', '--release']);
// Concurrent files would distort each other's timings.
runCommand('node', ['--test', '--test-reporter=spec', '--test-concurrency=1', 'tests/bench/*.test.js'], {
  PROFILE: 'release',
});
