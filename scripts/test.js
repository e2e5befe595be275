// `npm test`: prepares the checkout, then runs every linter and test suite, fastest first.

import './check-node-version.js';

import { canRunCommand, runCommand } from './commands.js';
import { prepareCheckout } from './prepare.js';
import { runRustTests } from './rust-tests.js';
import { TEST_PACKAGES } from './system-packages.js';

/** Must match the paths that the `format` script in package.json passes to Prettier. */
const PRETTIER_PATHS = ['eslint.config.js', 'scripts', 'tests', 'ui', '!ui/src/lib/{protocol,backend}.ts'];

/** @param {string} pattern A glob of test files, expanded by Node's test runner. */
function runNodeTests(pattern) {
  runCommand('node', ['--test', '--test-reporter=spec', pattern]);
}

prepareCheckout(TEST_PACKAGES);
if (!canRunCommand('cargo', ['fmt', '--version']) || !canRunCommand('cargo', ['clippy', '--version'])) {
  runCommand('rustup', ['component', 'add', 'rustfmt', 'clippy']);
}

runCommand('cargo', ['fmt', '--all', '--check']);
runCommand('npx', ['prettier', '--check', '--log-level=warn', ...PRETTIER_PATHS]);
runNodeTests('tests/architecture/*.test.js');
runCommand('npx', ['eslint', '--max-warnings=0']);
runCommand('npx', ['svelte-check', '--workspace', 'ui', '--fail-on-warnings']);
runCommand('npx', ['vitest', 'run', '--root', 'ui']);
runCommand('cargo', ['clippy', '--workspace', '--all-targets', '--', '-D', 'warnings']);
runRustTests();
runCommand('cargo', ['build', '--workspace']);
runNodeTests('tests/cli/*.test.js');

if (process.platform === 'linux') runNodeTests('tests/window/*.test.js');
else console.log('\nSkipped tests/window: they drive WebKitGTK, so they run on Linux only.');
