// Locates the binaries under test. The PROFILE environment variable selects the Cargo profile (default: debug).

import { join } from 'node:path';

import { getTargetDirectory } from '../../scripts/target-directory.js';

const BINARY_DIRECTORY = join(getTargetDirectory(), process.env.PROFILE ?? 'debug');

/** `name` is `footnote` or `footnote-cli`. */
export function getBinaryPath(name) {
  return join(BINARY_DIRECTORY, process.platform === 'win32' ? `${name}.exe` : name);
}
