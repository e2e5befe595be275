// Runs the tests of every crate.

import { runCommand } from './commands.js';

export function runRustTests() {
  // Nothing listens on port 1, so a test that does not allow its own mock server cannot reach any host.
  runCommand('cargo', ['test', '--workspace', '--no-fail-fast'], { FOOTNOTE_ONLY_HOSTS: '127.0.0.1:1' });
}
